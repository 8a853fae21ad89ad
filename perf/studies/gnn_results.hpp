// What the GNN study has run, and the figures that it draws from a run.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/analyze/quotients.hpp"
#include "heddle/perf/profile.hpp"

namespace heddle::perf::gnn_study {

using Figure = std::optional<double>;

constexpr std::array<const char*, 3> models{"gcn", "sage", "gin"};

/// The paper's layer is Reddit's: 602 features to 128.
constexpr int usual_inputs = 602;
constexpr int usual_outputs = 128;
constexpr std::array<int, 4> swept_inputs{32, 128, 256, usual_inputs};
constexpr std::array<int, 4> swept_outputs{16, 64, usual_outputs, 256};

/// A variant, and the one from which it differs by one guideline.
struct Guideline {
  const char* variant;
  const char* baseline;
};

constexpr std::array<Guideline, 5> guidelines{
    {{"lanes", "classic"}, {"degree-order", "lanes"}, {"phase-order", "lanes"}, {"fused", "lanes"}, {"auto", "lanes"}}};

/// One backend's runs, each under the name of its case and its variant.
struct Runs {
  std::string backend;
  std::vector<std::string> graphs;  ///< the names of those that the models ran on; the last is the large one
  std::map<std::pair<std::string, std::string>, Run> by_name;

  /// Null unless it ran and was right.
  const Run* find(const std::string& name, const std::string& variant) const;
  std::string basis() const { return is_emulated(backend) ? "modelled" : "measured"; }
};

/// The names of cases.
std::string model_case(const std::string& model, const std::string& graph);
std::string width_case(int inputs, int outputs);
std::string policy_case(const std::string& graph, bool kept);
constexpr std::array<const char*, 2> policy_graphs{"skewed", "uniform"};

/// The seconds in a phase's kernels: load, aggregate or combine; or, given "", of the whole run.
Figure seconds_in(const Run* run, const std::string& phase = "");

/// How a phase's kernels behave under simt; given "", all kernels.
struct Behaviour {
  Figure l1_hits;  ///< percent, as are the next and the last two
  Figure l2_hits;
  Figure dram_bytes;
  Figure dram_bytes_per_operation;
  Figure atomic_conflicts;
  Figure lane_use;
};

Behaviour behaviour_of(const Run* run, const std::string& phase = "");

/// How many times as fast as its baseline a guideline is, on the large graph.
Figure gain_of(const Runs& runs, const std::string& model, const Guideline& guideline);

std::vector<Chart> charts_of(const std::vector<Runs>& all);
std::vector<Finding> findings_of(const std::vector<Runs>& all);

}  // namespace heddle::perf::gnn_study
