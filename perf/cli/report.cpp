// heddle report: shows saved profiles, side by side if there are several.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/outputs.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/reports.hpp"

namespace heddle::perf {
namespace {

constexpr std::uintmax_t largest_profile = std::uintmax_t{512} << 20;
constexpr int deepest_nesting = 32;
constexpr int most_fields = 1000;  // of one object

std::string profile_text(const std::string& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) throw InputError(path, "this is a folder, not a file");
  const auto check_size = [&](std::uintmax_t size) {
    if (size > largest_profile) throw InputError(path, "a profile may have at most 512 MiB");
  };
  if (const std::uintmax_t size = std::filesystem::file_size(path, unknown); !unknown) check_size(size);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path, std::string("cannot be read: ") + std::strerror(errno));
  std::string text;
  for (std::array<char, 1 << 16> block{}; file; check_size(text.size())) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  return text;
}

// This must come before the values are built, since an ordered object copies its values, by recursion, whenever it
// grows, and compares each key with all before it.
void check_shape(const std::string& path, const std::string& text) {
  using Event = Json::parse_event_t;
  std::array<int, deepest_nesting + 1> fields{};  // of the object that is open at each depth
  const auto keep_nothing = [&](int depth, Event event, const Json&) {
    if (event == Event::object_start || event == Event::array_start) {
      if (depth == deepest_nesting) throw InputError(path, "this is not a Heddle profile: it is nested too deeply");
      fields.at(depth + 1) = 0;
    } else if (event == Event::key && ++fields.at(depth) > most_fields) {
      throw InputError(path, "this is not a Heddle profile: one of its objects has too many fields");
    }
    return false;
  };
  std::ignore = Json::parse(text, keep_nothing);
}

Json parse_file(const std::string& path) {
  const std::string text = profile_text(path);
  check_shape(path, text);
  return Json::parse(text);
}

// What `run --json` prints is one run, and is taken too.
Profile read_profile(const std::string& path) {
  try {
    const Json json = parse_file(path);
    if (!json.is_object() || !json.contains("schema"))
      throw InputError(path, "this is not a Heddle profile: it has no schema number");
    try {
      return json.contains("workload")
                 ? Json{{"schema", json.at("schema")}, {"runs", Json::array({json})}}.get<Profile>()
                 : json.get<Profile>();
    } catch (const InputError& error) {
      throw InputError(path, error.what());
    }
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw InputError(path, "this is not a whole Heddle profile: " + message.substr(message.find("] ") + 2, 200));
  }
}

// The files' stems, or their paths if those do not tell them apart.
std::vector<std::string> sources_of(const std::vector<std::string>& paths) {
  std::vector<std::string> stems;
  stems.reserve(paths.size());
  for (const std::string& path : paths) stems.push_back(std::filesystem::path(path).stem());
  return std::set(stems.begin(), stems.end()).size() == stems.size() ? stems : paths;
}

Profile read_profiles(const std::vector<std::string>& paths) {
  if (paths.size() == 1) return read_profile(paths[0]);
  const std::vector<std::string> sources = sources_of(paths);
  Profile merged;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    Profile profile = read_profile(paths[index]);
    if (profile.study) throw InputError(paths[index], "this is a study, which is reported on its own");
    for (Run& run : profile.runs) {
      run.source = run.source.value_or(sources[index]);
      merged.runs.push_back(std::move(run));
    }
    stop_if_told();
    merged.cases.insert(merged.cases.end(), profile.cases.begin(), profile.cases.end());
  }
  return merged;
}

}  // namespace

int report_command(const Arguments& arguments, Workers&) {
  Outputs outputs(arguments, arguments.request.inputs);
  const Profile profile = read_profiles(arguments.request.inputs);
  if (!arguments.dot.empty() &&
      std::none_of(profile.runs.begin(), profile.runs.end(), [](const Run& run) { return run.mic.has_value(); }))
    throw InputError("--dot needs a profile that was made with --mic");
  fmt::print(outputs.terminal(), "{}", arguments.json ? to_text(document_of(profile)) : profile_report(profile));
  outputs.write(profile);
  return 0;
}

}  // namespace heddle::perf
