// Starts a CUDA program of programs/ under the preloaded library, as `heddle trace` does.
#pragma once

#include <filesystem>
#include <map>

#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Settings = std::map<std::string, std::string>;

inline std::string path_of(const std::string& program) { return fs::path(HEDDLE_SIMT_PROGRAMS) / program; }

struct Outcome {
  int status = 0;  // negative for a signal
  std::string out, errors;
  std::vector<Json> counts;
  long peak_megabytes = 0;
};

// Settings are named without their HEDDLE_SIMT_.
inline Outcome trace(const std::string& program, const std::string& argument = "", Settings settings = {}) {
  const Scratch scratch;
  fs::create_directory(scratch.path("counts"));
  settings.merge(Settings{{"COUNTS", scratch.path("counts")}, {"PROGRESS", "0"}});
  for (const char* name : {"DEVICE", "DEVICE_FILE", "DEVICE_SCALE", "SEED", "FRESH", "BOUNDS", "MODEL", "MIC",
                           "LAUNCHES", "WARP_ORDER", "CACHE_SCALE", "L1_SCALE", "L2_SCALE"})
    settings.emplace(name, "");
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    for (const auto& [name, value] : settings) setenv(("HEDDLE_SIMT_" + name).c_str(), value.c_str(), 1);
    const char* const sanitizer = std::getenv("LD_PRELOAD");
    setenv("LD_PRELOAD", (HEDDLE_SIMT_LIBRARY ":" + std::string(sanitizer == nullptr ? "" : sanitizer)).c_str(), 1);
    setenv("LD_LIBRARY_PATH", fs::path(HEDDLE_SIMT_LIBRARY).parent_path().c_str(), 1);
    const rlimit no_core_files{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_files);
    if (std::freopen(scratch.path("out").c_str(), "w", stdout) != nullptr &&
        std::freopen(scratch.path("errors").c_str(), "w", stderr) != nullptr) {
      execl(path_of(program).c_str(), program.c_str(), argument.c_str(), nullptr);
    }
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  REQUIRE(wait4(child, &status, 0, &usage) == child);
  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
                  contents_of(scratch.path("out")),
                  contents_of(scratch.path("errors")),
                  {},
                  usage.ru_maxrss / 1024};
  for (const fs::directory_entry& file : fs::directory_iterator(scratch.path("counts"))) {
    CHECK(file.path().filename() == std::to_string(child) + ".json");
    outcome.counts.push_back(Json::parse(contents_of(file.path())));
  }
  return outcome;
}

inline bool mentions(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

inline Outcome passing(const std::string& program, const std::string& argument = "", const Settings& settings = {}) {
  Outcome outcome = trace(program, argument, settings);
  CAPTURE(program, argument, outcome.out, outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(mentions(outcome.out, "passed\n"));
  return outcome;
}

inline Outcome stopping(const std::string& program, const std::string& argument, const std::vector<std::string>& parts,
                        const Settings& settings = {}) {
  Outcome outcome = trace(program, argument, settings);
  CAPTURE(program, argument, outcome.errors);
  CHECK(outcome.status == 1);
  for (const std::string& part : parts) CHECK(mentions(outcome.errors, part));
  return outcome;
}

}  // namespace heddle::test
