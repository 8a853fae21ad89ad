#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

const std::string small_matrix = "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 3\n2 2 0.5\n2 3 1\n";

bool has_leftovers(const Scratch& scratch) { return scratch.shell("ls -A | grep -q '^.heddle'") == 0; }

// Stands in for the worker: it runs `instead` for a request whose bytes hold `trigger`, and the real one otherwise.
std::string faulty_worker(const Scratch& scratch, const std::string& trigger, const std::string& instead) {
  scratch.write("workers/heddle-sparse-host", "#!/bin/sh\nif grep -qa '" + trigger + "' /proc/self/fd/$1; then " +
                                                  instead + "; fi\nexec '" HEDDLE_WORKER "' \"$@\"\n");
  return "chmod +x workers/*; HEDDLE_WORKER_DIR=workers";
}

}  // namespace

TEST_CASE("run prints one object and writes y") {
  const Scratch scratch;
  scratch.write("a.mtx", small_matrix);
  const std::string backend = GENERATE("serial", "openmp");
  const Outcome outcome = heddle(scratch, "run spmv a.mtx --json --repeat 1 --output y.tsv --backend " + backend);
  REQUIRE(outcome.status == 0);
  const perf::Json run = outcome.json();
  CHECK(run.at("schema") == 1);
  CHECK(run.at("workload") == "spmv");
  CHECK(run.at("backend") == backend);
  CHECK(run.at("variant") == "auto");
  CHECK(run.at("verified") == true);
  CHECK(run.at("result") == perf::Json{{"rows", 2}, {"columns", 3}, {"entries", 3}, {"norm", 5.0}});
  for (const char* key : {"median", "min", "max", "load", "plan"}) CHECK(run.at("seconds").at(key).is_number());
  CHECK(run.at("seconds").at("samples") == 1);
  CHECK(contents_of(scratch.path("y.tsv")) == "3\n4\n");
}

TEST_CASE("run takes x, precision, offsets and threads, in any order and letter case") {
  const Scratch scratch;
  scratch.write("a.mtx", small_matrix);
  scratch.write("x.txt", "0.1\ninf\n1\n");
  const Outcome outcome = heddle(scratch,
                                 "run --backend OpenMP spmv --x x.txt a.mtx --precision F32 --offsets 64 --threads 3 "
                                 "--repeat 1 --json --output y");
  REQUIRE(outcome.status == 0);
  CHECK(outcome.json().at("platform").at("threads") == 3);
  CHECK(outcome.json().at("result").at("norm") == "inf");
  CHECK(contents_of(scratch.path("y")) == "0.30000001192092896\ninf\n");
}

TEST_CASE("threads follow the CPU set, then OpenMP's variables, then --threads") {
  const Scratch scratch;
  const auto threads = [&](const std::string& variables, const std::string& options) {
    const std::string one_cpu = "taskset -c $(taskset -pc $$ | sed 's/.*: //; s/[,-].*//')";
    const Outcome outcome = heddle(scratch, "run spmv stencil7:4 --json --repeat 1 " + options,
                                   "env -u OMP_NUM_THREADS -u OMP_PROC_BIND " + variables + " " + one_cpu);
    REQUIRE(outcome.status == 0);
    return outcome.json().at("platform").at("threads");
  };
  CHECK(threads("", "") == 1);
  CHECK(threads("OMP_NUM_THREADS=3", "") == 3);
  CHECK(threads("OMP_NUM_THREADS=3,2", "") == 3);
  CHECK(threads("OMP_NUM_THREADS=3", "--threads 2") == 2);
  CHECK(threads("OMP_THREAD_LIMIT=2", "--threads 4") == 2);
}

TEST_CASE("run reads a pipe and writes to standard output") {
  const Scratch scratch;
  scratch.write("a.mtx", small_matrix);
  const Outcome outcome = heddle(
      scratch, std::string("run spmv /dev/stdin --repeat 1 --output ") + GENERATE("-", "/dev/stdout"), "gzip <a.mtx |");
  CHECK(outcome.out == "3\n4\n");
  CHECK_THAT(outcome.err, contains("verified"));
}

TEST_CASE("compare gives a row for each backend and variant, and saves them") {
  const Scratch scratch;
  const Outcome outcome =
      heddle(scratch, "compare spmv hubs:3000 --backends serial,openmp --variants all --repeat 2 --save p.json");
  REQUIRE(outcome.status == 0);
  for (const char* heading : {"time", "spread", "plan", "GFLOP/s", "GB/s", "of peak", "speed-up", "verified"})
    CHECK_THAT(outcome.out, contains(heading));
  CHECK(widest_line(outcome.out) <= 100);
  const perf::Json runs = perf::Json::parse(contents_of(scratch.path("p.json"))).at("runs");
  REQUIRE(runs.size() == 28);
  CHECK(runs[0].at("speedup") == 1);
  for (const perf::Json& run : runs) {
    const bool padded = run.at("variant") == "ell" || run.at("variant") == "diagonal";
    CHECK(run.contains("declined") == padded);
    if (!padded) CHECK(run.at("verified") == true);
    if (!padded) CHECK(run.at("rates").at("bandwidth_share").is_number());
  }
}

TEST_CASE("a generated file is the generator's matrix, for any number of threads") {
  const Scratch scratch;
  REQUIRE(heddle(scratch, "generate rmat:13 a.mtx.gz --seed 9", "OMP_NUM_THREADS=3").status == 0);
  REQUIRE(heddle(scratch, "run spmv a.mtx.gz --backend serial --repeat 1 --output read").status == 0);
  REQUIRE(heddle(scratch, "run spmv rmat:13 --seed 9 --threads 1 --backend serial --repeat 1 --output made").status ==
          0);
  CHECK(scratch.shell("test -s read && cmp read made") == 0);
}

TEST_CASE("list and help name the variants, options and generators") {
  CHECK_THAT(heddle("list").out, contains("hyb-recursive") && contains("stencil27:N") && contains("simt:v100"));
  CHECK_THAT(heddle("run spmv --help").out, contains("--strip-columns"));
  CHECK(heddle("--help").status == 0);
}

TEST_CASE("bad usage and bad input end with status 2 and lose nothing") {
  const Scratch scratch;
  scratch.write("a.mtx", small_matrix);
  scratch.write("bad.mtx", small_matrix + "1 1 1\n");
  scratch.write("y", "precious");
  const auto refusal = [&](const std::string& arguments) {
    const Outcome outcome = heddle(scratch, arguments);
    return outcome.status == 2 ? outcome.err : "status " + std::to_string(outcome.status);
  };
  CHECK_THAT(refusal("run spmv bad.mtx --output y"), contains("bad.mtx:6: there are more entries"));
  CHECK_THAT(refusal("compare spmv missing.mtx --save y"), contains("missing.mtx: No such file"));
  CHECK_THAT(refusal("run spmv hubs:3000 --variant ell --output y"), contains("ell is declined: padding"));
  CHECK_THAT(refusal("generate stencil7:0 y"), contains("stencil7:N"));
  CHECK_THAT(refusal("generate raod:9 y"), contains("stencil5") && contains("road") && contains("walk"));
  CHECK_THAT(refusal("run spmv stencl:5"), contains("no such generator"));
  CHECK_THAT(refusal("run spmv a.mtx --output a.mtx"), contains("also an input"));
  CHECK_THAT(refusal("run spmv a.mtx --output nowhere/y"), contains("cannot be written"));
  CHECK_THAT(refusal("run spmv a.mtx a.mtx"), contains("takes MATRIX"));
  CHECK_THAT(refusal("run spmv a.mtx --variant best"), contains("'best' is not one of csr-scalar"));
  CHECK_THAT(refusal("run spmv a.mtx --threads 0"), contains("--threads"));
  CHECK_THAT(refusal("run spmv a.mtx --seed=-1"), contains("--seed"));
  CHECK_THAT(refusal("run gemm a.mtx"), contains("'gemm' is not one of ") && contains("spmv"));
  CHECK_THAT(refusal("run spmv a.mtx --output ./y --save y"), contains("the same file"));
  scratch.write("x", "1e40\n1\n1\n");
  CHECK_THAT(refusal("run spmv a.mtx --x x --precision f32"), contains("1e+40, which is too large for f32"));
  CHECK_THAT(heddle(scratch, "compare spmv /dev/stdin", "cat a.mtx |").err, contains("cannot come from a pipe"));
  CHECK_THAT(refusal("fly"), contains("no command 'fly'"));
  CHECK_THAT(refusal("trace -- ./missing"), contains("no such program"));
  CHECK(contents_of(scratch.path("y")) == "precious");
  CHECK(contents_of(scratch.path("a.mtx")) == small_matrix);
  CHECK_FALSE(has_leftovers(scratch));
}

TEST_CASE("a worker that crashes is a failed row, and the other backends still run") {
  const Scratch scratch;
  const Outcome outcome =
      heddle(scratch, "compare spmv stencil5:4 --backends serial,openmp --variants auto --repeat 1 --json",
             faulty_worker(scratch, "serial", "kill -KILL $$"));
  CHECK(outcome.status == 1);
  const perf::Json runs = outcome.json().at("runs");
  CHECK_THAT(runs.at(0).at("failed").get<std::string>(), contains("signal 9"));
  CHECK(runs.at(1).at("verified") == true);
}

TEST_CASE("a stopped command or a killed worker says so, and leaves earlier files as they were") {
  const std::string command = GENERATE("run spmv stencil5:4 --output y --save p", "generate stencil5:4 y",
                                       "compare spmv stencil5:4 --backends serial,openmp --save p --csv y");
  const auto [fault, status, message] = GENERATE(table<std::string, int, std::string>({
      {"kill -TERM $PPID; exec sleep 600", 128 + 15, "stopped by signal 15"},
      {"kill -KILL $$", 1, "ended by signal 9"},
  }));
  INFO(command << ": " << fault);
  const Scratch scratch;
  scratch.write("y", "earlier");
  scratch.write("p", "earlier");
  const Outcome outcome = heddle(scratch, command, faulty_worker(scratch, "stencil5", fault));
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, contains(message));
  CHECK(contents_of(scratch.path("y")) == "earlier");
  CHECK(contents_of(scratch.path("p")) == "earlier");
  CHECK_FALSE(has_leftovers(scratch));
}

TEST_CASE("a traced script that is stopped or killed leaves none of its programs running") {
  const auto [fault, status] = GENERATE(table<std::string, int>({{"-TERM $PPID", 128 + 15}, {"-KILL $$", 1}}));
  const Scratch scratch;
  scratch.write("p", "earlier");
  scratch.write("job", "#!/bin/sh\nsleep 60 &\necho $! >started\nkill " + fault + "\nwait\n");
  CHECK(heddle(scratch, "trace --save p -- ./job", "chmod +x job;").status == status);
  CHECK(scratch.shell("test -s started && ! test -e /proc/$(cat started)") == 0);
  CHECK(contents_of(scratch.path("p")) == "earlier");
  CHECK_FALSE(has_leftovers(scratch));
}

TEST_CASE("a write that fails leaves an earlier file as it was") {
  const std::string command = GENERATE("run spmv stencil5:200 --repeat 1 --output y", "generate stencil5:200 y",
                                       "compare spmv stencil5:4 --repeat 1 --no-explain --save y");
  INFO(command);
  const Scratch scratch;
  scratch.write("y", "earlier");
  const Outcome outcome = heddle(scratch, command, "ulimit -f 8;");
  CHECK(outcome.status == 1);
  CHECK(contents_of(scratch.path("y")) == "earlier");
  CHECK_FALSE(has_leftovers(scratch));
}

TEST_CASE("a reader that closes its pipe leaves no file behind") {
  const Scratch scratch;
  REQUIRE(scratch.shell("unset HEDDLE_BUILDER; '" HEDDLE_PROGRAM "' run spmv stencil5:4 --repeat 1 --save p >out") ==
          0);
  // A pipe whose only reader has gone.
  scratch.shell("unset HEDDLE_BUILDER; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; '" HEDDLE_PROGRAM
                "' report p --save - --csv c >&4 2>err");
  CHECK_FALSE(std::filesystem::exists(scratch.path("c")));
  CHECK_FALSE(has_leftovers(scratch));
}

TEST_CASE("a file's name stays text") {
  const Scratch scratch;
  scratch.write("$(touch x) \x1B[31m\xFF.mtx", small_matrix);
  CHECK_THAT(heddle(scratch, "run spmv *.mtx --repeat 1").out, contains("$(touch x) ?[31m"));
  CHECK(heddle(scratch, "run spmv *.mtx --repeat 1 --json").json().at("inputs")[0] ==
        "$(touch x) \x1B[31m\xEF\xBF\xBD.mtx");
}

TEST_CASE("trace hands a program its arguments as they are") {
  const Outcome outcome = heddle("trace --quiet -- printf '%s|' '[a,b]' '' --quiet --");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "[a,b]||--quiet|--|");
}

#ifdef HEDDLE_HAS_BENCH
TEST_CASE("bench checks and reports each peer") {
  const Outcome outcome = heddle("bench spmv fem:4 rmat:8 --only-given --backend openmp --repeat 2 --json");
  REQUIRE(outcome.status == 0);
  const perf::Json cases = outcome.json().at("cases");
  REQUIRE(cases.size() == 2);
  CHECK(cases[1].at("input") == "rmat:8");
  CHECK(cases[1].at("seconds").is_number());
  CHECK(cases[1].at("peers").at("kokkos-kernels").is_number());
  for (const perf::Json& peer : cases[0].at("peer_details")) CHECK(peer.at("verified") == true);
}
#endif

}  // namespace heddle::test
