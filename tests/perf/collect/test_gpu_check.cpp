// The GPU check's comparison of simt with a card, on made-up profiles, and its script, on made-up programs.
#include "heddle/perf/profile_json.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

// The card has half its lanes busy, reads 1,000 sectors and takes 1 ms.
perf::Profile made_up(std::uint64_t lanes, std::uint64_t sectors, double seconds) {
  perf::Run card;
  card.workload = "spmv";
  card.inputs = {"rmat:10"};
  card.variant = "auto";
  perf::Run emulated = card;
  card.backend = "cuda";
  card.seconds = perf::Seconds{{1e-3, 1e-3, 1e-3, 5, 1}};
  card.nsight = {{"heddle::kernel", 1, 1000, 100, 1000, 0, 0.5, 0, 0, 1e-3}};
  emulated.backend = "simt:h100";
  perf::Counts& counts = emulated.counts.emplace();
  counts.kernels = {{"heddle::kernel", 1, 1000, lanes, 0, 0}};
  counts.kernels[0].detail.emplace().load_sectors = sectors;
  counts.model.emplace().seconds = seconds;
  return {{card, emulated}};
}

std::pair<int, std::string> agreement_of(const std::string& text) {
  const Scratch scratch;
  scratch.write("p.json", text);
  const int status = scratch.shell("'" HEDDLE_AGREEMENT "' p.json >out 2>&1");
  return {status, contents_of(scratch.path("out"))};
}

std::pair<int, std::string> agreement_of(const perf::Profile& profile) { return agreement_of(perf::to_text(profile)); }

// A bundle whose programs only note how they were called. `heddle` fails if its arguments match `failing`.
std::pair<int, std::string> check_with(const Scratch& scratch, const std::string& failing, int agreement) {
  const std::string note = "#!/usr/bin/env bash\necho \"${0##*/} $*\" >>'" + scratch.path("calls") + "'\n";
  scratch.write("bundle/bin/heddle",
                note + "echo '(a GPU is present)'\n[[ $* != " + failing +
                    " ]] || exit 1\nwhile (($#)); do [[ $1 != --save ]] || echo '\"nsight\"' >$2; shift; done");
  scratch.write("bundle/bin/heddle-agreement", note + "exit " + std::to_string(agreement));
  for (const char* name : {"test_sparse", "test_maxflow", "ncu", "compute-sanitizer", "nvidia-smi", "ldd"})
    scratch.write(std::string("bundle/bin/") + name, note);
  scratch.write("bundle/bin/python3", note + (failing == "python3" ? "exit 1" : ""));
  scratch.write("bundle/build.txt", "h100 build of something\n");
  const int status = scratch.shell("unset HEDDLE_PEER_PYTHON; cp '" HEDDLE_GPU_CHECK
                                   "' bundle && chmod +x bundle/bin/* && bundle/check results >out 2>&1");
  return {status, contents_of(scratch.path("results/summary.txt"))};
}

}  // namespace

TEST_CASE("simt meets each aim up to its bound, on either side", "[gpu_check]") {
  for (const perf::Profile& profile : {made_up(17590, 1049, 1.29e-3), made_up(14410, 951, 0.71e-3)}) {
    const auto [status, text] = agreement_of(profile);
    CHECK(status == 0);
    CHECK_THAT(text, contains("lanes within 5 points: 1 of 1") && contains("sectors within 5%: 1 of 1") &&
                         contains("time within 30%: 1 of 1"));
  }
  const auto missed = [](const perf::Profile& profile, const std::string& aim) {
    const auto [status, text] = agreement_of(profile);
    CHECK(status == 1);
    CHECK_THAT(text, contains(aim + ": 0 of 1") && contains("MISSED"));
  };
  missed(made_up(17610, 1000, 1e-3), "5 points");
  missed(made_up(16000, 949, 1e-3), "5%");
  missed(made_up(16000, 1000, 1.31e-3), "30%");
  perf::Profile renamed = made_up(16000, 1000, 1e-3);
  renamed.runs[1].counts->kernels[0].name = "another";
  CHECK(agreement_of(renamed).first == 1);
}

TEST_CASE("what was not compared does not pass", "[gpu_check]") {
  perf::Profile profile = made_up(16000, 1000, 1e-3);
  profile.runs[0].nsight.reset();
  const auto [status, text] = agreement_of(profile);
  CHECK(status == 3);
  CHECK_THAT(text, contains("5 points: not compared") && contains("30%: 1 of 1"));
  profile.runs[0].inputs = {"rmat:11"};
  CHECK_THAT(agreement_of(profile).second, contains("30%: not compared"));
  CHECK(agreement_of(std::string("{\"schema\": 1, \"runs\": [")).first == 2);
}

TEST_CASE("the check runs every step on a card, and says which fell short", "[gpu_check]") {
  const Scratch scratch;
  CHECK(check_with(scratch, "nothing", 0).first == 0);
  CHECK_THAT(contents_of(scratch.path("calls")), contains("test_maxflow \n") && contains("--backends cuda,simt:h100") &&
                                                     contains("--counters nsight") && contains("compare maxflow") &&
                                                     contains("--variants classic,auto") &&
                                                     contains("agreement agreement-"));
  CHECK_THAT(contents_of(scratch.path("calls")),
             contains("compare gnn social:65536:50 --widths=602,128,41 --backends cuda --variants all") &&
                 contains("compare lcs dna:50000 dna:50000:60 ") && contains("compare edit dna:700 dna:700:60 ") &&
                 contains("compare cg stencil7:100 --backends cuda --variants csr-scalar,auto") &&
                 contains("bench gnn --backend cuda"));
  const auto [without_pyg, noted] = check_with(scratch, "python3", 0);
  CHECK(without_pyg == 3);
  CHECK_THAT(noted, contains("not run      PyG") && !contains("beside PyG"));
  const auto [missed, summary] = check_with(scratch, "nothing", 1);
  CHECK(missed == 1);
  CHECK_THAT(summary, contains("FAILED       simt's aims"));
  const auto [refused, partial] = check_with(scratch, "*nsight*", 3);
  CHECK(refused == 3);
  CHECK_THAT(partial, contains("not run      Nsight Compute") && !contains("FAILED"));
  CHECK(check_with(scratch, "compare\\ bfs*", 0).first == 1);
}

}  // namespace heddle::test
