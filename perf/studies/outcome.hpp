// Turns the tests of a claim, one for each backend, into a finding.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

struct Test {
  bool holds = false;
  std::string evidence;
};

/// `figures` says what the tests' evidence is, and what the claim needs of it. Unless a `basis` is given, each
/// test is named for its backend, which tells whether it is measured or modelled.
inline Finding finding_from(const std::string& claim, const std::string& figures,
                            const std::vector<std::pair<std::string, Test>>& tests, const std::string& basis = "") {
  if (tests.empty()) return {claim, "not tested", "No run gave the figures for it."};
  std::string evidence = figures + ".";
  std::size_t held = 0;
  for (const auto& [backend, test] : tests) {
    held += test.holds ? 1 : 0;
    evidence += " " + backend + ", " +
                (!basis.empty()         ? basis
                 : is_emulated(backend) ? "modelled"
                                        : "measured") +
                ": " + test.evidence;
    evidence += tests.size() == 1 ? "." : test.holds ? ": yes." : ": no.";
  }
  return {claim, held == tests.size() ? "holds" : held == 0 ? "does not hold" : "holds in part", evidence};
}

}  // namespace heddle::perf
