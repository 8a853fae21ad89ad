// The MiC paper's six findings, each put as a test of the study's figures against both kinds of CPU code.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "heddle/perf/studies/mic_results.hpp"
#include "heddle/perf/studies/outcome.hpp"

namespace heddle::perf {
namespace {

using NamedTests = std::vector<std::pair<std::string, Test>>;

class MicJudge {
 public:
  explicit MicJudge(const MicResults& results) : sides_(sides_of(results)) {}

  Finding ilp() const {
    constexpr double similar_within = 1.5;
    return counted(
        "GPU kernels have about the ILP of CPU programs", "Median ILP, the GPU's and the CPU's; within 1.5x is similar",
        medians(
            [](const Mic& mic) { return mic.summary.ilp; },
            [](double gpu, double cpu) {
              return Test{std::max(gpu / cpu, cpu / gpu) <= similar_within, fmt::format("{:.2f} and {:.2f}", gpu, cpu)};
            }));
  }

  Finding blocks() const {
    constexpr double papers_mean = 22.8, far_fewer = 5, near = 2;
    const auto reached = [](const Mic& mic) { return static_cast<double>(mic.summary.reached_blocks); };
    NamedTests tests = medians(reached, [](double gpu, double cpu) {
      return Test{far_fewer * gpu <= cpu, fmt::format("{:.0f} and {:.0f}", gpu, cpu)};
    });
    if (!kernels().empty()) {
      double mean = 0;
      for (const Mic* kernel : kernels()) mean += reached(*kernel) / static_cast<double>(kernels().size());
      tests.push_back({"The GPU kernels' mean, within 2x of 22.8",
                       {std::max(mean / papers_mean, papers_mean / mean) <= near, fmt::format("{:.1f}", mean)}});
    }
    return counted("They have far fewer basic blocks, 22.8 on average",
                   "Median of the blocks that ran, the GPU's and the CPU's; a fifth is far fewer", tests);
  }

  Finding thread_lengths() const {
    constexpr double fewest = 10, most = 1e5;
    std::vector<double> lengths;
    for (const Mic* kernel : kernels()) lengths.push_back(kernel->summary.instructions_per_thread);
    std::sort(lengths.begin(), lengths.end());
    const std::size_t within = std::lower_bound(lengths.begin(), lengths.end(), most) -
                               std::lower_bound(lengths.begin(), lengths.end(), fewest);
    NamedTests tests;
    if (!lengths.empty()) {
      tests.push_back(
          {"GPU kernels",
           {10 * within >= 9 * lengths.size(),
            fmt::format("{} of {}; they range from {:.0f} to {:.0f}, with a median of {:.0f}", within, lengths.size(),
                        lengths.front(), lengths.back(),
                        median_over(kernels(), [](const Mic& mic) { return mic.summary.instructions_per_thread; }))}});
    }
    return counted("A thread executes tens to tens of thousands of instructions",
                   "Kernels whose mean thread executes from 10 to 99,999; nine in ten must", tests);
  }

  Finding pareto() const {
    constexpr double rule = 90, well_below = 10;
    const auto share = [](const Mic& mic) { return 100 * mic.summary.reached_pareto_share; };
    NamedTests tests = medians(share, [](double gpu, double cpu) {
      return Test{gpu + well_below <= cpu, fmt::format("{:.0f}% and {:.0f}%", gpu, cpu)};
    });
    if (!kernels().empty()) {
      const std::size_t obeying =
          std::count_if(kernels().begin(), kernels().end(), [&](const Mic* mic) { return share(*mic) >= rule; });
      tests.push_back({"GPU kernels that reach 90%, under half",
                       {2 * obeying < kernels().size(), fmt::format("{} of {}", obeying, kernels().size())}});
    }
    return counted(
        "The 90/10 rule does not apply to them",
        "Median share of the executed instructions that the hottest tenth of the code that ran accounts for, "
        "the GPU's and the CPU's; the GPU's must be 10 points lower",
        tests);
  }

  Finding loops() const {
    constexpr double very_different = 1.0 / 3;
    const auto depth = [](const Mic& mic) { return mic.summary.loop_depth; };
    Finding finding = counted(
        "Their loop patterns are very different",
        "Share of the executed instructions that would have to move to another class of trip count (none, under 2, to "
        "8, to 64, more) for the GPU's to match the CPU's; a third is very different",
        against_cpus([&](const MicSide& cpu) {
          const auto ours = shares_by_trips(sides_[0]), theirs = shares_by_trips(cpu);
          double moved = 0;
          for (std::size_t kind = 0; kind < ours.size(); ++kind) moved += std::abs(ours[kind] - theirs[kind]) / 2;
          return Test{moved >= very_different,
                      fmt::format("{:.0f}%, with loops nested {:g} and {:g} deep in the median", 100 * moved,
                                  median_over(kernels(), depth), median_over(cpu.members, depth))};
        }));
    std::map<std::string, int> patterns;
    for (const Mic* kernel : kernels()) {
      for (const MicLoop& loop : kernel->loops) ++patterns[loop.pattern];
    }
    if (patterns.empty()) return finding;
    finding.evidence += fmt::format(
        " Of the GPU's loops, {} have one trip count for all threads, {} one for each warp, and {} differ within "
        "warps.",
        patterns["uniform"], patterns["warp-uniform"], patterns["divergent"]);
    return finding;
  }

  Finding branches() const {
    constexpr double lower = 0.9;
    return counted(
        "They have a lower branch ratio",
        "Median share of branches in the executed instructions, the GPU's and the CPU's; the GPU's must be a "
        "tenth lower. The paper also found it above that of graphics work, of which there is none here",
        medians([](const Mic& mic) { return 100 * mic.summary.branch_ratio; },
                [](double gpu, double cpu) {
                  return Test{gpu <= lower * cpu, fmt::format("{:.1f}% and {:.1f}%", gpu, cpu)};
                }));
  }

 private:
  const std::vector<const Mic*>& kernels() const { return sides_[0].members; }

  NamedTests against_cpus(const std::function<Test(const MicSide&)>& test) const {
    NamedTests tests;
    for (const MicSide& cpu : {sides_[1], sides_[2]}) {
      if (!kernels().empty() && !cpu.members.empty()) tests.emplace_back("Against the " + cpu.name, test(cpu));
    }
    return tests;
  }

  NamedTests medians(const std::function<double(const Mic&)>& figure, Test (*test)(double, double)) const {
    return against_cpus(
        [&](const MicSide& cpu) { return test(median_over(kernels(), figure), median_over(cpu.members, figure)); });
  }

  static Finding counted(const std::string& claim, const std::string& figures, const NamedTests& tests) {
    return finding_from(claim, figures, tests, "counted");
  }

  std::array<MicSide, 3> sides_;
};

}  // namespace

std::vector<Finding> mic_findings(const MicResults& results) {
  const MicJudge judge(results);
  return {judge.ilp(), judge.blocks(), judge.thread_lengths(), judge.pareto(), judge.loops(), judge.branches()};
}

}  // namespace heddle::perf
