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

TEST_CASE("trace counts a program's kernels, and passes its failure on") {
  const Scratch scratch;
  const Outcome outcome =
      emulated(scratch, "trace --device h100 --save p -- '" HEDDLE_CUDA_TESTS "' 'with alpha zero*'");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("All tests passed") && contains("simt:h100: emulated, from PTX compiled for sm_"));
  const auto profile = perf::Json::parse(contents_of(scratch.path("p"))).get<perf::Profile>();
  CHECK(perf::total_of(profile.runs.at(0).counts.value()).launches >= 2);
  CHECK(emulated(scratch, "trace -- false").status == 1);
}

}  // namespace heddle::test
