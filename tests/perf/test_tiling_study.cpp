// The tiling study's findings and maps must follow from its sweeps. A made-up machine gives the sweeps.
#include <fstream>

#include "heddle/perf/studies/studies.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {
namespace {

// The model's tile, 100x40, takes a second.
constexpr const char* good_sweep =
    "fresh 100 40 2 1\n calibration 0 0 0.3 0\n fresh 100 40 1 1.1\n fresh 100 40 1 0.9\n model 100 40 1 1\n"
    "best 64 64 0.96 1\n square 64 64 1.2 1\n fixed 32 32 3 3\n diagonals 0 0 9 0\n"
    "plane 64 32 0.004 0.005\n plane 128 32 0.002 0.003\n plane 64 64 0.001 0.006\n";
constexpr const char* bad_sweep =
    "fresh 100 40 1 1.2\n calibration 0 0 0.1 0\n calibration 0 0 0.6 0\n model 100 40 1 1\n best 64 64 0.94 1\n"
    "square 64 64 0.94 1\n fixed 32 32 1.04 3\n diagonals 0 0 0.5 0\n";

perf::Study tiling_study(const std::vector<std::string>& backends, bool verified = true) {
  perf::Lab lab({}, backends, true, [&](const perf::Request& request) {
    std::ofstream(request.output) << (request.backend == "serial" ? bad_sweep : good_sweep);
    perf::Run run = perf::blank_run(request, "auto");
    run.verified = verified;
    return std::vector{run};
  });
  return perf::study_tiling(lab);
}

void check_all_findings(const perf::Study& study, const std::string& outcome) {
  REQUIRE(study.findings.size() == 6);
  for (const perf::Finding& finding : study.findings) CHECK(finding.claim + finding.outcome == finding.claim + outcome);
}

TEST_CASE("the tiling study's findings follow its sweeps", "[study]") {
  check_all_findings(tiling_study({"openmp"}), "holds");
  check_all_findings(tiling_study({"serial"}), "does not hold");
  check_all_findings(tiling_study({"serial", "openmp"}), "holds in part");
  check_all_findings(tiling_study({"openmp"}, false), "not tested");
}

TEST_CASE("the tiling study's maps have each tile in its place", "[study]") {
  using Values = std::vector<std::optional<double>>;
  const std::vector<perf::Chart> charts = tiling_study({"openmp"}).charts;
  const perf::Chart &measured = charts.at(2), &predicted = charts.at(3);
  CHECK(measured.basis + " " + predicted.basis == "measured predicted");
  CHECK(measured.categories == std::vector<std::string>{"64", "128"});
  CHECK((measured.series.at(0).values == Values{4, 2} && measured.series.at(1).values == Values{1, std::nullopt}));
  CHECK((predicted.series.at(0).values == Values{5, 3}));
  const perf::Mark& chosen = measured.marks.value().at(0);
  CHECK_THAT(chosen.label, contains("100x40"));
  CHECK((chosen.category == 1 && chosen.series == 0));
  for (const perf::Chart& chart : tiling_study({"simt:v100"}).charts) CHECK(chart.basis == "modelled");
}

}  // namespace
}  // namespace heddle::test
