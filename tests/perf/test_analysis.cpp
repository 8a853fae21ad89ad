// Verdicts on real backends, the pay-off and scaling, on profiles with made-up round figures.
#include "heddle/perf/analyze/analysis.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

// One second in one kernel, on a machine that moves 10 GB and does 100 GFLOP in that time, and launches in 1 us.
perf::Run timed_run(const std::string& backend = "openmp", int threads = 4) {
  perf::Run run;
  run.workload = "spmv";
  run.problem = "one problem";
  run.precision = "f64";
  run.backend = backend;
  run.variant = "auto";
  run.verified = true;
  run.platform.threads = threads;
  run.platform.bandwidth = 1e10;
  perf::Ceilings& ceilings = run.platform.ceilings.emplace();
  ceilings.f64_flops = 1e11;
  ceilings.launch_seconds = ceilings.round_trip_seconds = 1e-6;
  run.bytes = run.flops = 1e9;
  run.seconds = perf::Seconds{{1, 1, 1, 5, 1}, 0, 0};
  run.activity.emplace().seconds = 1;
  run.activity->tallies = {{"for", "kernel", "", 1, 1, 1, 1}};
  return run;
}

perf::Run taking(perf::Run run, double kernel, double plan = 0, double transfer = 0) {
  run.seconds = perf::Seconds{{kernel, kernel, kernel, 5, 1}, 0, plan, transfer};
  return run;
}

std::string cause_of(const std::vector<perf::Run>& runs) {
  const perf::RunAnalysis last = perf::analyze({runs}).runs.back();
  REQUIRE(last.kernels.size() == 1);
  CHECK(last.kernels[0].verdict.cause == last.verdict.value().cause);
  return last.verdict.value().cause;
}

perf::Run with_misses(std::uint64_t branches, std::uint64_t last_level) {
  perf::Run run = timed_run();
  run.counters = perf::CpuCounters{"callgrind", {{"kernel", {}, 1000, 100, branches, 300, last_level, last_level}}};
  return run;
}

}  // namespace

TEST_CASE("ranks that wait in MPI are bound by each other") {
  const auto cause_with = [](std::initializer_list<double> work) {
    perf::Run run = timed_run();
    perf::Ranks& ranks = run.ranks.emplace();
    for (const double seconds : work) {
      ranks.each.emplace_back().work_seconds = seconds;
      ranks.each.back().halo_seconds = 1 - seconds;
    }
    return perf::analyze({{run}}).runs[0].verdict.value().cause;
  };
  CHECK(cause_with({0.9, 0.8}) == "latency");
  CHECK(cause_with({0.3, 0.4}) == "communication");
  CHECK(cause_with({0.9, 0.1}) == "imbalance");
}

TEST_CASE("each cause is found in a measured run") {
  perf::Run run = timed_run();
  CHECK(cause_of({run}) == "latency");
  CHECK(cause_of({taking(timed_run("serial", 1), 1.5), run}) == "imbalance");
  CHECK(cause_of({taking(timed_run("serial", 1), 3.5), run}) == "latency");
  CHECK(cause_of({with_misses(1, 1)}) == "instructions");
  CHECK(cause_of({with_misses(50, 1)}) == "divergence");
  CHECK(cause_of({with_misses(5, 50)}) == "latency");
  run.flops = 2e10;
  CHECK(cause_of({run}) == "instructions");
  run.bytes = 7e9;
  CHECK(cause_of({run}) == "bandwidth");
  run.platform.cache_bytes = 8'000'000'000;
  CHECK(cause_of({run}) == "cache bandwidth");
  run.flops = 9e10;
  CHECK(cause_of({run}) == "arithmetic");
  run.activity.value().tallies[0].count = 500'000;
  CHECK(cause_of({run}) == "launches");
  run.activity.value().copies = {{"Host", "Host", "within_host", 1, 8, 0.6}};
  CHECK(perf::analyze({{run}}).runs[0].verdict.value().cause == "copies");

  perf::Run card = timed_run("cuda");
  card.nsight = {{"kernel", 1, 100, 1, 1, 1000, 0.2, 0, 0, 1}};
  CHECK(cause_of({card}) == "divergence");
  card.nsight.value()[0].dram_bytes = 9'000'000'000;
  CHECK(cause_of({card}) == "bandwidth");
}

TEST_CASE("a kernel whose work is not known gets no guess") {
  perf::Run program = timed_run();
  program.seconds.reset();
  program.bytes = program.flops = 0;
  CHECK(cause_of({program}) == "unknown");
  CHECK_FALSE(perf::analyze({{program}}).runs[0].kernels[0].roofline);
  program.activity.value().seconds = 10;
  CHECK_THAT(perf::analyze({{program}}).runs[0].verdict.value().evidence, contains("90% of the run is outside"));
}

TEST_CASE("a run's place on the roofline follows from its work") {
  perf::Run run = taking(timed_run(), 0.5);
  run.flops = 4e9;
  const perf::RooflinePoint point = perf::analyze({{run}}).runs[0].roofline.value();
  CHECK(std::vector{point.intensity, point.rate, point.bandwidth, point.peak_rate} ==
        std::vector{4.0, 8e9, 1e10, 1e11});
}

TEST_CASE("the GPU pays off at the first number of repeats that puts it ahead") {
  const auto repeats = [](double kernel, double plan, double transfer) {
    const perf::Analysis analysis = perf::analyze({{taking(timed_run("serial", 1), 9), taking(timed_run(), 3, 2),
                                                    taking(timed_run("cuda"), kernel, plan, transfer)}});
    CHECK(analysis.pay_offs.at(0).cpu_run == 1);
    return analysis.pay_offs.at(0).repeats.value_or(0);
  };
  CHECK(repeats(1, 12, 10) == 11);  // level at 10: 22 + 10 against 2 + 30
  CHECK(repeats(1, 12, 9) == 10);
  CHECK(repeats(1, 0, 1) == 1);
  CHECK(repeats(3, 0, 1) == 0);
  CHECK(repeats(1, HUGE_VAL, -HUGE_VAL) == 0);

  const perf::Analysis only_timed = perf::analyze({{taking(timed_run(), 3), timed_run("cuda")}});
  CHECK(only_timed.pay_offs.empty());
  CHECK_THAT(only_timed.contrast.at(1), contains("transfers of cuda auto were not measured"));
}

TEST_CASE("scaling is over the fewest threads, and other problems are kept apart") {
  perf::Run other = taking(timed_run("openmp", 16), 1e-3);
  other.options = {{"--x", "another"}};
  const perf::Profile profile{{taking(timed_run("openmp", 8), 1), taking(timed_run("openmp", 2), 3), other}};
  const perf::Analysis analysis = perf::analyze(profile);
  REQUIRE(analysis.scalings.size() == 1);
  REQUIRE(analysis.scalings[0].points.size() == 2);
  CHECK(analysis.scalings[0].points[1].speedup == 3);
  CHECK(analysis.scalings[0].points[1].efficiency == 0.75);
  CHECK(perf::Json(profile).at("runs").at(2).at("speedup") == 1);
  CHECK_THAT(perf::profile_report(profile), contains("runs 3.00x as fast on 8 threads as on 2"));
}

TEST_CASE("a wrong run wins nothing, and a lead within the noise is called so") {
  perf::Run wrong = taking(timed_run("serial", 1), 0.1);
  wrong.verified = false;
  perf::Run close = timed_run("cuda");
  close.seconds.value().kernel = {0.99, 0.9, 1.1, 5, 1};
  perf::Run first = timed_run();
  first.seconds.value().kernel.min = 0.9;
  CHECK_THAT(perf::analyze({{wrong, first, close}}).contrast.at(0),
             contains("cuda auto is the fastest") && contains("within the noise"));
}

TEST_CASE("long labels and names do not widen the terminal's tables") {
  perf::Run run = timed_run();
  run.source = run.activity.value().tallies[0].name = std::string(300, 'x') + "\x1B[2J\xC2\x9B";
  const std::string report = perf::profile_report({{run, timed_run("serial", 1)}});
  CHECK(widest_line(report) <= 100);
  CHECK(report.find_first_of("\x1B\x9B") == std::string::npos);
}

}  // namespace heddle::test
