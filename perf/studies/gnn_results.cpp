#include "heddle/perf/studies/gnn_results.hpp"

#include <fmt/format.h>

#include "heddle/perf/studies/lab.hpp"

namespace heddle::perf::gnn_study {
namespace {

bool in_phase(const std::string& label, const std::string& phase) {
  return phase.empty() || label.rfind("heddle::gnn::" + phase, 0) == 0;
}

template <class Term>
Figure total_of(const Run* run, const std::string& phase, const Term& term) {
  if (run == nullptr || !run->counts) return std::nullopt;
  Figure sum;
  for (const KernelCounts& kernel : run->counts->kernels) {
    if (kernel.detail && kernel.model && in_phase(kernel.name, phase))
      sum = sum.value_or(0) + static_cast<double>(term(kernel, *kernel.detail, *kernel.model));
  }
  return sum;
}

}  // namespace

const Run* Runs::find(const std::string& name, const std::string& variant) const {
  const auto found = by_name.find({name, variant});
  return found != by_name.end() && seconds_of_run(found->second) ? &found->second : nullptr;
}

std::string model_case(const std::string& model, const std::string& graph) { return model + ", " + graph; }
std::string width_case(int inputs, int outputs) { return fmt::format("{} to {}", inputs, outputs); }
std::string policy_case(const std::string& graph, bool kept) { return graph + (kept ? ", hubs kept" : ", LRU"); }

Figure seconds_in(const Run* run, const std::string& phase) {
  if (run == nullptr) return std::nullopt;
  if (phase.empty()) return seconds_of_run(*run);
  if (run->emulated()) return total_of(run, phase, [](auto&, auto&, auto& model) { return model.seconds; });
  if (!run->activity) return std::nullopt;
  Figure sum;
  for (const Tally& tally : run->activity->tallies) {
    if (tally.kind == "for" && in_phase(tally.name, phase)) sum = sum.value_or(0) + tally.seconds;
  }
  return sum;
}

Behaviour behaviour_of(const Run* run, const std::string& phase) {
  const auto of_model = [&](auto field) {
    return total_of(run, phase, [=](auto&, auto&, auto& model) { return model.*field; });
  };
  const auto of_detail = [&](auto field) {
    return total_of(run, phase, [=](auto&, auto& detail, auto&) { return detail.*field; });
  };
  const auto of_kernel = [&](auto field) {
    return total_of(run, phase, [=](auto& kernel, auto&, auto&) { return kernel.*field; });
  };
  const Figure bytes =
      total_of(run, phase, [](auto&, auto&, auto& model) { return model.dram_read_bytes + model.dram_written_bytes; });
  const Figure operations = total_of(run, phase, [](auto&, auto& detail, auto&) {
    return detail.f32_operations + detail.f64_operations + detail.atomic_lanes;
  });
  const Figure conflicts = of_detail(&KernelDetail::atomic_conflicts);
  return {
      quotient(of_model(&KernelModel::l1_hits), of_model(&KernelModel::l1_lookups), 100),
      quotient(of_model(&KernelModel::l2_hits), of_model(&KernelModel::l2_lookups), 100),
      bytes,
      quotient(bytes, operations),
      conflicts == 0 ? conflicts : quotient(conflicts, of_detail(&KernelDetail::atomic_lanes), 100),
      quotient(of_kernel(&KernelCounts::lane_instructions), of_kernel(&KernelCounts::warp_instructions), 100.0 / 32)};
}

Figure gain_of(const Runs& runs, const std::string& model, const Guideline& guideline) {
  const std::string name = model_case(model, runs.graphs.back());
  return quotient(seconds_in(runs.find(name, guideline.baseline)), seconds_in(runs.find(name, guideline.variant)));
}

}  // namespace heddle::perf::gnn_study
