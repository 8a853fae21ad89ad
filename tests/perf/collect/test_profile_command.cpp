// `heddle profile` on a user's program, and the collectors in a worker, as a user meets them.
#include "heddle/tests/perf/collect/activity.hpp"
#include "heddle/tests/perf/collect/ask_worker.hpp"
#include "heddle/tests/perf/valgrind.hpp"

namespace heddle::test {
namespace {

const std::string profiled = "'" HEDDLE_PROFILED "' ";
const std::string with_mock_nsight = "PATH='" HEDDLE_MOCK_TOOLS "':$PATH MOCK_NSIGHT='" HEDDLE_MOCK_NSIGHT "' ";

struct Saved : Outcome {
  std::vector<perf::Run> runs;

  const perf::Activity& activity() const { return runs.at(0).activity.value(); }
};

Saved saved(const std::string& command, const std::string& rest, const std::string& before = "") {
  const Scratch scratch;
  Saved result{heddle(scratch, command + " --save p " + rest, before), {}};
  const std::string text = contents_of(scratch.path("p"));
  if (!text.empty()) result.runs = perf::Json::parse(text).get<perf::Profile>().runs;
  return result;
}

// Measuring the machine takes most of a profile's time, so all tests but one have a worker that fails at once.
Saved profile_of(const std::string& rest, const std::string& before = "") {
  const Scratch workers;
  std::filesystem::create_symlink("/bin/false", workers.path("heddle-machine-host"));
  return saved("profile", rest, before + " HEDDLE_WORKER_DIR='" + workers.path("") + "'");
}

}  // namespace

TEST_CASE("a program's kernels, regions, copies and memory are profiled", "[profile]") {
  const Saved result = saved("profile", "-- " + profiled + "ordinary");
  REQUIRE(result.status == 0);
  CHECK_THAT(result.out, contains("the sum is 45") && contains("norm"));
  CHECK(result.err.empty());
  const perf::Activity& activity = result.activity();
  CHECK(named(activity.tallies, "step").count == 3);
  CHECK(named(activity.tallies, "step").region == "solve");
  CHECK(named(activity.tallies, "norm").kind == "reduce");
  CHECK(named(activity.tallies, "offsets").kind == "scan");
  CHECK(named(activity.tallies, "Unlabelled").region.empty());
  CHECK(activity.copies.at(0).bytes == 8 << 20);
  CHECK(activity.copies.at(0).direction == "within_host");
  CHECK(activity.memory.at(0).peak_bytes >> 20 == 16);
  CHECK((events_of(activity, "fence") > 0) != (warnings_of(activity).find("its fences") != std::string::npos));
  const perf::Platform& platform = result.runs[0].platform;
  CHECK(platform.threads == (result.runs[0].backend == "openmp" ? 2 : 1));
  CHECK((platform.ceilings && platform.bandwidth && platform.machine && platform.date && !platform.kokkos.empty()));
}

TEST_CASE("a program that ends badly still leaves its profile", "[profile]") {
  const auto [mode, ending] = GENERATE(table<std::string, std::string>(
      {{"kill", "signal 9"}, {"abort", "signal 6"}, {"exit", "status 3"}, {"interrupt", "stopped by signal 15"}}));
  const Saved result = profile_of("-- " + profiled + mode, "ulimit -c 0;");
  CHECK(result.status == 1);
  CHECK_THAT(result.runs.at(0).failed.value(), contains(ending));
  CHECK(named(result.activity().tallies, "before").region == "open");
  CHECK_THAT(warnings_of(result.activity()), contains("not timed: fatal") && contains("last event: open"));
}

TEST_CASE("a program that does nothing but copy is found to be bound by copies", "[profile]") {
  const Scratch scratch;
  std::filesystem::create_symlink("/bin/false", scratch.path("heddle-machine-host"));
  REQUIRE(heddle(scratch, "profile --save p -- " + profiled + "copies", "HEDDLE_WORKER_DIR=.").status == 0);
  const perf::Json analysis = heddle(scratch, "report p --json").json().at("analysis");
  CHECK(analysis.at("runs").at(0).at("verdict").at("cause") == "copies");
}

TEST_CASE("ten million launches with new labels take little memory", "[profile]") {
  const Saved result = profile_of("--quiet -- " + profiled + "many 10000000");
  REQUIRE(result.status == 0);
  CHECK(events_of(result.activity(), "for") == 10'000'000);
#ifndef __SANITIZE_ADDRESS__
  CHECK(std::stoi(result.out) < 2048);
#endif
}

TEST_CASE("each process has a run of its own", "[profile]") {
  const Saved forked = profile_of("-- " + profiled + "fork");
  REQUIRE(forked.runs.size() == 2);
  CHECK(forked.runs[1].variant == "process 2");
  CHECK(events_of(forked.activity(), "for") == 1);
  CHECK(forked.runs[1].activity.value().tallies.at(0).name == "child");
  const Saved ranks =
      profile_of("-- sh -c 'OMPI_COMM_WORLD_RANK=1 \"$0\" gpu; OMPI_COMM_WORLD_RANK=0 \"$0\" ordinary' " + profiled);
  REQUIRE(ranks.runs.size() == 2);
  CHECK((ranks.runs[1].variant == "rank 1" && ranks.runs[1].backend == "cuda"));
  CHECK_THAT(warnings_of(ranks.activity()), contains("ceilings were not measured"));
}

TEST_CASE("what cannot be profiled gets a message that says why", "[profile]") {
  const auto [rest, before, status, message] = GENERATE(table<std::string, std::string, int, std::string>(
      {{"-- ./absent", "", 2, "no such program"},
       {"-- true", "", 1, "did not initialize Kokkos"},
       {"-- false", "", 1, "exited with status 1"},
       {"--counters callgrind -- " + profiled, "PATH=/absent", 2, "needs valgrind"},
       {"--counters nsight -- " + profiled, "PATH=/absent", 2, "needs ncu"}}));
  const Saved result = profile_of(rest, before);
  CHECK(result.status == status);
  CHECK_THAT(result.err, contains(message));
  CHECK((result.out.empty() && result.runs.empty()));
}

TEST_CASE("Nsight Compute's figures come by Kokkos label", "[profile]") {
  const Saved result = profile_of("--counters nsight -- " + profiled + "gpu", with_mock_nsight);
  REQUIRE(result.status == 0);
  const std::vector<perf::NsightKernel> kernels = result.runs.at(0).nsight.value();
  CHECK(named(kernels, "a::b, \"c\"").lane_utilization == 0.5);
  CHECK(named(kernels, "other").load_sectors == 160);
  const Saved refused =
      profile_of("--counters nsight -- " + profiled + "gpu", with_mock_nsight + "MOCK_NSIGHT_REFUSES=1");
  CHECK(refused.status == 0);
  CHECK_THAT(refused.out, contains("ERR_NVGPUCTRPERM"));
  CHECK(events_of(refused.activity(), "for") == 3);
}

TEST_CASE("a worker explains a run apart from timing it", "[profile]") {
  const perf::Run plain = saved("run spmv stencil7:8", "").runs.at(0);
  CHECK((plain.platform.machine && plain.platform.date && !plain.platform.ceilings && !plain.activity));
  const Saved result = saved("run spmv stencil7:8", "--explain");
  const perf::Run& run = result.runs.at(0);
  CHECK(run.verified == true);
  CHECK(named(result.activity().tallies, "heddle::spmv::diagonal").count == 1);
  CHECK(result.activity().memory.empty());
  const perf::Ceilings ceilings = run.platform.ceilings.value();
  for (const double figure : {ceilings.f32_flops, ceilings.f64_flops, ceilings.instruction_rate,
                              ceilings.launch_seconds, ceilings.round_trip_seconds})
    CHECK(std::isnormal(figure));
  CHECK((!ceilings.to_device && !run.seconds.value().transfer));
}

// The worker runs under the tools library, which shows whether it measured the ceilings.
TEST_CASE("a run may decline, or find the input bad before the ceilings are measured", "[profile]") {
  const Scratch scratch;
  std::filesystem::create_symlink("/bin/false", scratch.path("heddle-machine-host"));
  const auto ask = [&](const std::vector<std::string>& variants) {
    perf::Request request;
    request.workload = "fussy";
    request.backend = "openmp";
    request.variants = variants;
    request.repeat = 1;
    request.explain = true;
    return ask_worker(scratch, "profile --save p -- '" HEDDLE_FUSSY_WORKER "'", request, "HEDDLE_WORKER_DIR=.").second;
  };
  const perf::Replies replies = ask({"declines when watched", "sound"});
  CHECK(replies.runs.at(0).declined == "it is shy");
  CHECK((!replies.runs[0].seconds && !replies.runs[0].verified));
  CHECK((replies.runs.at(1).verified == true && replies.runs[1].activity));
  CHECK_THAT(contents_of(scratch.path("p")), contains("heddle::ceiling::arithmetic"));
  CHECK(ask({"finds the input bad", "sound"}).input_error == "it has a negative cycle");
  CHECK_THAT(contents_of(scratch.path("p")), contains("activity") && !contains("heddle::ceiling"));
}

#ifndef __SANITIZE_ADDRESS__
TEST_CASE("Callgrind counts each kernel on all its threads", "[callgrind]") {
  if (!has_valgrind()) return;
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("100%p sure"));
  const Saved result =
      profile_of("--counters callgrind -- " + profiled + "strided", "TMPDIR='" + scratch.path("100%p sure") + "'");
  REQUIRE(result.status == 0);
  const perf::CpuCounters counters = result.runs.at(0).counters.value();
  const perf::CpuKernel cold = named(counters.kernels, "cold");
  const perf::CpuKernel warm = named(counters.kernels, "warm");
  CHECK(counters.source == "callgrind");
  CHECK(cold.last_level_misses.value() >= 4096);
  CHECK(cold.last_level_misses.value() < 4096 + 800);
  CHECK(warm.last_level_misses.value() < 400);
  CHECK(warm.l1_misses.value() > 9 * 4096);
  CHECK(warm.branches.value() >= 10 * 4096);
  CHECK(std::abs(0.1 * warm.instructions.value() / cold.instructions.value() - 1) < 0.1);
  CHECK((!cold.cycles && warm.counted_share == 1));
}

TEST_CASE("Callgrind counts a workload's one run, and not its set-up", "[callgrind]") {
  if (!valgrind_runs_regular_workloads()) return;
  const Saved result = saved("run stencil 128", "--counters callgrind", with_valgrinds_workers());
  REQUIRE(result.status == 0);
  const perf::Run& run = result.runs.at(0);
  REQUIRE(run.counters.value().kernels.size() == 1);
  const double cells = run.flops / 4;
  CHECK(run.counters->kernels[0].data_accesses.value() > cells);
  CHECK(run.counters->kernels[0].instructions.value() < 100 * cells);
  CHECK(run.counters->kernels[0].last_level_misses.value() < cells / 100);
#ifdef __AVX512F__
  CHECK_THAT(warnings_of(result.activity()), contains("a build for x86-64-v3"));
  CHECK_THAT(warnings_of(saved("run stencil 8", "--counters callgrind").activity()), contains("preset valgrind"));
#endif
}

#ifdef __x86_64__
TEST_CASE("Valgrind's lack of AVX-512 is named", "[callgrind]") {
  if (!has_valgrind()) return;
  const Saved result = profile_of("--counters callgrind -- " + profiled + "avx512", "ulimit -c 0;");
  CHECK_THAT(warnings_of(result.activity()), contains("cannot run AVX-512"));
  CHECK_FALSE(result.runs[0].failed);
}
#endif
#endif

}  // namespace heddle::test
