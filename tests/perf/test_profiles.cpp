// Stored profiles, the figures drawn from them, and the timer's bookkeeping.
#include "heddle/core/error.hpp"
#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"
#include "heddle/tests/perf/command.hpp"

namespace heddle::test {
namespace {

// A profile in schema 1, with made-up round figures. It must open, whole, in every later release.
perf::Json stored() { return perf::Json::parse(contents_of(HEDDLE_TEST_DATA "/profile-schema-1.json")); }

}  // namespace

TEST_CASE("a profile of schema 1 opens whole") {
  using Unordered = nlohmann::json;
  CHECK(Unordered::parse(perf::to_text(stored().get<perf::Profile>())) == Unordered::parse(stored().dump()));
}

TEST_CASE("a profile from a newer release is refused") {
  perf::Json newer = stored();
  newer["schema"] = perf::profile_schema + 1;
  CHECK_THAT(message_of<InputError>([&] { newer.get<perf::Profile>(); }), contains("newer Heddle"));
}

TEST_CASE("a number that its field cannot hold is refused, not wrapped round") {
  const auto with = [](const char* place, const char* number) {
    perf::Json json = stored();
    json[perf::Json::json_pointer(place)] = perf::Json::parse(number);
    return json.get<perf::Profile>();
  };
  for (const char* number : {"1e308", "4294967297", "-2147483649", "1.5"}) {
    CHECK_THAT(message_of<InputError>([&] { with("/runs/0/platform/threads", number); }),
               contains("\"threads\" cannot be"));
    CHECK_THAT(message_of<InputError>([&] { with("/schema", number); }), contains("\"schema\" cannot be"));
  }
  CHECK_THAT(message_of<InputError>([&] { with("/runs/0/seed", "-1"); }), contains("\"seed\" cannot be -1"));
  CHECK_THAT(message_of<InputError>([&] { with("/runs/0/mic", R"([{"loops": [{"blocks": [-1]}]}])"); }),
             contains("\"blocks\" cannot be -1"));
  CHECK(with("/runs/0/platform/threads", "8.0").runs.at(0).platform.threads == 8);
  CHECK(with("/runs/0/seed", "18446744073709551615").runs.at(0).seed == UINT64_MAX);
  CHECK(std::get<double>(with("/runs/0/result", R"({"a": 9223372036854775808})").runs.at(0).result.at(0).second) ==
        0x1p63);
}

TEST_CASE("a rank's figures are shown as they are stored, however odd") {
  auto profile = stored().get<perf::Profile>();
  perf::RankFigures rank;
  rank.rows = -7;
  rank.messages = INT64_MAX;
  rank.warp_instructions = UINT64_MAX;
  profile.runs.at(0).ranks.emplace().each = {rank, rank};
  CHECK_THAT(perf::ranks_report(profile), contains(" -7 ") && contains("18,446,744,073,709,551,614"));
}

TEST_CASE("the report's figures follow from the profile") {
  const std::string report = perf::run_report(stored().get<perf::Profile>());
  CHECK_THAT(report,
             contains("serial   csr-scalar  500 ms  -50/+100%  125 ms     4.00  10.0      50%     1.00x       yes\n"));
  CHECK_THAT(report,
             contains("serial   merge       250 ms  -50/+100%  125 ms     8.00  20.0     100%         -        NO\n"));
  CHECK_THAT(report, contains("[serial] merge is WRONG: y[0] is 1, not 2"));
  CHECK_THAT(report, contains("[serial] ell declined: too much padding"));
  CHECK_THAT(report, contains("[cuda] failed: no device"));
  CHECK_THAT(report, contains("spmv::sliced         1        1,000    75%      800       8.0       yes\n"));
  CHECK_THAT(report, contains("warning: a K40 has no f64 atomic add"));
}

TEST_CASE("a table that is too wide keeps its rows' names apart") {
  perf::Table table({"run", "kernel", std::string(60, 'f')}, 2);
  table.add({"cluster: serial csr-scalar", "spmv::csr_scalar::rows", "1"});
  table.add({"cluster: openmp csr-scalar", "spmv::csr_scalar::rows", "2"});
  CHECK_THAT(table.text(), contains("cluster: s..csr-scalar") && contains("cluster: o..csr-scalar"));
  CHECK(widest_line(table.text()) == 100);
}

TEST_CASE("emulated runs are headed by the file that they came from") {
  auto profile = stored().get<perf::Profile>();
  CHECK_THAT(perf::run_report(profile), contains("\nsimt:k40: emulated"));
  for (perf::Run& run : profile.runs) run.source = "laptop";
  CHECK_THAT(perf::run_report(profile), contains("\nlaptop: simt:k40: emulated"));
}

TEST_CASE("a benchmark's summary is the geometric mean over peers that were right") {
  const auto timed = [](double first_peer, double second_peer, bool second_right) {
    perf::BenchCase each;
    each.verified = each.standard = true;
    each.seconds.median = 1;
    each.peers = {{"one", "", "", {first_peer}, 0, true}, {"two", "", "", {second_peer}, 0, second_right}};
    return each;
  };
  const std::string report = perf::bench_report({timed(2, 0.5, true), timed(8, 0.1, false)});
  CHECK_THAT(report,
             contains("4.00x one, 0.50x two, 2.00x the fastest peer") && contains("0.50x.") && contains("WRONG"));
}

TEST_CASE("the solver's benchmark gives its share of the bandwidth, and how far the iterations differ") {
  perf::BenchCase each;
  each.workload = "cg";
  each.verified = true;
  each.seconds.median = 2;
  each.bytes = 9e9;
  each.platform.bandwidth = 10e9;
  each.quality = 78;
  each.peers = {
      {"one", "", "", {3}, 0, true, 80}, {"two", "", "", {4}, 0, true, 77}, {"bad", "", "", {1}, 0, false, 9}};
  CHECK_THAT(perf::bench_report({each}), contains("of peak\n") && contains(" 45%\n") && contains("at most 2.5%"));
}

TEST_CASE("the GNN benchmark also sums up its graphs with dense features alone") {
  const auto timed = [](const std::string& features, double peer) {
    perf::BenchCase each;
    each.workload = "gnn";
    each.problem = "9 vertices, 9 directed edges; " + features + "; gcn 602,128,41";
    each.verified = each.standard = true;
    each.seconds.median = 1;
    each.peers = {{"pyg", "", "", {peer}, 0, true}};
    return each;
  };
  CHECK_THAT(
      perf::bench_report({timed("602 features, 1.2% stored", 32), timed("602 features", 2), timed("602 features", 8)}),
      contains("Standard inputs (3), in geometric mean: 8.00x pyg") &&
          contains("Those with dense features (2), in geometric mean: 4.00x pyg"));
}

TEST_CASE("one repeat is one run, and several are taken in turn after a warm-up") {
  std::string calls;
  const auto kernel = [&](char name) { return [&calls, name](int) { calls += name; }; };
  CHECK(perf::time_in_turn({kernel('a')}, 1)[0].samples == 1);
  CHECK(calls == "a");
  calls.clear();
  CHECK(perf::time_in_turn({kernel('a'), kernel('b')}, 3)[1].samples == 3);
  REQUIRE(calls.size() > 12);
  CHECK(calls.substr(calls.size() - 12) == "aabbaabbaabb");
  const perf::Spread spread = perf::spread_of({9, 1, 4, 2});
  CHECK(std::vector<double>{spread.min, spread.median, spread.max} == std::vector<double>{1, 3, 9});
}

}  // namespace heddle::test
