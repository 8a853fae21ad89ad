// Runs the built command as a user would.
#pragma once

#include <string>

#include "heddle/perf/profile_json.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;

  perf::Json json() const { return perf::Json::parse(out); }
};

/// `before` is shell text that comes first, such as settings of variables.
inline Outcome heddle(const Scratch& scratch, const std::string& arguments, const std::string& before = "") {
  const int status =
      scratch.shell("unset HEDDLE_BUILDER; " + before + " '" HEDDLE_PROGRAM "' " + arguments + " >out 2>err");
  return {status, contents_of(scratch.path("out")), contents_of(scratch.path("err"))};
}

inline Outcome heddle(const std::string& arguments) { return heddle(Scratch(), arguments); }

inline std::size_t widest_line(const std::string& text) {
  std::size_t widest = 0;
  for (std::size_t start = 0; start < text.size(); start = text.find('\n', start) + 1)
    widest = std::max(widest, text.find('\n', start) - start);
  return widest;
}

}  // namespace heddle::test
