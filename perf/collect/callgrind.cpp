#include <filesystem>
#include <fstream>

#include "heddle/perf/collect/external_tools.hpp"

namespace heddle::perf {
namespace {

template <class T>
T value_in(const std::string& path) {
  T value{};
  std::ifstream(path) >> value;
  return value;
}

// Valgrind expands %p and the like in the name of a file.
std::string with_percent_doubled(const std::string& path) {
  std::string doubled;
  for (const char letter : path) doubled.append(letter == '%' ? 2 : 1, letter);
  return doubled;
}

}  // namespace

// Callgrind wants a power of two of sets, so a cache that has another number gets fewer sets and more ways.
std::vector<std::string> callgrind_cache_options(const std::string& caches) {
  std::map<std::string, std::string> shapes;
  for (int index = 0;; ++index) {
    const std::string cache = caches + "/index" + std::to_string(index) + "/";
    const auto bytes = value_in<std::uint64_t>(cache + "size") << 10;
    const auto line = value_in<std::uint64_t>(cache + "coherency_line_size");
    auto ways = value_in<std::uint64_t>(cache + "ways_of_associativity");
    if (line == 0 || ways == 0 || bytes < line * ways) break;
    std::uint64_t sets = 1;
    while (2 * sets * ways * line <= bytes) sets *= 2;
    ways = (bytes / line + sets / 2) / sets;
    const bool first_level = value_in<int>(cache + "level") == 1;
    const bool for_data = value_in<std::string>(cache + "type") != "Instruction";
    shapes[first_level ? (for_data ? "--D1=" : "--I1=") : "--LL="] =
        std::to_string(sets * ways * line) + "," + std::to_string(ways) + "," + std::to_string(line);
  }
  std::vector<std::string> options;
  options.reserve(shapes.size());
  for (const auto& [option, shape] : shapes) options.push_back(option + shape);
  return options;
}

std::vector<std::string> plain_callgrind_command(const std::string& folder) {
  const std::string files = with_percent_doubled(folder);
  return {"valgrind",
          "--tool=callgrind",
          "--quiet",
          "--sigill-diagnostics=yes",
          "--trace-children=yes",
          "--vgdb=no",
          "--fair-sched=try",
          "--separate-threads=no",
          "--combine-dumps=no",
          "--callgrind-out-file=" + files + "/callgrind.%p",
          "--log-file=" + files + "/valgrind.%p"};
}

// Instrumentation waits for the probe, so that what comes before it runs at a fifth of full speed, not a fiftieth.
std::vector<std::string> callgrind_command(const std::string& folder) {
  std::vector<std::string> command = plain_callgrind_command(folder);
  command.insert(command.end(), {"--instr-atstart=no", "--cache-sim=yes", "--branch-sim=yes", "--dump-line=no"});
  for (std::string& option : callgrind_cache_options("/sys/devices/system/cpu/cpu0/cache"))
    command.push_back(std::move(option));
  return command;
}

std::optional<std::string> callgrind_trouble(const std::string& folder) {
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().stem() != "valgrind") continue;
    std::ifstream log(file.path());
    for (std::string line; std::getline(log, line);) {
      // All of AVX-512's instructions on vectors start with this byte.
      if (line.find("unhandled instruction bytes: 0x62 ") != std::string::npos) {
        return "Valgrind cannot run AVX-512 instructions. Compile the program, and its Kokkos, with -march=x86-64-v3";
      }
      if (line.find("unhandled instruction") != std::string::npos) {
        return "Valgrind does not know one of the program's instructions. Compile it for an older processor, without "
               "AVX-512 or SVE";
      }
    }
  }
  return std::nullopt;
}

}  // namespace heddle::perf
