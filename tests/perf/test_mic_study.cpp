// The MiC study's findings and groups must follow from its figures, which a made-up machine gives.
#include <set>

#include "heddle/core/error.hpp"
#include "heddle/perf/studies/mic_results.hpp"
#include "heddle/perf/studies/studies.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {
namespace {

struct Character {
  double ilp;
  std::uint64_t blocks;
  double thread_length;
  double pareto_share;
  std::uint64_t trips;
  double branch_ratio;

  perf::Mic named(const std::string& name) const {
    perf::Mic mic{name, "ptx"};
    mic.warp_instructions = mic.summary.instructions = 1000;
    mic.summary.ilp = ilp;
    mic.summary.reached_blocks = blocks;
    mic.summary.instructions_per_thread = thread_length;
    mic.summary.reached_pareto_share = pareto_share;
    mic.summary.branch_ratio = branch_ratio;
    mic.loops.push_back({0, std::nullopt, 1, {}, 1, trips, 900});
    return mic;
  }
};

constexpr Character papers_gpu{2, 23, 500, 0.4, 4, 0.05};
constexpr Character papers_cpu{2.2, 2000, 1e9, 0.92, 100, 0.15};

perf::Study mic_study_of(const Character& gpu, const Character& host, const Character& ordinary,
                         const std::vector<std::string>& backends = {"openmp", "simt:v100"}) {
  const auto run_workload = [&](const perf::Request& request) {
    std::vector<perf::Run> runs;
    for (const std::string& variant : request.variants) {
      perf::Run& run = runs.emplace_back(perf::blank_run(request, variant));
      run.mic = {(request.emulated() ? gpu : host).named(request.workload + variant), gpu.named("minor")};
      run.mic->back().warp_instructions = 100;
      run.counts.emplace();
    }
    return runs;
  };
  perf::Lab lab({}, backends, false, run_workload, [&](const std::vector<std::string>& command, const std::string&) {
    perf::Run run;
    run.mic = {ordinary.named(command[0])};
    return std::optional(run);
  });
  return perf::study_mic(lab);
}

std::vector<std::string> mic_outcomes(const perf::Study& study) {
  std::vector<std::string> outcomes;
  outcomes.reserve(study.findings.size());
  for (const perf::Finding& finding : study.findings) outcomes.push_back(finding.outcome);
  return outcomes;
}

}  // namespace

TEST_CASE("the MiC study's findings follow its figures") {
  using Outcomes = std::vector<std::string>;
  const perf::Study as_in_paper = mic_study_of(papers_gpu, papers_cpu, papers_cpu);
  CHECK(mic_outcomes(as_in_paper) == Outcomes(6, "holds"));
  CHECK_THAT(as_in_paper.findings[0].evidence, contains("2.00 and 2.20"));
  CHECK_THAT(as_in_paper.findings[4].evidence, contains("90%"));
  for (const std::string& paragraph : as_in_paper.method) CHECK_THAT(paragraph, !contains("minor"));

  const Character contrary{5, 1000, 1e6, 0.95, 100, 0.2};
  CHECK(mic_outcomes(mic_study_of(contrary, papers_cpu, papers_cpu)) == Outcomes(6, "does not hold"));

  Outcomes in_part(6, "holds in part");
  in_part[0] = in_part[2] = "holds";
  CHECK(mic_outcomes(mic_study_of(papers_gpu, papers_gpu, papers_cpu)) == in_part);
}

TEST_CASE("without a CPU the MiC study compares nothing, and without simt it is refused") {
  const perf::Study alone = mic_study_of(papers_gpu, papers_cpu, papers_cpu, {"simt:k40"});
  for (const int comparison : {0, 4, 5}) CHECK(alone.findings[comparison].outcome == "not tested");
  CHECK_THROWS_AS(mic_study_of(papers_gpu, papers_cpu, papers_cpu, {"openmp"}), InputError);
}

TEST_CASE("kernels are grouped with those that are like them") {
  std::vector<perf::StudiedKernel> kernels(5);
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    Character character = papers_gpu;
    character.ilp = (index % 2 == 0 ? 1.5 : 6) + 0.01 * static_cast<double>(index);
    character.blocks = index % 2 == 0 ? 200 : 5;
    kernels[index].gpu = character.named("");
  }
  const std::vector<perf::KernelGroup> groups = perf::group_kernels(kernels, 2);
  REQUIRE(groups.size() == 2);
  CHECK(std::set(groups[0].kernels.begin(), groups[0].kernels.end()) == std::set<std::size_t>{0, 2, 4});
  CHECK_THAT(groups[1].traits, contains("high ILP") && contains("low blocks"));
}

TEST_CASE("a host build that stands for two of a GPU's kernels counts once") {
  perf::MicResults results;
  for (const char* name : {"bfs", "bfs::small_steps"})
    results.kernels.push_back({name, true, papers_gpu.named(name), papers_cpu.named("bfs")});
  const auto sides = perf::sides_of(results);
  CHECK(sides[0].members.size() == 2);
  CHECK(sides[1].members.size() == 1);
}

TEST_CASE("an inner loop's instructions count for its own trips, not its parent's") {
  perf::Mic mic = papers_cpu.named("");
  mic.loops.push_back({1, 0, 2, {}, 100, 300, 600});
  const auto shares = perf::shares_by_trips({"", {&mic}});
  CHECK_THAT(std::vector(shares.begin(), shares.end()), Catch::Approx(std::vector{0.1, 0.0, 0.6, 0.0, 0.3}));
}

}  // namespace heddle::test
