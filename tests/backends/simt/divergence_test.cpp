// Branches, calls and collectives with partial masks: their results, and where lanes come together again.
#include "heddle/tests/backends/simt/rig.hpp"

namespace heddle::simt::test {
namespace {

constexpr Mask even_lanes = 0x55555555;
const std::string if_odd = "and.b32 %r1, %thread, 1; setp.eq.u32 %p0, %r1, 1;";

struct FlowLog : Observer {
  void launch_began(const LaunchEvent& launch) override { text += concatenate("launch ", launch.name, "; "); }
  void block_began(const BlockPlace& block) override { text += concatenate("block ", block.index, "; "); }
  void basic_block(const BasicBlockEvent& event) override {
    text += concatenate(event.block.size, " by ", hexadecimal(event.lanes), "; ");
  }
  void branch(const BranchEvent& event) override { text += concatenate("taken ", hexadecimal(event.taken), "; "); }
  void block_ended(const BlockPlace&) override { text += "done; "; }
  void launch_ended(const LaunchEvent&) override { text += "end"; }
  std::string text;
};

}  // namespace

TEST_CASE("a two-way split runs each side with half the lanes, and rejoins") {
  Rig rig;
  FlowLog log;
  rig.machine.observers.push_back(&log);
  const Words results = rig.run(
      if_odd + "@%p0 bra ODD; mov.u32 %out, 10; bra JOIN; ODD: mov.u32 %out, 20; JOIN: add.u32 %out, %out, 1;", 8);
  CHECK(results == Words{11, 21, 11, 21, 11, 21, 11, 21});
  CHECK(log.text == "launch kernel; block 0; 12 by 0xff; taken 0xaa; 2 by 0x55; 1 by 0xaa; 3 by 0xff; done; end");
  CHECK(rig.counts().warp_instructions == Rig::instructions_round_the_body + 7);
  CHECK(rig.counts().lane_instructions == 8 * (Rig::instructions_round_the_body + 4) + 4 * 3);
}

TEST_CASE("a triangular loop runs as long as its longest lane") {
  Rig rig;
  const Words results = rig.run("LOOP: add.u32 %out, %out, 1; setp.le.u32 %p0, %out, %thread; @%p0 bra LOOP;");
  CHECK(results == each([](uint32_t thread) { return thread + 1; }));
  CHECK(rig.counts().warp_instructions == Rig::instructions_round_the_body + 3 * 32);
  CHECK(rig.counts().lane_instructions == 32 * Rig::instructions_round_the_body + 3 * (32 * 33 / 2));
}

TEST_CASE("lanes rejoin at the post-dominator, wherever it lies in the text") {
  CHECK(Rig().run(if_odd + R"(
    @%p0 bra COLD;
    JOIN: activemask.b32 %out; bra END;
    COLD: add.u32 %r1, %r1, 1; bra JOIN;
    END:)") == Words(32, all_lanes));
}

TEST_CASE("a trap or an early return on one side does not keep the rest apart") {
  CHECK(Rig().run(if_odd + R"(
    @%p0 bra JOIN;
    setp.eq.u32 %p1, %thread, 99; @%p1 bra FAIL;
    setp.eq.u32 %p1, %thread, 0; @%p1 bra RETURN;
    JOIN: activemask.b32 %out; st.u32 [%own], %out;
    RETURN: ret;
    FAIL: trap;)") == each([](uint32_t thread) { return thread == 0 ? 0 : all_lanes - 1; }));
}

TEST_CASE("an indexed branch parts the lanes by target") {
  const std::string body = R"(
    TARGETS: .branchtargets A, B, A;
    brx.idx %r1, TARGETS;
    A: activemask.b32 %out; bra JOIN;
    B: mov.u32 %out, 1;
    JOIN: activemask.b32 %r2; add.u32 %out, %out, %r2;)";
  CHECK(Rig().run("rem.u32 %r1, %thread, 3;" + body, 4) == Words{0xd + 0xf, 1 + 0xf, 0xd + 0xf, 0xd + 0xf});
  CHECK(mentions(Rig().fault("mov.u32 %r1, 3;" + body), "beyond the list"));
}

TEST_CASE("lanes that return at different times go on together") {
  Rig rig;
  rig.declarations = R"(
    .func (.param .b32 sum) triangle(.param .b32 n) {
      .reg .b32 %n, %below; .reg .pred %done; .param .b32 in, out;
      ld.param.u32 %n, [n]; st.param.b32 [sum], 0;
      setp.eq.u32 %done, %n, 0; @%done ret;
      sub.u32 %below, %n, 1; st.param.b32 [in], %below; call (out), triangle, (in); ld.param.b32 %below, [out];
      add.u32 %n, %n, %below; st.param.b32 [sum], %n; ret;
    })";
  const auto call_with = [](const char* value) {
    return concatenate(".param .b32 in, out; st.param.b32 [in], ", value, "; call (out), triangle, (in);",
                       "ld.param.b32 %out, [out]; activemask.b32 %r1; add.u32 %out, %out, %r1;");
  };
  CHECK(rig.run(call_with("%thread")) == each([](uint32_t thread) { return thread * (thread + 1) / 2 + all_lanes; }));
  CHECK(mentions(rig.fault(call_with("-1")), "stack overflow"));
  CHECK(mentions(rig.fault("call triangle, ();"), "does not match"));
  CHECK(mentions(rig.fault("call %data, (), prototype;"), "not the address of a device function"));
}

TEST_CASE("shuffles keep within their segments") {
  const auto shuffle = [](const std::string& rest) {
    return Rig().run("shfl.sync." + rest + ", -1; @!%p0 add.u32 %out, %out, 100;");
  };
  CHECK(shuffle("down.b32 %out|%p0, %thread, 3, 0x181f") ==
        each([](uint32_t lane) { return lane % 8 < 5 ? lane + 3 : lane + 100; }));
  CHECK(shuffle("up.b32 %out|%p0, %thread, 3, 0x1800") ==
        each([](uint32_t lane) { return lane % 8 >= 3 ? lane - 3 : lane + 100; }));
  CHECK(shuffle("down.b32 %out|%p0, %thread, 16, 31") ==
        each([](uint32_t lane) { return lane < 16 ? lane + 16 : lane + 100; }));
  CHECK(shuffle("bfly.b32 %out|%p0, %thread, 5, 31") == each([](uint32_t lane) { return lane ^ 5; }));
  CHECK(shuffle("idx.b32 %out|%p0, %thread, 10, 0x181f") == each([](uint32_t lane) { return lane / 8 * 8 + 2; }));
  CHECK(Rig().run("shfl.sync.down.b32 %out, %thread, 1, 31, -1;", 3) == Words{1, 2, fresh_word});
}

TEST_CASE("votes, matches and reductions count only their members") {
  const auto in_halves = [](const std::string& code) {
    return Rig().run(if_odd + "setp.lt.u32 %p1, %thread, 16; selp.b32 %r2, 0xffff, 0xffff0000, %p1;" + code);
  };
  const auto half_of = [](uint32_t lane) { return lane < 16 ? 0xffffU : 0xffff0000U; };
  CHECK(in_halves("vote.sync.ballot.b32 %out, !%p0, %r2;") ==
        each([&](uint32_t lane) { return even_lanes & half_of(lane); }));
  CHECK(in_halves("vote.sync.all.pred %p2, %p1, %r2; selp.u32 %out, 1, 0, %p2;") ==
        each([](uint32_t lane) { return lane < 16; }));
  CHECK(in_halves("vote.sync.any.pred %p2, %p1, -1; selp.u32 %out, 1, 0, %p2;") == Words(32, 1));
  CHECK(in_halves("vote.sync.uni.pred %p2, %p1, %r2; selp.u32 %out, 1, 0, %p2;") == Words(32, 1));
  CHECK(in_halves("match.any.sync.b32 %out, %r1, %r2;") ==
        each([&](uint32_t lane) { return even_lanes << lane % 2 & half_of(lane); }));
  CHECK(in_halves("match.all.sync.b32 %out, %r2, %r2;") == each(half_of));
  CHECK(in_halves("match.all.sync.b64 %out, %own, %r2;") == Words(32, 0));
  CHECK(in_halves("redux.sync.add.u32 %out, %thread, %r2;") ==
        each([](uint32_t lane) { return lane < 16 ? 120 : 376; }));
  CHECK(in_halves("redux.sync.min.s32 %out, %r2, -1;") == Words(32, 0xffff0000));
  CHECK(in_halves("@%p1 vote.ballot.b32 %out, %p0;") == each([](uint32_t lane) { return lane < 16 ? 0xaaaa : 0; }));
}

TEST_CASE("a collective waits for members on other paths, and not for those that have exited") {
  for (const uint64_t seed : {0, 1, 2, 3}) {
    CHECK(Rig(seed).run(if_odd + R"(
      @%p0 bra ODD;
      add.u32 %r2, %thread, 100; shfl.sync.bfly.b32 %out, %r2, 1, 31, -1; bra JOIN;
      ODD: add.u32 %r3, %thread, 200; shfl.sync.bfly.b32 %r4, %r3, 1, 31, -1; mov.u32 %out, %r4;
      JOIN:)") == each([](uint32_t lane) { return (lane ^ 1) + (lane % 2 == 0 ? 200 : 100); }));
    CHECK(Rig(seed).run(if_odd + "@%p0 bra JOIN; vote.sync.ballot.b32 %out, 1, -1; JOIN:") ==
          each([](uint32_t lane) { return lane % 2 == 0 ? even_lanes : 0; }));
  }
  CHECK(mentions(Rig().fault("bar.warp.sync 0xffff;"), "lane 16 is not in its own member mask"));
}

TEST_CASE("some lanes of a path pass a collective while the rest wait for them") {
  // Lane 0 syncs alone and then with lane 1, which has come to the same instruction with the pair's mask at once.
  CHECK(Rig().run(R"(
    setp.eq.u32 %p0, %thread, 0; selp.b32 %r1, 1, 7, %p0;
    setp.eq.u32 %p1, %thread, 2; @%p1 bra LAST;
    bar.warp.sync %r1;
    @!%p0 bra END;
    LAST: bar.warp.sync 7;
    END: mov.u32 %out, 1;)",
                  3) == Words(3, 1));
}

}  // namespace heddle::simt::test
