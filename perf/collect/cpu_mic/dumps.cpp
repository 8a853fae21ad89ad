#include "heddle/perf/collect/cpu_mic/dumps.hpp"

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "heddle/perf/collect/cpu_mic/characterize.hpp"

namespace heddle::perf {
namespace {

// The program's path may have spaces, which a dump does not tell from those between arguments.
std::string program_in(const std::string& command) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = command.find(' ', end + 1);
    const std::filesystem::path path = command.substr(0, end);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return path.filename();
  }
  return std::filesystem::path(command.substr(0, command.find(' '))).filename();
}

}  // namespace

DumpFolder::DumpFolder(std::string folder) : folder_(std::move(folder)) {
  reader_ = std::async(std::launch::async, [this, ended = ended_.get_future()] {
    while (ended.wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout) take_dumps(false);
  });
}

DumpFolder::~DumpFolder() {
  if (reader_.valid()) ended_.set_value();
}

// A process writes callgrind.PID.1, callgrind.PID.2 and so on, and callgrind.PID as it exits. Its latest may be
// unfinished.
void DumpFolder::take_dumps(bool last_too) {
  constexpr std::uint64_t at_exit = ~std::uint64_t{0};
  std::map<std::uint64_t, std::map<std::uint64_t, std::string>> by_process;
  for (const auto& file : std::filesystem::directory_iterator(folder_)) {
    const std::string name = file.path().filename();
    if (name.rfind("callgrind.", 0) != 0) continue;
    char* rest = nullptr;
    const std::uint64_t process = std::strtoull(name.c_str() + name.find('.') + 1, &rest, 10);
    if (*rest == '.' || last_too) by_process[process][*rest == '.' ? std::stoull(rest + 1) : at_exit] = file.path();
  }
  for (auto& process : by_process) {
    if (!last_too) process.second.erase(std::prev(process.second.end()));
    for (const auto& [number, path] : process.second) take(path, number == at_exit);
  }
}

void DumpFolder::take(const std::string& path, bool at_exit) {
  std::ifstream dump(path);
  std::remove(path.c_str());
  const DumpHeader header = read_dump_header(dump);
  if (header.of_kernel) return add_dump_body(dump, kernels_.of[kernels_.names.number_of(header.label)]);
  if (header.command.empty() || !kernels_.of.empty()) return;
  Executed& program = programs_.of[programs_.names.number_of(program_in(header.command))];
  add_dump_body(dump, program);
  if (!at_exit) --program.dumps;  // one process is one launch
}

void DumpFolder::take_the_rest() {
  if (!reader_.valid()) return;
  ended_.set_value();
  reader_.get();
  take_dumps(true);
}

std::vector<Mic> DumpFolder::Sums::characterized(std::vector<std::string>& warnings) const {
  CodeFiles code;
  std::vector<Mic> all;
  all.reserve(of.size());
  for (const auto& [number, executed] : of) all.push_back(characterize(names[number], executed, code, warnings));
  return all;
}

std::vector<Mic> DumpFolder::kernels(std::vector<std::string>& warnings) {
  take_the_rest();
  for (auto& kernel : kernels_.of) drop_launch_machinery(kernel.second);
  return kernels_.characterized(warnings);
}

std::vector<Mic> DumpFolder::programs(std::vector<std::string>& warnings) {
  take_the_rest();
  return programs_.characterized(warnings);
}

}  // namespace heddle::perf
