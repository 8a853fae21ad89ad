// MiC's observer on PTX that the test wrote, where every figure can be worked out to the instruction. Rig's body has 9
// instructions before it, whose longest chain is mov, mad, mul, add; and a store and a return after it.
#include "heddle/perf/collect/simt/collector.hpp"
#include "heddle/tests/backends/simt/rig.hpp"

namespace heddle::simt::test {
namespace {

using perf::InstructionClass;
using Numbers = std::vector<uint64_t>;
using Table = std::vector<Numbers>;

const std::string test_parity = "and.b32 %r1, %thread, 1; setp.eq.u32 %p0, %r1, 1;";

perf::Mic characterized(const std::string& body, unsigned threads = 32, unsigned blocks = 1,
                        const std::string& declarations = "", uint64_t seed = 0) {
  Rig rig(seed);
  const std::unique_ptr<Collector> observer = make_mic_observer();
  rig.machine.observers.push_back(observer.get());
  rig.declarations = declarations;
  rig.run(body, threads, blocks);
  perf::Counts counts;
  observer->report(counts);
  perf::Mic mic = counts.mic.value().at(0);
  CHECK(mic.summary.instructions == rig.counts().lane_instructions);
  CHECK(mic.warp_instructions == rig.counts().warp_instructions);
  return mic;
}

template <class Item, class Row>
Table rows_of(const std::vector<Item>& items, Row row) {
  Table table;
  for (const Item& item : items) table.push_back(row(item));
  return table;
}

Table edges_of(const perf::Mic& mic) {
  return rows_of(mic.edges, [](const auto& edge) {
    return Numbers{edge.from, edge.to, edge.threads, edge.traversals};
  });
}

Table branches_of(const perf::Mic& mic) {
  return rows_of(mic.branches, [](const auto& each) {
    return Numbers{each.block, each.visits, each.splits, each.wasted};
  });
}

Table bins_of(const perf::MicLoop& loop) {
  return rows_of(loop.histogram, [](const auto& bin) { return Numbers{bin.least, bin.most, bin.entries}; });
}

// Three instructions a trip, as many times as the register says, and at least once.
std::string loop_up_to(const std::string& limit) {
  return "LOOP: add.u32 %out, %out, 1; setp.lt.u32 %p0, %out, " + limit + "; @%p0 bra LOOP;";
}

}  // namespace

TEST_CASE("straight-line code is one block that all threads run alike", "[mic]") {
  const perf::Mic mic = characterized(".reg .f32 %f; .reg .f64 %d; add.f32 %f, 1.0, 2.0; add.f64 %d, 1.0, 2.0;", 40, 2);
  CHECK(mic.threads == 80);
  CHECK(mic.summary.static_blocks == 1);
  CHECK(mic.summary.instructions_per_thread == 13);
  REQUIRE(mic.groups.size() == 1);
  CHECK(mic.groups[0].threads == 80);
  // By class: mad, mul and add; the two sums; two parameters; the store; the return; four moves.
  CHECK(Numbers(mic.groups[0].instruction_vector.counts.begin(), mic.groups[0].instruction_vector.counts.end()) ==
        Numbers{3, 1, 1, 0, 0, 0, 0, 2, 1, 0, 0, 0, 0, 1, 0, 4});
  CHECK(mic.mix[InstructionClass::integer] == 240);
  CHECK(mic.summary.branch_ratio == Approx(1.0 / 13));
  CHECK(mic.summary.ilp == Approx(13.0 / 5));
  CHECK(mic.summary.pareto_share == Approx(0.1));
  CHECK(mic.summary.similarity == 1.0);
  CHECK(mic.wasted == 0);  // the 24 lanes that have no thread are not idle threads
  CHECK(mic.loops.empty());
}

TEST_CASE("a chain of dependences lowers ILP, and independent operations raise it", "[mic]") {
  std::string chain, independent;
  for (int step = 1; step <= 12; ++step) {
    chain += "add.u32 %out, %out, 1;";
    independent += concatenate("add.u32 %r", step, ", %thread, 1;");
  }
  CHECK(characterized(chain).summary.ilp == Approx(23.0 / 14));  // the move, 12 additions and the store
  CHECK(characterized(independent).summary.ilp == Approx(23.0 / 5));
  CHECK(characterized(chain + "bar.sync 0;" + independent).summary.ilp == Approx(36.0 / 14));
}

TEST_CASE("an odd-even split gives two groups, and wastes each side's instructions for the other", "[mic]") {
  const perf::Mic mic = characterized(
      test_parity + "@%p0 bra ODD; mov.u32 %out, 1; add.u32 %out, %out, 1; bra JOIN; ODD: mov.u32 %out, 2; JOIN:", 64);
  CHECK(rows_of(mic.groups, [](const auto& group) { return group.block_vector; }) == Table{{1, 1, 0, 1}, {1, 0, 1, 1}});
  CHECK(rows_of(mic.groups, [](const auto& group) {
          return Numbers{group.thread, group.threads};
        }) == Table{{0, 32}, {1, 32}});
  CHECK(perf::similarity_matrix(mic.groups)[0][1] == Approx(1 - 2.0 / 6));
  CHECK(*mic.summary.similarity == Approx((31 + 32 * 2.0 / 3) / 63));
  CHECK(edges_of(mic) == Table{{0, 1, 32, 32}, {0, 2, 32, 32}, {1, 3, 32, 32}, {2, 3, 32, 32}});
  CHECK(branches_of(mic) == Table{{0, 2, 2, 32 * 3 + 32 * 1}});
  CHECK(Numbers{mic.least_instructions, mic.most_instructions} == Numbers{15, 17});
}

TEST_CASE("an inner branch answers for its own sides, and the outer for the lanes that wait beyond it", "[mic]") {
  const perf::Mic mic = characterized(R"(
    setp.lt.u32 %p1, %thread, 8; @%p1 bra OTHER;)" +
                                      test_parity + R"(@%p0 bra MEET;
    mov.u32 %out, 1; mov.u32 %out, 2;
    MEET: bra JOIN;
    OTHER: mov.u32 %out, 3;
    JOIN:)");
  // 8 lanes wait for 6 instructions and 24 for one; within the 24, 12 wait for 2.
  CHECK(branches_of(mic) == Table{{0, 1, 1, 8 * 6 + 24}, {1, 1, 1, 12 * 2}});
  CHECK(mic.wasted == 96);
}

TEST_CASE("a triangular loop has a trip count and a group for each thread", "[mic]") {
  const perf::Mic mic = characterized("add.u32 %r2, %thread, 1;" + loop_up_to("%r2"));
  REQUIRE(mic.loops.size() == 1);
  CHECK(mic.loops[0].pattern == "divergent");
  CHECK(Numbers{mic.loops[0].entries, mic.loops[0].trips} == Numbers{32, 528});
  Table bins;
  for (uint64_t trips = 1; trips <= 32; ++trips) bins.push_back({trips, trips, 1});
  CHECK(bins_of(mic.loops[0]) == bins);
  CHECK(edges_of(mic) == Table{{0, 1, 32, 32}, {1, 1, 31, 496}, {1, 2, 32, 32}});
  CHECK(branches_of(mic) == Table{{1, 32, 31, 3 * 496}});
  REQUIRE(mic.groups.size() == 32);
  CHECK(perf::similarity(mic.groups[3], mic.groups[19]) == Approx(1 - 16.0 / (6 + 22)));
  CHECK(mic.median_instructions == 12 + 3 * 16);
  // A tenth of 15 instructions is half of the loop.
  CHECK(mic.summary.pareto_share == Approx(1.5 * 528 / (12 * 32 + 3 * 528)));
}

TEST_CASE("a loop's pattern says among which threads its trips are equal", "[mic]") {
  CHECK(characterized(loop_up_to("5"), 64, 2).loops.at(0).pattern == "uniform");
  CHECK(characterized("shr.u32 %r2, %thread, 4;  add.u32 %r2, %r2, 1;" + loop_up_to("%r2"), 64).loops.at(0).pattern ==
        "divergent");
  CHECK(characterized("shr.u32 %r2, %thread, 5; add.u32 %r2, %r2, 1;" + loop_up_to("%r2"), 64).loops.at(0).pattern ==
        "warp-uniform");
}

TEST_CASE("an inner loop that grows with the outer one is still equal for all threads", "[mic]") {
  const perf::Mic mic = characterized("mov.u32 %r2, 0; OUTER: add.u32 %r2, %r2, 1; mov.u32 %out, 0;" +
                                          loop_up_to("%r2") + "setp.lt.u32 %p1, %r2, 3; @%p1 bra OUTER;",
                                      64);
  REQUIRE(mic.loops.size() == 2);
  CHECK(mic.summary.loop_depth == 2);
  CHECK(mic.loops[1].parent == 0U);
  CHECK(bins_of(mic.loops[0]) == Table{{3, 3, 64}});
  CHECK(bins_of(mic.loops[1]) == Table{{1, 1, 64}, {2, 2, 64}, {3, 3, 64}});
  CHECK(mic.loops[1].pattern == "uniform");
  CHECK(Numbers{mic.loops[0].instructions, mic.loops[1].instructions} == Numbers{64 * (12 + 18), 64 * 18});
  CHECK(mic.groups.at(0).block_vector == Numbers{1, 3, 6, 3, 1});
}

TEST_CASE("lanes that make their trips at different times are counted and compared one by one", "[mic]") {
  // Odd and even lanes go back to the header by ways of their own, and do not meet until all have made three trips.
  const perf::Mic apart = characterized(test_parity + R"(
    LOOP: add.u32 %out, %out, 1; setp.lt.u32 %p1, %out, 3; @%p0 bra ODD;
    @%p1 bra LOOP; bra END;
    ODD: @%p1 bra LOOP; END: add.u32 %out, %out, 1;)");
  CHECK(bins_of(apart.loops.at(0)) == Table{{3, 3, 32}});
  CHECK(apart.loops[0].pattern == "uniform");

  // The inner loop has 1 and then 2 trips in even lanes, and 2 and then 1 in odd ones: equal sums, in another order.
  const perf::Mic crossed =
      characterized(test_parity + R"(mov.u32 %r3, 0;
    OUTER: xor.b32 %r2, %r1, %r3; add.u32 %r2, %r2, 1; mov.u32 %out, 0;)" +
                    loop_up_to("%r2") + "add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 2; @%p1 bra OUTER;");
  CHECK(bins_of(crossed.loops.at(1)) == Table{{1, 1, 32}, {2, 2, 32}});
  CHECK(crossed.loops[1].pattern == "divergent");
  CHECK(rows_of(crossed.groups, [](const auto& group) { return group.block_vector; }) == Table{{1, 2, 3, 2, 1}});
  CHECK(branches_of(crossed).at(0) == Numbers{2, 4, 2, 2 * 16 * 3});
}

TEST_CASE("lanes that a loop sheds wait for it, whatever they do after it", "[mic]") {
  // Lane i leaves after i + 1 trips by an exit of its own, where it runs 3 instructions alone while the others wait.
  const perf::Mic mic = characterized(R"(
    LOOP: setp.lt.u32 %p0, %out, %thread; @%p0 bra ON; mov.u32 %r1, 1; mov.u32 %r1, 2; bra END;
    ON: add.u32 %out, %out, 1; setp.lt.u32 %p1, %out, 9; @%p1 bra LOOP; END: add.u32 %out, %out, 1;)",
                                      4);
  CHECK(branches_of(mic).at(0) == Numbers{1, 4, 3, 4 * 3 * 3 + 5 * (1 + 2 + 3)});
  CHECK(mic.wasted == mic.branches[0].wasted);
}

TEST_CASE("a loop with two ways in is found, and each entry counted", "[mic]") {
  const perf::Mic mic = characterized(test_parity + R"(@%p0 bra MIDDLE;
    TOP: add.u32 %out, %out, 1;
    MIDDLE: setp.lt.u32 %p1, %out, 2; @%p1 bra TOP;)");
  REQUIRE(mic.loops.size() == 1);
  CHECK(mic.loops[0].entries == 32);
  CHECK(bins_of(mic.loops[0]) == Table{{2, 2, 32}});
}

TEST_CASE("guarded exits and branch tables are branches too", "[mic]") {
  const perf::Mic exits =
      characterized("LOOP: setp.ge.u32 %p0, %out, %thread; @%p0 exit; add.u32 %out, %out, 1; bra LOOP;", 4);
  CHECK(bins_of(exits.loops.at(0)) == Table{{1, 1, 1}, {2, 2, 1}, {3, 3, 1}, {4, 4, 1}});
  CHECK(branches_of(exits) == Table{{1, 4, 3, 4 * (1 + 2 + 3)}});

  const perf::Mic table = characterized(R"(
    min.u32 %r1, %thread, 2; WAYS: .branchtargets A, B, C; brx.idx %r1, WAYS;
    A: bra JOIN; B: bra JOIN; C: mov.u32 %out, 1; JOIN:)");
  CHECK(edges_of(table) ==
        Table{{0, 1, 1, 1}, {0, 2, 1, 1}, {0, 3, 30, 30}, {1, 4, 1, 1}, {2, 4, 1, 1}, {3, 4, 30, 30}});
  CHECK(branches_of(table) == Table{{0, 1, 1, 31 + 31 + 2}});
}

TEST_CASE("a recursive call from within a loop has trips of its own", "[mic]") {
  const std::string function = R"(.func walk(.param .b32 depth) {
    .reg .b32 %n, %i, %m; .reg .pred %q; ld.param.b32 %n, [depth]; mov.u32 %i, 0; sub.u32 %m, %n, 1;
    AGAIN: setp.eq.u32 %q, %m, 0; @%q bra NEXT;
    { .param .b32 inner; st.param.b32 [inner], %m; call walk, (inner); }
    NEXT: add.u32 %i, %i, 1; setp.lt.u32 %q, %i, %n; @%q bra AGAIN; ret; })";
  const perf::Mic mic =
      characterized("{ .param .b32 first; st.param.b32 [first], 3; call walk, (first); }", 1, 1, function);
  CHECK(mic.functions.size() == 2);
  CHECK(bins_of(mic.loops.at(0)) == Table{{1, 1, 6}, {2, 2, 3}, {3, 3, 1}});
  uint64_t calls = 0;
  for (const perf::MicEdge& edge : mic.edges) calls += edge.call ? edge.traversals : 0;
  CHECK(calls == 10);
}

TEST_CASE("a generic access counts for the space that each lane reaches", "[mic]") {
  const perf::Mic mic = characterized(test_parity + R"(
    .shared .u32 word; cvta.shared.u64 %rd1, word; selp.b64 %rd1, %rd1, %own, %p0; st.u32 [%rd1], 1;
    @%p0 bra DONE; mul.wide.u32 %rd2, %thread, 64; add.u64 %rd2, %rd2, %data; ld.global.u32 %out, [%rd2]; DONE:)");
  CHECK(Numbers{mic.mix[InstructionClass::store_shared], mic.mix[InstructionClass::store_global]} == Numbers{16, 48});
  CHECK(mic.groups.at(0).instruction_vector[InstructionClass::store_global] == 2);
  CHECK(mic.groups.at(1).instruction_vector[InstructionClass::store_shared] == 1);
  // 16 words would fill two sectors.
  CHECK(mentions(mic.accesses.at(0).instruction, "ld.global.u32 %out, [%rd2]"));
  CHECK(Numbers{mic.accesses[0].sectors, mic.accesses[0].wasted} == Numbers{16, 14});
}

TEST_CASE("many distinct threads are sampled, whatever the order of warps, and the rest stays exact", "[mic]") {
  const std::string body = "add.u32 %r2, %thread, 1;" + loop_up_to("%r2");
  const auto members = [](const perf::ThreadGroup& group) { return Numbers{group.thread, group.threads}; };
  const perf::Mic mic = characterized(body, 255, 4), shuffled = characterized(body, 255, 4, "", 7);
  CHECK(mic.sampled_threads == perf::most_thread_groups);
  uint64_t sampled = 0;
  for (const perf::ThreadGroup& group : mic.groups) {
    CHECK(group.block_vector == Numbers{1, group.thread % 255 + 1, 1});
    sampled += group.threads;
  }
  CHECK(sampled == mic.sampled_threads);
  CHECK(mic.groups.back().thread > 3 * 255);
  CHECK(rows_of(mic.groups, members) == rows_of(shuffled.groups, members));
  CHECK(branches_of(mic) == branches_of(shuffled));
  CHECK(mic.most_instructions == 12 + 3 * 255);
  Table bins;
  for (uint64_t least = 1; least < 256; least *= 2) bins.push_back({least, 2 * least - 1, 4 * least});
  CHECK(bins_of(mic.loops.at(0)) == bins);
  CHECK(characterized(body, 128, 4).sampled_threads == 0);
}

}  // namespace heddle::simt::test
