// The command with a CUDA build's worker on the simt backend.
#include "heddle/perf/analyze/rates.hpp"
#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

Outcome emulated(const Scratch& scratch, const std::string& arguments) {
  return heddle(scratch, arguments, "HEDDLE_WORKER_DIR='" HEDDLE_WORKERS "'");
}

}  // namespace

TEST_CASE("an emulated run is verified and counted, and has no time") {
  const std::string device = GENERATE("k40", "v100", "h100");
  const Outcome outcome = emulated(Scratch(), "run spmv stencil7:8 --json --seed 3 --backend simt:" + device);
  REQUIRE(outcome.status == 0);
  const perf::Json run = outcome.json();
  CHECK(run.at("verified") == true);
  CHECK(run.at("seconds").is_null());
  CHECK(run.at("basis").at("counts") == "counted");
  CHECK_FALSE(run.contains("rates"));
  CHECK(run.at("counts").at("device") == device);
  REQUIRE(run.at("counts").at("kernels").size() == 1);
  CHECK(run.at("counts").at("kernels")[0].at("name") == "heddle::spmv::diagonal");
  CHECK(run.at("counts").at("kernels")[0].at("launches") == 1);
}

TEST_CASE("the emulator's own time picks no plan") {
  CHECK_THAT(emulated(Scratch(), "run spmv stencil7:8 --variant timed --backend simt:v100").err,
             contains("timed is declined"));
}

TEST_CASE("a GPU's bits do not depend on the threads that planned for it") {
  const auto y = [](const char* threads) {
    return emulated(
               Scratch(),
               std::string("run spmv rmat:13 --variant sliced --backend simt:v100 --output - --threads ") + threads)
        .out;
  };
  CHECK_FALSE(y("1").empty());
  CHECK((y("1") == y("3")));
}

TEST_CASE("the counts show why a thread a row is bad on a GPU") {
  const Scratch scratch;
  const auto totals = [&](const std::string& input) {
    const Outcome outcome =
        emulated(scratch, "compare spmv " + input + " --backends simt:v100 --variants csr-scalar,sliced --save p");
    REQUIRE(outcome.status == 0);
    CHECK_THAT(outcome.out, contains("not measured on a GPU") && contains("csr-scalar keeps"));
    CHECK(widest_line(outcome.out) <= 100);
    const auto runs = perf::Json::parse(contents_of(scratch.path("p"))).get<perf::Profile>().runs;
    return std::pair(perf::total_of(runs.at(0).counts.value()), perf::total_of(runs.at(1).counts.value()));
  };
  const auto [idle, busy] = totals("hubs:4000:2");
  CHECK(perf::lane_utilization(idle) < 0.6);
  CHECK(perf::lane_utilization(busy) > 0.8);
  const auto [scattered, coalesced] = totals("banded:2048:16");
  CHECK(perf::sectors_per_request(scattered) > 16);
  CHECK(perf::sectors_per_request(coalesced) < 9);
}

TEST_CASE("compare models a device of the user's own, and says when it pays off") {
  const Scratch scratch;
  scratch.write("Slow.json", R"({"name": "slow", "base": "v100", "memory_gigabytes_per_second": 1})");
  const Outcome outcome = emulated(scratch,
                                   "compare spmv stencil7:20 --backends serial,simt:v100,simt:Slow.json --variants "
                                   "auto --repeat 1 --cache-scale 0.001 --save p");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("uncalibrated") && contains("By that model"));
  CHECK(widest_line(outcome.out) <= 100);
  const perf::Json saved = perf::Json::parse(contents_of(scratch.path("p")));
  CHECK(saved.at("runs").at(2).at("backend") == "simt:slow");
  CHECK(saved.at("runs").at(2).at("seconds").is_null());
  const perf::Json& runs = saved.at("analysis").at("runs");
  CHECK(runs.at(2).at("basis") == "modelled");
  CHECK(runs.at(2).at("verdict").at("cause") == "bandwidth");
  CHECK(runs.at(2).at("phases").at("kernel") > runs.at(1).at("phases").at("kernel"));
  CHECK(runs.at(1).at("phases").at("transfer") > 0);
  CHECK(saved.at("analysis").at("pay_offs").size() == 2);
}

TEST_CASE("the SpMV study runs on an emulated device") {
  const Outcome outcome = emulated(Scratch(), "study spmv --quick --backends simt:k40 --json");
  REQUIRE(outcome.status == 0);
  const perf::Study study = outcome.json().get<perf::Profile>().study.value();
  CHECK_THAT(study.method.back(), contains("1/16 of its"));
  for (const perf::Chart& chart : study.charts) CHECK(chart.basis == "modelled");
  for (const perf::Finding& finding : study.findings) CHECK(finding.outcome != "not tested");
}

TEST_CASE("MiC finds the loop that idles a thread a row, and covers one run without its plan") {
  const Scratch scratch;
  const std::string command = "run spmv hubs:4000:2 --backend simt:v100 --variant csr-scalar --json ";
  CHECK_FALSE(emulated(scratch, command).json().contains("mic"));
  const perf::Run run = emulated(scratch, command + "--explain --dot flow.dot").json().get<perf::Run>();
  const perf::Mic& mic = run.mic.value().at(0);
  CHECK(mic.summary.instructions == run.counts.value().kernels.at(0).lane_instructions);
  CHECK(mic.branches.at(0).wasted > mic.wasted / 2);
  CHECK_FALSE(run.set_up.value().mic.has_value());
  CHECK_THAT(contents_of(scratch.path("flow.dot")), contains("heddle::spmv::") && contains(": divergent, "));
  CHECK_THAT(emulated(scratch, "run spmv stencil7:4 --backend cuda --mic").err, contains("use simt:v100"));
}

TEST_CASE("the regular kernels are right on a GPU") {
  for (const std::string workload : {"dense 33", "stencil 130"})
    CHECK(emulated(Scratch(), "run " + workload + " --backend simt:v100 --seed 2 --json").json().at("verified") ==
          true);
}

TEST_CASE("trace counts a program's kernels, and passes its failure on") {
  const Scratch scratch;
  const Outcome outcome =
      emulated(scratch, "trace --device h100 --save p -- '" HEDDLE_CUDA_TESTS "' 'with alpha zero*'");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("All tests passed") && contains("simt:h100: emulated, from PTX compiled for sm_"));
  const auto profile = perf::Json::parse(contents_of(scratch.path("p"))).get<perf::Profile>();
  CHECK(perf::total_of(profile.runs.at(0).counts.value()).launches >= 2);
  CHECK_THAT(outcome.out, contains("spmv::"));
  const Outcome ended = emulated(scratch, "trace --mic --launches 1 -- '" HEDDLE_CUDA_TESTS "' 'with alpha zero*'");
  CHECK(ended.status == 0);
  CHECK_THAT(ended.out, contains("ended after launch 1") && contains("instr./thread"));
  CHECK(emulated(scratch, "trace -- false").status == 1);
}

TEST_CASE("with --mic, trace only warns of doubtful reads, unless told otherwise") {
  const Scratch scratch;
  const std::string settings = " -- printenv HEDDLE_SIMT_FRESH HEDDLE_SIMT_BOUNDS";
  CHECK(heddle(scratch, "trace --mic" + settings, "HEDDLE_SIMT_BOUNDS=stop").out == "warn\nstop\n");
  CHECK(heddle(scratch, "trace" + settings, "HEDDLE_SIMT_BOUNDS=stop").out == "stop\n");
}

}  // namespace heddle::test
