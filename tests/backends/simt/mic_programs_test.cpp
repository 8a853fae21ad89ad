// MiC on the CUDA program mic.cu. What is asserted follows from its source, whichever nvcc compiled it.
#include "heddle/perf/protocol.hpp"
#include "heddle/tests/backends/simt/traced.hpp"

namespace heddle::test {
namespace {

using perf::InstructionClass;

std::vector<perf::Mic> mic_of(const Outcome& outcome) {
  return perf::parse_counts(outcome.counts.at(0).dump()).mic.value();
}

const perf::Mic& reasoned(const std::string& name) {
  static const std::vector<perf::Mic> kernels = mic_of(passing("mic", "reasoned", {{"MIC", "1"}}));
  return *std::find_if(kernels.begin(), kernels.end(), [&](const perf::Mic& kernel) { return kernel.name == name; });
}

std::uint64_t size_of_loop(const perf::Mic& mic, const perf::MicLoop& loop) {
  std::uint64_t instructions = 0;
  for (const std::uint32_t block : loop.blocks) instructions += mic.blocks[block].instructions;
  return instructions;
}

}  // namespace

TEST_CASE("a CUDA kernel without a branch has one block and one group", "[mic]") {
  const perf::Mic& mic = reasoned("straight");
  REQUIRE(mic.groups.size() == 1);
  CHECK(mic.groups[0].block_vector == std::vector<std::uint64_t>{1});
  for (const auto kind :
       {InstructionClass::f32, InstructionClass::load_global, InstructionClass::store_global, InstructionClass::branch})
    CHECK(mic.mix[kind] == 64);
  CHECK(mic.summary.pareto_share == Approx(0.1));
  CHECK(mic.branches.empty());
  CHECK(mic.accesses.empty());
}

TEST_CASE("a CUDA kernel's odd and even threads form two groups, parted by the line that tests them", "[mic]") {
  const perf::Mic& mic = reasoned("odd_even");
  REQUIRE(mic.groups.size() == 2);
  const perf::ThreadGroup &even = mic.groups[0], &odd = mic.groups[1];
  CHECK((even.threads == 32 && odd.threads == 32));
  CHECK(
      (even.instruction_vector[InstructionClass::f32] == 2 && even.instruction_vector[InstructionClass::atomic] == 0));
  CHECK((odd.instruction_vector[InstructionClass::f32] == 0 && odd.instruction_vector[InstructionClass::atomic] == 1));
  const perf::MicBranch& branch = mic.branches.at(0);
  CHECK((branch.visits == 2 && branch.splits == 2));
  CHECK(branch.wasted == 32 * mic.warp_instructions - mic.summary.instructions);
  CHECK(branch.source.value().text == "if (threadIdx.x % 2 == 0) {");
  for (const perf::MicEdge& edge : mic.edges) CHECK((edge.threads == 32 && edge.traversals == 32));
}

TEST_CASE("a CUDA kernel's triangular loop wastes a triangle of its body", "[mic]") {
  const perf::Mic& mic = reasoned("triangular");
  REQUIRE(mic.loops.size() == 1);
  const perf::MicLoop& loop = mic.loops[0];
  CHECK(loop.pattern == "divergent");
  CHECK(mentions(loop.source.value().text, "for (unsigned trip"));
  REQUIRE(loop.histogram.size() == 32);
  for (std::uint64_t bin = 0; bin < 32; ++bin)
    CHECK((loop.histogram[bin].least == bin + 1 && loop.histogram[bin].entries == 2));
  CHECK(mic.branches.at(0).wasted == size_of_loop(mic, loop) * 2 * 496);
  REQUIRE(mic.groups.size() == 32);
  const auto outside = static_cast<double>(mic.summary.reached_blocks - 1);
  CHECK(perf::similarity(mic.groups[0], mic.groups[31]) == Approx(1 - 31 / (33 + 2 * outside)));
}

TEST_CASE("a CUDA kernel's nested loops have their own patterns, whatever differs between launches", "[mic]") {
  const perf::Mic& mic = reasoned("nested");
  REQUIRE(mic.loops.size() == 2);
  const perf::MicLoop &outer = mic.loops[0], &inner = mic.loops[1];
  CHECK((mic.launches == 2 && mic.threads == 128 && mic.groups.size() == 4));
  CHECK((outer.depth == 1 && outer.entries == 128 && outer.trips == 512));
  CHECK((inner.depth == 2 && inner.entries == 512 && inner.trips == 768));
  CHECK(outer.pattern == "uniform");
  CHECK(inner.pattern == "warp-uniform");
  CHECK(mic.wasted == 0);
}

TEST_CASE("a CUDA kernel's ILP follows its chains", "[mic]") {
  // Each chain starts with the parameter's load, and may start with a move.
  const perf::MicBlock &chain = reasoned("chain").blocks.at(0), &independent = reasoned("independent").blocks.at(0);
  CHECK((chain.chain == 65 || chain.chain == 66));
  CHECK((independent.chain == 5 || independent.chain == 6));
  CHECK(reasoned("chain").summary.ilp < 1.05);
  CHECK(reasoned("independent").summary.ilp > 11);
}

TEST_CASE("a million threads take no more memory than a few", "[mic]") {
  const Outcome outcome = passing("mic", "million_in_groups", {{"MIC", "1"}});
  CHECK(outcome.peak_megabytes < passing("mic", "reasoned", {{"MIC", "1"}}).peak_megabytes + 16);  // its array is 4
  const perf::Mic mic = mic_of(outcome).at(0);
  CHECK(mic.sampled_threads == 0);
  REQUIRE(mic.groups.size() == 32);
  for (const perf::ThreadGroup& group : mic.groups) CHECK(group.threads == 1 << 15);
}

TEST_CASE("a fault leaves the MiC figures of the threads that had started", "[mic]") {
  const perf::Mic mic = mic_of(stopping("mic", "faulty", {"out-of-bounds"}, {{"MIC", "1"}})).at(0);
  CHECK(mic.threads == 128);
  CHECK(mic.loops.at(0).entries == 96);
}

}  // namespace heddle::test
