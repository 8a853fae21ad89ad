// The cg workload, its benchmark, and spmv's complex and transposed products, as a user runs them.
#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

const std::string banner = "%%MatrixMarket matrix coordinate ";

}  // namespace

TEST_CASE("run cg solves, checks and writes x") {
  const Scratch scratch;
  scratch.write("a.mtx", banner + "real symmetric\n2 2 2\n1 1 2\n2 2 4\n");
  scratch.write("b.txt", "1\n-1\n");
  const Outcome given = heddle(scratch, "run cg a.mtx --rhs b.txt --repeat 1 --json --output x.tsv");
  REQUIRE(given.status == 0);
  CHECK(given.json()["verified"] == true);
  CHECK(given.json()["result"]["iterations"] == 1);
  CHECK(contents_of(scratch.path("x.tsv")) == "0.5\n-0.25\n");
  CHECK(heddle(scratch, "run cg a.mtx --preconditioner none --repeat 1 --json").json()["result"]["iterations"] == 2);
  for (const char* options : {"--backend serial --precision f32", "--variant merge --tolerance 1e-12"})
    CHECK(heddle(scratch, std::string("run cg stencil7:9 --repeat 2 --json ") + options).json()["verified"] == true);
}

TEST_CASE("a solve that fails exits with 1 and says how, and bad input with 2") {
  const Scratch scratch;
  const auto ends = [&](const std::string& arguments, int status, const std::string& cause) {
    const Outcome outcome = heddle(scratch, "run cg " + arguments + " --repeat 1");
    INFO(arguments);
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.err, contains(cause));
  };
  scratch.write("indefinite.mtx", banner + "real symmetric\n2 2 2\n1 1 1\n2 2 -1\n");
  scratch.write("nan.mtx", banner + "real general\n1 1 1\n1 1 nan\n");
  scratch.write("lopsided.mtx", banner + "real general\n2 2 3\n1 1 1\n1 2 9\n2 2 1\n");
  scratch.write("wide.mtx", banner + "real general\n1 2 0\n");
  scratch.write("complex.mtx", banner + "complex general\n1 1 0\n");
  scratch.write("short.txt", "1\n");
  ends("stencil5:9 --max-iterations 2", 1, "did not converge");
  ends("indefinite.mtx", 1, "broke down");
  ends("nan.mtx", 1, "NaN");
  ends("lopsided.mtx", 1, "not symmetric");
  ends("wide.mtx", 2, "square");
  ends("complex.mtx", 2, "complex");
  ends("stencil5:3 --rhs short.txt", 2, "short.txt");
  for (const std::string bad : {"-1", "nan", "tight"}) ends("stencil5:3 --tolerance=" + bad, 2, "--tolerance");
  ends("stencil5:3 --max-iterations=-1", 2, "--max-iterations");
  ends("stencil5:3 --preconditioner ilu", 2, "--preconditioner");
}

TEST_CASE("run spmv takes a complex file, a transpose and several vectors") {
  const Scratch scratch;
  scratch.write("z.mtx", banner + "complex general\n1 2 2\n1 1 1 2\n1 2 3 -4\n");
  const auto output = [&](const std::string& options) {
    CHECK(heddle(scratch, "run spmv z.mtx --repeat 1 --output y.tsv " + options).status == 0);
    return contents_of(scratch.path("y.tsv"));
  };
  CHECK(output("") == "7\t-6\n");
  CHECK(output("--transpose --precision f32") == "1\t2\n3\t-4\n");
  CHECK(output("--conjugate-transpose --vectors 2 --layout rows") == "1\t-2\t2\t-4\n3\t4\t6\t8\n");
  CHECK_THAT(heddle(scratch, "run spmv z.mtx --variant sliced").err, contains("complex matrices take"));
}

#ifdef HEDDLE_HAS_BENCH
TEST_CASE("the solver benchmark's peers solve the system in as many iterations") {
  const Outcome outcome = heddle("bench solver --workloads cg --only-given stencil7:8 fem:5 --repeat 1 --json");
  REQUIRE(outcome.status == 0);
  const perf::Json cases = outcome.json()["cases"];
  REQUIRE(cases.size() == 2);
  for (const perf::Json& each : cases) {
    CHECK(each["peers"].contains("kokkos-kernels"));
    for (const perf::Json& peer : each.at("peer_details"))
      CHECK(std::abs(peer.at("quality").get<double>() - each.at("quality").get<double>()) <= 1);
  }
}
#endif

}  // namespace heddle::test
