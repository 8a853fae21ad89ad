// MiC on a CPU, for programs in assembly that are short enough to work out every figure.
#include "heddle/perf/collect/cpu_mic/disassembler.hpp"
#include "heddle/tests/perf/valgrind.hpp"

namespace heddle::test {
namespace {

using Class = perf::InstructionClass;

bool can_characterize() {
  if (!perf::can_disassemble()) WARN("skipped, for want of Zydis");
  return perf::can_disassemble() && has_valgrind();
}

perf::Run saved_run(const Scratch& scratch, const std::string& arguments, std::size_t index = 0) {
  const Outcome outcome = heddle(scratch, arguments);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  perf::Run run = perf::Json::parse(contents_of(scratch.path("p.json"))).at("runs").at(index);
  REQUIRE(run.mic);
  return run;
}

// Callgrind does not count the block in which a process exits, so the body must end with a jump to it.
perf::Mic characterized(const std::string& body, const std::string& functions = "") {
  const Scratch scratch;
  scratch.write("p.s", ".data; cells: .fill 64,8,0; .text; .globl _start; .type _start,@function; _start:\n" + body +
                           "\nmov $60,%eax; mov $0,%edi; syscall; .size _start,.-_start\n" + functions + "\n");
  REQUIRE(scratch.shell("'" HEDDLE_ASSEMBLER "' -nostdlib -static p.s -o 'my program'") == 0);
  const perf::Run run = saved_run(scratch, "profile --mic --save p.json -- './my program' argument");
  REQUIRE(run.mic->size() == 1);
  CHECK(run.mic->front().name == "my program");
  return run.mic->front();
}

using BlockShapes = std::vector<std::array<std::uint64_t, 3>>;

// Each block's instructions, chain and executions.
BlockShapes shapes_of(const perf::Mic& mic) {
  BlockShapes shapes;
  for (const perf::MicBlock& block : mic.blocks) shapes.push_back({block.instructions, block.chain, block.executions});
  return shapes;
}

}  // namespace

TEST_CASE("a chain of dependences has an ILP of 1, and independent instructions one of their number") {
  if (!can_characterize()) return;
  const perf::Mic mic = characterized(R"(
        add $1,%rax; imul %rax,%rax; lea 1(%rax),%ebx; cmp $5,%ebx; cmove %r8,%r9; mov $1,%r9b; jmp 1f
     1: add $1,%rax; add $1,%rbx; add $1,%rcx; add $1,%rdx; jmp 2f
     2: add $1,%rax; add $1,%rax; xor %eax,%eax; add $1,%rax; jmp 3f
     3:)");
  // The chain runs through a register's half, the flags and a write of one byte. Zeroing breaks one.
  CHECK(shapes_of(mic) == BlockShapes{{7, 6, 1}, {5, 1, 1}, {5, 2, 1}});
  CHECK(mic.summary.ilp == Approx(17.0 / 9));
  CHECK(mic.loops.empty());
}

TEST_CASE("each machine instruction falls in one class, and a repeated one counts once") {
  if (!can_characterize()) return;
  const perf::Mic mic = characterized(R"(
        lea cells(%rip),%rdi; addsd %xmm1,%xmm0; mulsd (%rdi),%xmm0; addps %xmm2,%xmm3; cvtsi2sd %eax,%xmm4
        movsd (%rdi),%xmm5; add (%rdi),%eax; mov cells(%rip),%rbx; addq $1,(%rdi); push %rax; pop %rax
        lock incq (%rdi); xchg %rax,(%rdi); mfence; nopl (%rax); mov $40,%ecx; rep stosb; jmp 1f
     1:)");
  const std::map<Class, std::uint64_t> mix{
      {Class::integer, 1},    {Class::f64, 2},           {Class::f32, 1},          {Class::load_global, 2},
      {Class::load_local, 1}, {Class::load_constant, 1}, {Class::store_global, 2}, {Class::store_local, 1},
      {Class::atomic, 2},     {Class::branch, 1},        {Class::other, 3},        {Class::synchronization, 1}};
  for (const auto& [kind, count] : mix) CHECK(mic.mix[kind] == count);
  CHECK(mic.summary.instructions == 18);
  CHECK(mic.loops.empty());
}

TEST_CASE("a triangular loop on a CPU has its nesting, trips, branch ratio and Pareto share") {
  if (!can_characterize()) return;
  const perf::Mic mic = characterized(R"(
        mov $10,%ecx
     1: mov %ecx,%edx
     2: add $1,%rax; dec %edx; jnz 2b
        dec %ecx; jnz 1b
        nop; nop; jmp 3f
     3:)");
  CHECK(shapes_of(mic) == BlockShapes{{1, 1, 1}, {1, 1, 10}, {3, 2, 55}, {2, 2, 10}, {3, 1, 1}});
  REQUIRE(mic.loops.size() == 2);
  CHECK(std::tuple(mic.loops[0].depth, mic.loops[0].entries, mic.loops[0].trips) == std::tuple(1, 1U, 10U));
  CHECK(std::tuple(mic.loops[1].depth, mic.loops[1].entries, mic.loops[1].trips) == std::tuple(2, 10U, 55U));
  CHECK(mic.summary.branch_ratio == Approx(66.0 / 199));
  CHECK(mic.summary.conditional_branch_ratio == Approx(65.0 / 199));
  CHECK(mic.summary.reached_pareto_share == Approx(55.0 / 199));  // one instruction of the ten
}

TEST_CASE("an odd-even split on a CPU has an edge each way, and a call does not end its block") {
  if (!can_characterize()) return;
  const perf::Mic mic = characterized(R"(
        mov $7,%ecx
     1: test $1,%ecx; jz 2f
        call odd; add $1,%rbx
     2: dec %ecx; jnz 1b
        jmp 3f
     3:)",
                                      ".type odd,@function; odd: add $1,%rax; ret; .size odd,.-odd");
  CHECK(shapes_of(mic) == BlockShapes{{1, 1, 1}, {2, 2, 7}, {2, 1, 4}, {2, 2, 7}, {1, 1, 1}, {2, 1, 4}});
  std::vector<std::array<std::uint64_t, 4>> edges;
  for (const perf::MicEdge& edge : mic.edges)
    edges.push_back({edge.from, edge.to, edge.traversals, edge.call ? 1U : 0U});
  std::sort(edges.begin(), edges.end());
  CHECK(edges == decltype(edges){
                     {0, 1, 1, 0}, {1, 2, 4, 0}, {1, 3, 3, 0}, {2, 3, 4, 0}, {2, 5, 4, 1}, {3, 1, 6, 0}, {3, 4, 1, 0}});
  CHECK(mic.functions.at(mic.blocks.back().function) == "odd");
}

TEST_CASE("a workload's kernel is characterized over all its launches, without the code that launches it") {
  if (!can_characterize() || !valgrind_runs_regular_workloads()) return;
  const Scratch scratch;
  const std::string command = "compare stencil 50 --backends openmp,serial --repeat 1 --mic --save p.json";
  REQUIRE(heddle(scratch, command, with_valgrinds_workers()).status == 0);
  const perf::Json runs = perf::Json::parse(contents_of(scratch.path("p.json"))).at("runs");
  REQUIRE(runs.size() == 2);
  for (const perf::Run run : runs) {
    REQUIRE(run.mic.value().size() == 1);
    const perf::Mic& mic = run.mic->front();
    CHECK(mic.name == "heddle::regular::stencil");
    CHECK(mic.launches == 10);
    // Three additions and a scaling for each inner cell, and at most four cells an instruction.
    CHECK(mic.mix[Class::f64] <= 10 * 48 * 48 * 4);
    CHECK(mic.mix[Class::f64] >= 10 * 48 * 48);
    for (const std::string& function : mic.functions) CHECK_THAT(function, !contains("Recorder") && !contains("GOMP"));
  }
}

TEST_CASE("MiC on a CPU says what it lacks, and keeps the figures of a program that fails") {
  const Outcome lacking = heddle(Scratch(), "profile --mic -- /bin/sh -c true", "PATH=/nowhere");
  CHECK(lacking.status == 2);
  CHECK_THAT(lacking.err, contains(perf::can_disassemble() ? "valgrind" : "Zydis"));
  if (!can_characterize()) return;
  const Scratch scratch;
  CHECK(heddle(scratch, "profile --mic --save p.json -- /bin/sh -c '(exit 0); exit 3'").status == 1);
  const perf::Run run = perf::Json::parse(contents_of(scratch.path("p.json"))).at("runs").at(0);
  CHECK_THAT(run.failed.value(), contains("status 3"));
  CHECK(run.mic.value().at(0).launches == 2);
}

}  // namespace heddle::test
