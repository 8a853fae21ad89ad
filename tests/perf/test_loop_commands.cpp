// The workloads of the general wavefront, and the tiling study, as a user runs them.
#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

perf::Json checked_run(const Scratch& scratch, const std::string& arguments) {
  const Outcome done = heddle(scratch, "run " + arguments + " --json --output y");
  INFO(arguments << ": " << done.err);
  REQUIRE(done.status == 0);
  CHECK(done.json()["verified"] == true);
  return done.json();
}

TEST_CASE("the wavefront's examples give known answers, in tiles and without", "[loops]") {
  const std::string how =
      GENERATE(" --repeat 1", " --repeat 2 --tile 3x2 --backend serial", " --repeat 2 --variant diagonals");
  const Scratch scratch;
  scratch.write("a.fa", ">a\nTGTT\nacgg\n");
  scratch.write("b.fa", ">b\nGGTTGACTA\n");
  scratch.write("empty", "");
  checked_run(scratch, "smith-waterman a.fa b.fa --match 3 --mismatch 3 --gap-open 2 --gap-extend 2" + how);
  CHECK(contents_of(scratch.path("y")) == "13\t6\t7\n");
  CHECK(checked_run(scratch, "smith-waterman a.fa empty" + how)["result"]["score"] == 0);

  scratch.write("x.txt",
                "\xEF\xBB\xBF"
                "1\r\n2\r\n3");
  scratch.write("z.txt", "1\n1\n2.5\n3\n");
  CHECK(checked_run(scratch, "dtw x.txt z.txt" + how)["result"]["distance"] == 0.5);
  CHECK(checked_run(scratch, "dtw z.txt x.txt --precision f32" + how)["result"]["distance"] == 0.5);
}

TEST_CASE("gauss-seidel writes the same grid however it runs", "[loops]") {
  const std::string run = "gauss-seidel 37x90 --sweeps 3 " + std::string(GENERATE("", "--points 9 --precision f32"));
  const Scratch scratch;
  checked_run(scratch, run + " --repeat 1 --backend serial --variant diagonals");
  const std::string grid = contents_of(scratch.path("y"));
  CHECK(std::count(grid.begin(), grid.end(), '\n') == 37);
  CHECK(std::count(grid.begin(), grid.end(), '\t') == 37 * 89);
  const perf::Json tiled = checked_run(scratch, run + " --repeat 2 --tile 16x5");
  CHECK_THAT(tiled["explanation"].get<std::string>(), contains("for each sweep, tiles of 16x5"));
  CHECK(contents_of(scratch.path("y")) == grid);
}

TEST_CASE("the classic variants take a tile, and calibrate in their plan", "[loops]") {
  const Scratch scratch;
  for (const std::string workload : {"lcs", "edit"}) {
    const std::string run = workload + " dna:90 dna:70:80 --repeat 1";
    const perf::Json classic = checked_run(scratch, run + " --variant classic --tile 500x24");
    CHECK(classic["result"] == checked_run(scratch, run)["result"]);
    CHECK_THAT(classic["explanation"].get<std::string>(),
               contains("x24; the model predicts") && contains("from a calibration"));
  }
}

TEST_CASE("the wavefront's examples refuse bad input, with the cause", "[loops]") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"gauss-seidel 10x", "expected ROWSxCOLUMNS"},
      {"gauss-seidel 400000000", "this machine has"},
      {"gauss-seidel 10 --points 7", "--points"},
      {"gauss-seidel 10 --tile 0x4", "expected WIDTHxHEIGHT"},
      {"smith-waterman dna:9 dna:9 --match 1000001", "from 0 to 1000000"},
      {"smith-waterman dna:9 dna:9 --gap-open 3000000000", "--gap-open must be"},
      {"dtw walk:5 gap.txt", "gap.txt: number 2 is not finite"},
      {"dtw walk:5 huge.txt --precision f32", "number 1 is not finite in f32"},
      {"dtw walk:5 empty", "empty"},
  }));
  const Scratch scratch;
  scratch.write("gap.txt", "1\nnan\n");
  scratch.write("huge.txt", "1e300\n");
  scratch.write("empty", "");
  const Outcome refused = heddle(scratch, "run " + arguments + " --output y");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains(cause));
  CHECK_FALSE(std::filesystem::exists(scratch.path("y")));
}

TEST_CASE("the tiling study sweeps a user's shape, and marks the model's tile", "[loops]") {
  const Outcome done = heddle("study tiling 40x100 --backends serial --repeat 1 --json");
  REQUIRE(done.status == 0);
  const perf::Json study = done.json()["study"];
  int maps = 0;
  for (const perf::Json& chart : study["charts"]) {
    if (chart["kind"] != "heat") continue;
    ++maps;
    CHECK(chart["categories"] == perf::Json{"32", "64", "128"});
    CHECK(chart["marks"].size() == 2);
    for (const perf::Json& value : chart["series"].back()["values"]) CHECK(value.get<double>() > 0);
  }
  CHECK(maps == 4);
  for (const perf::Json& finding : study["findings"]) CHECK(finding["outcome"] != "not tested");
}

TEST_CASE("generate knows a walk without being told its workload", "[loops]") {
  const Scratch scratch;
  REQUIRE(heddle(scratch, "generate walk:10 found.txt").status == 0);
  REQUIRE(heddle(scratch, "generate walk:10 told.txt --workload dtw").status == 0);
  CHECK(contents_of(scratch.path("found.txt")) == contents_of(scratch.path("told.txt")));
}

}  // namespace
}  // namespace heddle::test
