// gnn, lcs and edit, and their benchmarks, as a user runs them.
#include "heddle/tests/core/binary_files.hpp"
#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

void write_network(const Scratch& scratch) {
  scratch.write("edges.txt", "10 30\n20 30\n20 30\n");
  scratch.write("features.csv", "id,a,b\n30,0,1\n10,4,0\n20,1,3\n");
  scratch.write("m.safetensors", safetensors({{"conv1.lin_l.weight", {1, 2}, raw<float>({1, 10})},
                                              {"conv1.lin_r.weight", {1, 2}, raw<float>({-1, 0.5})}}));
}

TEST_CASE("gnn runs a user's files", "[gnn]") {
  const auto [options, last] =
      GENERATE(table<std::string, std::string>({{"", "22.5"},
                                                {"--aggregate max --backend serial", "34.5"},
                                                {"--aggregate sum --precision f64 --offsets 64", "66.5"}}));
  const Scratch scratch;
  write_network(scratch);
  const Outcome done =
      heddle(scratch, "run gnn edges.txt features.csv m.safetensors --repeat 1 --json --output y " + options);
  REQUIRE(done.status == 0);
  CHECK(contents_of(scratch.path("y")) == "-4\n0.5\n" + last + "\n");
  const perf::Json run = done.json();
  CHECK((run["verified"] == true && run["result"]["model"] == "sage" && run["result"]["layers"] == 1));
}

TEST_CASE("gnn runs seeded models on generated features", "[gnn]") {
  const Scratch scratch;
  REQUIRE(heddle(scratch, "generate features:40:3:300 x.npy").status == 0);
  for (const std::string model : {"gcn", "sage", "gin", "mlp"}) {
    const std::string options = " --model " + model + " --widths 40,9,3 --repeat 1 --output ";
    CHECK(heddle(scratch, "run gnn social:300:6 features:40:3" + options + "a").status == 0);
    CHECK_THAT(heddle(scratch, "run gnn social:300:6 x.npy" + options + "b").out, contains("7.5%"));
    CHECK(scratch.shell("cmp a b && test $(wc -w <a) -eq 900") == 0);
  }
}

TEST_CASE("gnn refuses what does not fit together", "[gnn]") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"edges.txt features:5 m.safetensors", "it has 5 features a vertex, but m.safetensors takes 2"},
      {"grid:2 features.csv m.safetensors", "3 rows of features, but the graph has 4 vertices"},
      {"edges.txt features.csv", "GRAPH FEATURES WEIGHTS"},
      {"edges.txt features.csv m.safetensors --model gin", "cannot go with a file"},
      {"edges.txt --model gcn --aggregate max", "this model is gcn"},
      {"edges.txt --widths 4,,2", "not a whole number"},
      {"edges.txt --widths 4", "the input's width and then"},
  }));
  const Scratch scratch;
  write_network(scratch);
  const Outcome refused = heddle(scratch, "run gnn " + arguments);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains(cause));
}

TEST_CASE("lcs and edit write the subsequence and the alignment", "[sequences]") {
  const Scratch scratch;
  scratch.write("a", "\xE2\x82\xAC caf\xC3\xA9s\n");
  scratch.write("b", "ca\xC3\xA9s!");
  scratch.write("a.fa", ">a\nacgTT\n");
  scratch.write("b.fq", "@b\nACCTTG\n+\nIIIIII\n");
  scratch.write("latin", "caf\xE9");
  const auto [arguments, field, score, output] = GENERATE(table<std::string, std::string, int, std::string>({
      {"lcs a b", "length", 4, "ca\xC3\xA9s"},
      {"lcs b a --bytes", "length", 5, "ca\xC3\xA9s"},
      {"lcs latin latin --bytes", "length", 4, "caf\xE9"},
      {"lcs a.fa b.fq --variant classic --tile 2x3", "length", 4, "ACTT"},
      {"lcs dna:0 b", "length", 0, ""},
      {"edit a b --backend serial", "distance", 4, "2I2=1I2=1D"},
      {"edit b.fq dna:0 --tile 64x64", "distance", 6, "6I"},
  }));
  const Outcome done = heddle(scratch, "run " + arguments + " --repeat 1 --json --output y");
  REQUIRE(done.status == 0);
  CHECK((done.json()["verified"] == true && done.json()["result"][field] == score));
  CHECK(contents_of(scratch.path("y")) == output + "\n");
}

TEST_CASE("a score that is too dear to prove is not called verified", "[sequences]") {
  const Outcome done = heddle("run edit dna:360000 dna:360000:0 --repeat 1 --json --output y");
  REQUIRE(done.status == 0);
  CHECK(done.json()["verified"].is_null());
  CHECK_THAT(done.out, contains("the alignment is checked"));
}

TEST_CASE("a generated sequence reads back, and bad input is refused", "[sequences]") {
  const Scratch scratch;
  REQUIRE(heddle(scratch, "generate protein:999:90 p.fa.gz").status == 0);
  CHECK(heddle(scratch, "run edit p.fa.gz protein:999:90 --repeat 1 --json").json()["result"]["distance"] == 0);
  scratch.write("latin", "caf\xE9");
  for (const char* arguments :
       {"run lcs latin latin", "run edit dna:9 dna:9 --tile 4", "run edit dna:9", "run edit dna:2000000000 dna:9"})
    CHECK(heddle(scratch, arguments).status == 2);
}

#ifdef HEDDLE_HAS_BENCH
TEST_CASE("the benchmarks check their own results where there are no peers", "[bench]") {
  const Scratch scratch;
  scratch.write("Cora/edges.txt", "1 2\n2 3\n");
  scratch.write("Cora/features.csv", "1,2\n3,4\n5,6\n");
  const auto cases_of = [&](const std::string& arguments) {
    const Outcome done = heddle(scratch, "bench " + arguments + " --only-given --backend openmp --repeat 1 --json",
                                "HEDDLE_PEER_PYTHON=");
    REQUIRE(done.status == 0);
    const perf::Json document = done.json();
    std::string names;
    for (const perf::Json& each : document["cases"])
      names += each["workload"].get<std::string>() + " " + each["input"].get<std::string>() + "; ";
    return names;
  };
  CHECK(cases_of("gnn Cora rmat:5 features:9 --workloads sage") == "gnn Cora sage; gnn rmat:5 sage; ");
  CHECK(cases_of("wavefront batch:50:20 dna:900 dna:900:60 --workloads edit") == "edit batch:50:20; edit dna:900:60; ");
}
#endif

}  // namespace
}  // namespace heddle::test
