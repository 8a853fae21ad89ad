// The figures that the MiC study's groups, charts and findings share.
#include <algorithm>
#include <set>

#include "heddle/core/median.hpp"
#include "heddle/perf/studies/mic_results.hpp"

namespace heddle::perf {

std::array<MicSide, 3> sides_of(const MicResults& results) {
  std::array<MicSide, 3> sides{{{"GPU kernels", {}}, {"host builds", {}}, {"ordinary programs", {}}}};
  std::set<std::string> hosts;  // a program's small and large steps are two kernels on a GPU, and one on a CPU
  for (const StudiedKernel& kernel : results.kernels) {
    sides[0].members.push_back(&kernel.gpu);
    if (kernel.host && hosts.insert(kernel.host->name).second) sides[1].members.push_back(&*kernel.host);
  }
  for (const Mic& program : results.programs) sides[2].members.push_back(&program);
  return sides;
}

// Each member weighs the same. A loop's instructions include those of the loops within it, which are taken off again.
std::array<double, trip_classes.size()> shares_by_trips(const MicSide& side) {
  const auto class_of = [](const MicLoop& loop) {
    const std::uint64_t trips = loop.trips / std::max<std::uint64_t>(loop.entries, 1);
    return trips < 2 ? 1 : trips < 8 ? 2 : trips < 64 ? 3 : 4;
  };
  std::array<double, trip_classes.size()> shares{};
  for (const Mic* mic : side.members) {
    const double weight = 1.0 / static_cast<double>(side.members.size());
    shares[0] += weight;
    for (const MicLoop& loop : mic->loops) {
      const double share =
          weight * static_cast<double>(loop.instructions) / static_cast<double>(mic->summary.instructions);
      shares[class_of(loop)] += share;
      shares[loop.parent ? class_of(mic->loops[*loop.parent]) : 0] -= share;
    }
  }
  return shares;
}

double share_of(const Mic& mic, InstructionClass first, InstructionClass last) {
  std::uint64_t count = 0;
  for (auto kind = static_cast<std::size_t>(first); kind <= static_cast<std::size_t>(last); ++kind)
    count += mic.mix.counts[kind];
  return static_cast<double>(count) / static_cast<double>(mic.summary.instructions);
}

double idle_share(const Mic& mic) {
  return static_cast<double>(mic.wasted) / static_cast<double>(mic.wasted + mic.summary.instructions);
}

const std::vector<MicFeature>& mic_features() {
  using Class = InstructionClass;
  static const std::vector<MicFeature> features{
      {"ILP", false, [](const Mic& mic) { return mic.summary.ilp; }},
      {"blocks", true, [](const Mic& mic) { return static_cast<double>(mic.summary.reached_blocks); }},
      {"thread length", true, [](const Mic& mic) { return mic.summary.instructions_per_thread; }},
      {"Pareto %", false, [](const Mic& mic) { return 100 * mic.summary.reached_pareto_share; }},
      {"branch %", false, [](const Mic& mic) { return 100 * mic.summary.branch_ratio; }},
      {"real %", false, [](const Mic& mic) { return 100 * share_of(mic, Class::f32, Class::f64); }},
      {"memory %", false, [](const Mic& mic) { return 100 * share_of(mic, Class::load_global, Class::atomic); }},
      {"alike %", false, [](const Mic& mic) { return 100 * mic.summary.similarity.value_or(1); }},
      {"idle %", false, [](const Mic& mic) { return 100 * idle_share(mic); }}};
  return features;
}

double median_over(const std::vector<const Mic*>& members, const std::function<double(const Mic&)>& figure) {
  std::vector<double> values;
  values.reserve(members.size());
  for (const Mic* mic : members) values.push_back(figure(*mic));
  return detail::median_of(values);
}

}  // namespace heddle::perf
