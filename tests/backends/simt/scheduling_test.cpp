// Barriers, spin locks and the order of blocks, in order and under seeds.
#include <algorithm>
#include <set>

#include "heddle/tests/backends/simt/rig.hpp"

namespace heddle::simt::test {
namespace {

constexpr uint64_t seeds[] = {0, 1, 2, 3, 4, 5, 6, 7};

// Each thread reads the shared word of the thread 32 places on.
std::string pass_along(const std::string& barrier) {
  return R"(
    .shared .u32 slots[96]; mov.u32 %r1, slots;
    mad.lo.u32 %r2, %thread, 4, %r1; st.shared.u32 [%r2], %thread;)" +
         barrier + R"(
    add.u32 %r3, %thread, 64; rem.u32 %r3, %r3, 96; mad.lo.u32 %r3, %r3, 4, %r1; ld.shared.u32 %out, [%r3];)";
}

struct AdmissionLog : Observer {
  void block_began(const BlockPlace& block) override {
    began.push_back(block.index);
    most_resident = std::max(most_resident, began.size() - ended.size());
  }
  void block_ended(const BlockPlace& block) override { ended.push_back(block.index); }
  Words began, ended;
  std::size_t most_resident = 0;
};

}  // namespace

TEST_CASE("a barrier orders a block's warps, and leaving it out shows") {
  const Words expected = each([](uint32_t thread) { return (thread + 64) % 96; }, 96);
  for (const uint64_t seed : seeds) {
    CHECK(Rig(seed).run(pass_along("bar.sync 0;"), 96) == expected);
    CHECK(Rig(seed).run(pass_along("barrier.sync 3, 96;"), 96) == expected);
  }
  CHECK(Rig().run(pass_along(""), 96) != expected);
}

TEST_CASE("barriers count and vote, without the threads that have exited") {
  const std::string start = "setp.ge.u32 %p0, %thread, 40; @%p0 exit; setp.lt.u32 %p1, %thread, 35;";
  const auto first_forty = [](uint32_t value) {
    return each([=](uint32_t thread) { return thread < 40 ? value : 0; }, 100);
  };
  for (const uint64_t seed : seeds) {
    CHECK(Rig(seed).run(start + "bar.red.popc.u32 %out, 0, %p1;", 100) == first_forty(35));
    CHECK(Rig(seed).run(start + "bar.red.and.pred %p2, 0, %p1; selp.u32 %out, 1, 2, %p2;", 100) == first_forty(2));
    CHECK(Rig(seed).run(start + "bar.red.and.pred %p2, 0, !%p0; selp.u32 %out, 1, 2, %p2;", 100) == first_forty(1));
    CHECK(Rig(seed).run(start + "bar.red.or.pred %p2, 0, !%p1; selp.u32 %out, 1, 2, %p2;", 100) == first_forty(1));
  }
}

TEST_CASE("a producer arrives at a barrier without waiting") {
  for (const uint64_t seed : seeds) {
    CHECK(Rig(seed).run(R"(
      .shared .u32 parcel;
      setp.lt.u32 %p0, %thread, 32; @%p0 bra CONSUME;
      st.shared.u32 [parcel], 9; bar.arrive 1, 64; exit;
      CONSUME: bar.sync 1, 64; ld.shared.u32 %out, [parcel];)",
                        64) == each([](uint32_t thread) { return thread < 32 ? 9 : 0; }, 64));
  }
}

TEST_CASE("barriers that cannot complete are faults, and mismatched ones draw a warning") {
  CHECK(mentions(Rig().fault("bar.sync 0, 64;"), "needs 2 warps, and only 1"));
  CHECK(mentions(Rig().fault("bar.sync 16;"), "no barrier 16"));
  const std::string two_ways = "setp.lt.u32 %p0, %thread, 16; @%p0 bra OTHER; bar.sync 0; bra END; OTHER: bar.sync ";
  CHECK(mentions(Rig().fault(two_ways + "1; END:"), "different barriers"));
  Rig rig;
  rig.run(two_ways + "0; END:");
  CHECK(mentions(rig.warnings.at(0), "different __syncthreads() calls"));
}

TEST_CASE("a spin lock makes progress within a warp and between blocks") {
  // The second loop also works as it waits, so that it is not seen to spin.
  for (const std::string work : {"", "st.u32 [%own], 0;"}) {
    for (const uint64_t seed : {0, 1}) {
      const unsigned threads = work.empty() ? 96 : 3;
      Rig rig(seed);
      rig.run("LOCK:" + work + R"(
        atom.cas.b32 %r1, [%data+8000], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra LOCK;
        ld.volatile.u32 %r2, [%data+8004]; add.u32 %r2, %r2, 1; st.volatile.u32 [%data+8004], %r2;
        membar.gl; atom.exch.b32 %r1, [%data+8000], 0;)",
              threads, 2);
      CHECK(rig.words[2001] == 2 * threads);
    }
  }
}

TEST_CASE("blocks are admitted in order, one at a time unless there is a seed") {
  const Words in_order = each([](uint32_t block) { return block; }, 100);
  for (const uint64_t seed : {0, 1}) {
    Rig rig(seed);
    AdmissionLog log;
    rig.machine.observers.push_back(&log);
    rig.run("", 32, 100);
    CHECK(log.began == in_order);
    CHECK((log.ended == in_order) == (seed == 0));
    CHECK((log.most_resident == 1) == (seed == 0));
  }
}

TEST_CASE("a block may wait for an earlier one, or for a later one that the device can hold") {
  const auto chain = [](const char* first, const char* neighbour) {
    return concatenate("setp.eq.u32 %p0, %block, ", first, "; @%p0 bra GO;", "WAIT: ld.acquire.gpu.u32 %out, [%own+",
                       neighbour, "]; setp.eq.u32 %p1, %out, 0; @%p1 bra WAIT; GO: add.u32 %out, %out, 1;");
  };
  for (const uint64_t seed : {0, 1}) {
    CHECK(Rig(seed, "k40").run(chain("0", "-4"), 1, 500) == each([](uint32_t block) { return block + 1; }, 500));
    CHECK(Rig(seed, "k40").run(chain("239", "4"), 1, 240) == each([](uint32_t block) { return 240 - block; }, 240));
  }
  CHECK(mentions(Rig(0, "k40").fault(chain("240", "4"), 1, 241), "holds 240 of the 241 blocks"));
}

TEST_CASE("a wait with a time-out is not taken for an endless one") {
  CHECK(Rig().run("WAIT: ld.volatile.u32 %r1, [%data+8000]; add.u32 %out, %out, 1; setp.lt.u32 %p0, %out, 100000; @%p0 "
                  "bra WAIT;") == Words(32, 100000));
}

TEST_CASE("a long search that checks a flag is not taken for an endless wait") {
  Rig rig;
  CHECK(rig.run(R"(
    SEARCH: ld.volatile.u32 %r1, [%data+8000]; setp.ne.u32 %p0, %r1, 0; @%p0 exit;
    add.u32 %out, %out, 1; setp.lt.u32 %p0, %out, 70000; @%p0 bra SEARCH;)",
                1, 64) == Words(64, 70000));
  REQUIRE(rig.warnings.size() == 1);
  CHECK(mentions(rig.warnings[0], "may be endless"));
}

TEST_CASE("an endless wait is stopped under a seed, and when it counts its tries") {
  const std::string poll = "ld.volatile.u32 %r1, [%data+8000]; setp.eq.u32 %p0, %r1, 0; @%p0 bra WAIT;";
  Rig shuffled(1);
  CHECK(mentions(shuffled.fault("WAIT:" + poll, 1, 16), "cannot complete"));
  CHECK(shuffled.warnings.empty());
  CHECK(mentions(Rig().fault("WAIT: add.u32 %out, %out, 1;" + poll, 1), "cannot complete"));
}

TEST_CASE("one seed gives one order, and different seeds give different ones") {
  const std::string ticket = "atom.add.u32 %out, [%data+8000], 1;";
  std::set<Words> orders;
  for (const uint64_t seed : seeds) {
    const Words order = Rig(seed).run(ticket, 64, 4);
    CHECK(Rig(seed).run(ticket, 64, 4) == order);
    orders.insert(order);
  }
  CHECK(orders.size() == std::size(seeds));
}

TEST_CASE("special registers say where a thread is") {
  CHECK(Rig().run("mov.u32 %out, %lanemask_lt;", 40) ==
        each([](uint32_t thread) { return (1U << thread % 32) - 1; }, 40));
  CHECK(Rig().run("mov.u32 %out, %warpid;", 40) == each([](uint32_t thread) { return thread / 32; }, 40));
  CHECK(Rig(0, "k40").run("mov.u32 %out, %smid;", 1, 20) == each([](uint32_t block) { return block % 15; }, 20));
  CHECK(Rig().run("mov.u32 %r1, %clock; mov.u32 %r2, %clock; sub.u32 %out, %r2, %r1;") == Words(32, 1));
}

}  // namespace heddle::simt::test
