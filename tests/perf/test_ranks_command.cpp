#include <sstream>

#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

// One rank would run as an ordinary process without HEDDLE_MPI.
Outcome on_ranks(const Scratch& scratch, int ranks, const std::string& arguments) {
  return heddle(scratch, arguments,
                "HEDDLE_MPI=1 HEDDLE_WORKER_DIR='" HEDDLE_WORKERS "' " HEDDLE_MPIEXEC HEDDLE_MPIEXEC_COUNT +
                    std::to_string(ranks));
}

// What gives one more rank a command line of its own.
const std::string next_rank = " :" HEDDLE_MPIEXEC_COUNT "1 ";

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Word by word, numbers to within the tolerance.
bool alike(const std::string& first, const std::string& second, double tolerance) {
  std::istringstream firsts(first);
  std::istringstream seconds(second);
  for (std::string a, b; firsts >> a;) {
    char* end = nullptr;
    const double number = std::strtod(a.c_str(), &end);
    if (!(seconds >> b) || (a != b && (*end != 0 || !(std::abs(number - std::stod(b)) <= tolerance)))) return false;
  }
  return !first.empty() && occurrences(first, "\n") == occurrences(second, "\n");
}

perf::Json against_one_process(const Scratch& scratch, int ranks, const std::string& run,
                               const std::string& more = "") {
  INFO(ranks << " ranks: " << run << more);
  const std::string common = "run " + run + " --repeat 1 --json";
  const Outcome alone = heddle(scratch, common + " --output alone.txt");
  const Outcome spread = on_ranks(scratch, ranks, common + " --output spread.txt" + more);
  INFO(spread.err);
  REQUIRE(alone.status == 0);
  REQUIRE(spread.status == 0);
  perf::Json json = spread.json();
  CHECK(json["verified"] == true);
  CHECK(json["problem"] == alone.json()["problem"]);
  CHECK(json["ranks"]["count"] == ranks);
  CHECK(json["result"].size() == alone.json()["result"].size());
  CHECK(alike(contents_of(scratch.path("alone.txt")), contents_of(scratch.path("spread.txt")), 1e-7));
  return json;
}

std::string lines_of(int count, int modulus) {
  std::string text;
  for (int line = 0; line < count; ++line) text += std::to_string(line % modulus) + "\n";
  return text;
}

}  // namespace

TEST_CASE("each workload gives one process's answer on 1, 2, 3 and 5 ranks", "[answers]") {
  const Scratch scratch;
  scratch.write("b.txt", lines_of(125, 11));
  scratch.write("parts.txt", lines_of(125, 2));
  scratch.write("names.csv", "from,to\nann,bo\nbo,cy\ncy,ann\ncy,di\nann,bo\n");
  scratch.write("z.mtx", "%%MatrixMarket matrix coordinate complex hermitian\n3 3 3\n1 1 2 0\n3 1 1 -4\n3 2 .5 7\n");
  against_one_process(scratch, 1, "cg stencil7:5");
  against_one_process(scratch, 2, "pagerank road:12 --tolerance 1e-10");
  against_one_process(scratch, 2, "spmv z.mtx --conjugate-transpose");
  against_one_process(scratch, 3, "spmv stencil27:5 --x b.txt", " --partition parts.txt");
  against_one_process(scratch, 5, "pagerank names.csv --iterations 9");

  const perf::Json run = against_one_process(scratch, 3, "cg stencil7:5 --rhs b.txt", " --partition parts.txt");
  const perf::Json& each = run["ranks"]["each"];
  CHECK(each[0]["rows"] == 63);
  CHECK(each[2]["rows"] == 0);
  CHECK(each[2]["messages"] == 0);
  CHECK(each[0]["bytes_sent"] == each[1]["bytes_received"]);
  CHECK(each[0]["bytes_sent"] == 63 * 8 * each[0]["messages"].get<int>());
  CHECK(each[0]["messages"] > run["result"]["iterations"]);
  CHECK(run["ranks"]["imbalance"]["entries"] > 1.49);
}

TEST_CASE("ranks are cut between a mesh's nodes", "[answers]") {
  const perf::Json run = against_one_process(Scratch(), 3, "spmv fem:14");
  for (const perf::Json& rank : run["ranks"]["each"]) CHECK(rank["rows"].get<int>() % 6 == 0);
  CHECK(run["ranks"]["imbalance"]["entries"] < 1.01);
}

TEST_CASE("ranks on emulated GPUs give one process's answer", "[emulated]") {
  const Scratch scratch;
  scratch.write("parts.txt", lines_of(64, 2));
  against_one_process(scratch, 2, "spmv rmat:7", " --backend simt:h100");
  CHECK(on_ranks(scratch, 1, "run spmv rmat:7 --backend simt:h100 --gpu-aware").status == 2);
  against_one_process(scratch, 2, "pagerank road:8 --iterations 4", " --backend simt:k40");
  const perf::Json run = against_one_process(scratch, 3, "cg stencil7:4", " --backend simt:v100 --partition parts.txt");
  CHECK(run["seconds"].is_null());
  CHECK(run["ranks"]["each"][1]["gpu"] == 0);
  CHECK(run["ranks"]["each"][1]["warp_instructions"] > run["ranks"]["each"][2]["warp_instructions"]);
}

TEST_CASE("the benchmark sets two ranks beside one process", "[profile]") {
  const std::string bench = "bench solver stencil7:6 --only-given --workloads ranks --threads 2 --repeat 1 --json";
  const Outcome outcome = heddle(Scratch(), bench, "HEDDLE_MPIEXEC=" HEDDLE_MPIEXEC);
  REQUIRE(outcome.status == 0);
  const perf::Json each = outcome.json().at("ranks").at(0);
  CHECK(each["verified"] == true);
  CHECK(each["two_ranks"]["iterations"] > 0);
  CHECK(each["two_ranks"]["iterations"] == each["one_process"]["iterations"]);
  const Outcome without = heddle(Scratch(), bench, "HEDDLE_MPIEXEC=false");
  CHECK(without.status == 1);
  CHECK_THAT(without.err, contains("goes without its two ranks: false exited with status 1"));
}

TEST_CASE("the ranks' profile is printed, saved and shown again", "[profile]") {
  const Scratch scratch;
  const Outcome run = on_ranks(scratch, 2, "run spmv stencil5:20 --save p.json --csv p.csv --timeline t.json");
  REQUIRE(run.status == 0);
  CHECK(occurrences(run.out, "result: ") == 1);
  CHECK(widest_line(run.out) <= 100);
  CHECK(occurrences(heddle(scratch, "report p.json").out, "160 B") == 2);
  CHECK(occurrences(contents_of(scratch.path("p.csv")), "bytes_sent,160,B,counted") == 2);
  CHECK(occurrences(contents_of(scratch.path("t.json")), "Rank 1") == 1);
  const perf::Json saved = perf::Json::parse(contents_of(scratch.path("p.json")))["runs"][0];
  CHECK(saved["flops"] == 2 * (5 * 400 - 4 * 20));
  CHECK(occurrences(saved["ranks"]["parts"].dump(), "heddle::distributed::wait_for_halo") == 1);

  // The rank's own block is multiplied while the halo is on its way.
  const auto first_start = [&](const std::string& name) {
    double start = HUGE_VAL;
    const perf::Run merged = saved.get<perf::Run>();
    for (const perf::Span& span : merged.activity.value().timeline) {
      if (span.thread == 0 && span.name.rfind(name, 0) == 0) start = std::min(start, span.start);
    }
    return start;
  };
  CHECK(first_start("heddle::distributed::pack") < first_start("heddle::spmv::"));
  CHECK(first_start("heddle::spmv::") < first_start("heddle::distributed::wait_for_halo"));
}

TEST_CASE("an error ends every rank, with one message and one process's status", "[errors]") {
  const Scratch scratch;
  scratch.write("bad.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 3 1\n");
  scratch.write("big.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 1e300\n");
  scratch.write("skew.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n2 1 9\n2 2 1\n");
  scratch.write("y.txt", "kept");
  for (const auto& [arguments, status, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {"run spmv bad.mtx --output y.txt", 2, "bad.mtx:4: the column 3 is outside 1 to 2"},
           {"run spmv big.mtx --precision f32", 2, "too large for f32"},
           {"run spmv stencil5:9 --output no/such/folder", 2, "cannot be written"},
           {"run cg skew.mtx --output y.txt", 1, "The matrix is not symmetric"},
           {"run spmv stencil5:9" + next_rank + "'" HEDDLE_PROGRAM "' run spmv stencil5:8", 2,
            "rank 3 has 'spmv stencil5:8"},
           {"run bfs road:5", 2, "'run bfs' runs in one process"}}) {
    INFO(arguments);
    const Outcome outcome = on_ranks(scratch, 3, arguments);
    CHECK(outcome.status == status);
    CHECK(occurrences(outcome.err, message) == 1);
    CHECK(occurrences(outcome.err, "heddle: ") == 1);
  }
  CHECK(contents_of(scratch.path("y.txt")) == "kept");
  CHECK(scratch.shell("ls -A | grep -q '^.heddle'") == 1);
}

TEST_CASE("a rank that fails before MPI has started ends the others, with its message", "[launch]") {
  const Outcome outcome = on_ranks(
      Scratch(), 1, "run spmv stencil5:9" + next_rank + "'" HEDDLE_PROGRAM "' run spmv stencil5:9 --no-such-option");
  CHECK(outcome.status == 2);
  CHECK(occurrences(outcome.err, "heddle: rank 1: ") == 1);
  CHECK(occurrences(outcome.err, "--no-such-option") == 1);
}

TEST_CASE("an installation without MPI says so under a launcher", "[launch]") {
  const Scratch scratch;
  REQUIRE(scratch.shell("mkdir -p bin libexec/heddle && cp '" HEDDLE_PROGRAM "' bin && ln -s '" HEDDLE_WORKERS
                        "/heddle-sparse-host' libexec/heddle") == 0);
  CHECK(scratch.shell("unset HEDDLE_BUILDER; PMI_RANK=0 PMI_SIZE=2 bin/heddle run spmv stencil5:4 >out 2>err") == 1);
  CHECK_THAT(contents_of(scratch.path("err")), contains("built without MPI"));
}

TEST_CASE("the launcher is known by its variables", "[launch]") {
  const Scratch scratch;
  for (const char* launch : {"PMI_RANK=0 PMI_SIZE=4", "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4"})
    CHECK(occurrences(heddle(scratch, "compare spmv stencil5:4", launch).err, "4 ranks were started") == 1);
  const Outcome other = heddle(scratch, "--version", "PMI_RANK=3 PMI_SIZE=4");
  CHECK((other.status == 0 && other.out.empty() && other.err.empty()));
  CHECK_THAT(heddle(scratch, "profile --quiet -- echo mine", "PMI_RANK=3 PMI_SIZE=4").out, contains("mine"));
  for (const char* alone : {"SLURM_PROCID=0 SLURM_NTASKS=4", "PMI_RANK=1 PMI_SIZE=4 HEDDLE_MPI=0"})
    CHECK_FALSE(heddle(scratch, "run spmv stencil5:4 --repeat 1 --json", alone).json().contains("ranks"));
  CHECK(heddle(scratch, "run spmv stencil5:4 --partition p").status == 2);
}

}  // namespace heddle::test
