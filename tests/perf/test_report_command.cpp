// The commands that explain, save and show profiles.
#include "heddle/tests/perf/command.hpp"

namespace heddle::test {

TEST_CASE("compare explains each run, and shows scaling over a list of thread counts") {
  const Scratch scratch;
  const Outcome outcome = heddle(scratch,
                                 "compare spmv stencil7:20 --backends openmp --threads 1,3 --variants auto --repeat 2 "
                                 "--save p --csv c --timeline t");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("openmp x3") && contains("end to end") && contains("on 3 threads as on 1"));
  CHECK(widest_line(outcome.out) <= 100);
  const perf::Json saved = perf::Json::parse(contents_of(scratch.path("p")));
  CHECK(saved.at("analysis").at("scalings").at(0).at("points").at(1).at("threads") == 3);
  CHECK(saved.at("analysis").at("runs").at(1).at("kernels").at(0).at("name") == "heddle::spmv::diagonal");
  CHECK(saved.at("runs").at(0).at("basis").at("ceilings") == "measured");
  CHECK_THAT(contents_of(scratch.path("c")), contains("heddle::spmv::diagonal"));
  CHECK_THAT(contents_of(scratch.path("t")), contains("heddle::spmv::diagonal"));

  SECTION("and a saved profile gives the same report, and the same file") {
    CHECK(heddle(scratch, "report p --save q").out == outcome.out);
    CHECK(contents_of(scratch.path("q")) == contents_of(scratch.path("p")));
  }
}

TEST_CASE("report contrasts profiles from different places, old ones included") {
  const Scratch scratch;
  REQUIRE(heddle(scratch, "run spmv stencil5:30 --repeat 1 --save desk.json").status == 0);
  scratch.write("node.json", heddle(scratch, "run spmv stencil5:30 --repeat 1 --json").out);
  const Outcome outcome = heddle(scratch, "report desk.json node.json '" HEDDLE_TEST_DATA "/profile-schema-1.json'");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, contains("desk: openmp  auto") && contains("node: openmp  auto") &&
                              contains("is the fastest") && contains("merge is WRONG"));
  CHECK(widest_line(outcome.out) <= 100);
}

TEST_CASE("a damaged or newer profile gets a clear error, and nothing is written") {
  const Scratch scratch;
  const std::string whole = contents_of(HEDDLE_TEST_DATA "/profile-schema-1.json");
  const auto refusal = [&](const std::string& text) {
    scratch.write("p.json", text);
    const Outcome outcome = heddle(scratch, "report p.json --csv c");
    return outcome.status == 2 ? outcome.err : "status " + std::to_string(outcome.status);
  };
  CHECK_THAT(refusal(whole.substr(0, whole.size() / 2)), contains("p.json: this is not a whole Heddle profile"));
  CHECK_THAT(refusal(""), contains("p.json: this is not a whole"));
  CHECK_THAT(refusal("[1, 2]"), contains("no schema number"));
  CHECK_THAT(refusal(R"({"schema": 99, "runs": 7})"),
             contains("p.json: the profile has schema 99, from a newer Heddle"));
  CHECK_THAT(refusal(R"({"schema": 1, "runs": [{"workload": 5}]})"), contains("must be string"));
  CHECK_THAT(refusal(std::string(100'000, '[') + std::string(100'000, ']')), contains("nested too deeply"));
  CHECK_THAT(refusal(R"({"a":)" + std::string(200'000, '[') + std::string(200'000, ']') + R"(,"b":1,"c":2})"),
             contains("nested too deeply"));
  std::string wide = "{";
  for (int field = 0; field < 100'000; ++field) wide += '"' + std::to_string(field) + "\":0,";
  CHECK_THAT(refusal(wide + R"("schema":1})"), contains("too many fields"));
  CHECK_THAT(refusal(R"({"a":"\")" + std::string(99, '[') + "\"}"), contains("no schema number"));
  CHECK_THAT(heddle(scratch, "report missing.json").err, contains("missing.json: cannot be read"));
  CHECK_THAT(heddle(scratch, "report p.json --save p.json").err, contains("also an input"));
  CHECK(scratch.shell("test -e c") != 0);
}

TEST_CASE("options that cannot be met are refused before any work") {
  const Scratch scratch;
  scratch.write("card.json", R"({"multiprocessors": -1})");
  for (const char* arguments :
       {"run spmv stencil5:4 --counters nsight", "compare spmv stencil5:4 --backends serial --threads 1,2",
        "run spmv stencil5:4 --threads 1,2", "run spmv stencil5:4 --backend simt:card.json",
        "trace --device none.json -- true", "trace --cache-scale 0 -- true", "profile", "study nothing",
        "bench traversal --workloads spmv", "run spmv stencil5:4 --csv a --report a"}) {
    INFO(arguments);
    CHECK(heddle(scratch, arguments).status == 2);
  }
}

TEST_CASE("the regular kernels are right at sides round a tile") {
  const std::string workload = GENERATE("dense", "stencil");
  for (const char* side : {"1", "33", "130"})
    CHECK(heddle("run " + workload + " " + side + " --repeat 1 --json").json().at("verified") == true);
  CHECK(heddle("run " + workload + " 99999").status == 2);
}

TEST_CASE("a study takes the user's own input, and claims nothing that it did not run") {
  const Scratch scratch;
  scratch.write("mine.csv", "from,to\na,b\nb,c\nc,a\nc,d\n");
  const Outcome outcome = heddle(scratch, "study graph mine.csv --quick --backends serial --repeat 1 --save p");
  REQUIRE(outcome.status == 0);
  CHECK(widest_line(outcome.out) <= 100);
  const auto profile = perf::Json::parse(contents_of(scratch.path("p"))).get<perf::Profile>();
  CHECK(profile.runs.size() == 26);
  CHECK(profile.runs.at(0).result.at(0).first == "reached");
  CHECK(profile.runs.at(0).inputs.at(0) == "mine.csv");
  CHECK(profile.study.value().charts.size() == 1);
  CHECK(profile.study.value().findings.at(0).outcome == "not tested");
  CHECK(heddle(scratch, "report p").out == outcome.out);
}

}  // namespace heddle::test
