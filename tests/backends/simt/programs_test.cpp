// Checks what the CUDA programs of programs/ print under the preloaded library, how they end and what was counted.
#include <csignal>
#include <set>
#include <sstream>

#include "heddle/backends/simt/inspect.hpp"
#include "heddle/tests/backends/simt/traced.hpp"

namespace heddle::test {
namespace {

constexpr int architecture = HEDDLE_SIMT_TEST_ARCHITECTURE;

// A program lists its cases when it is given none.
std::vector<std::string> cases_of(const std::string& program) {
  std::istringstream lines(trace(program).out);
  std::vector<std::string> names{std::istream_iterator<std::string>(lines), {}};
  REQUIRE(names.size() >= 5);
  return names;
}

std::string marked_line_of(const std::string& kernel) {
  const std::string source = contents_of(HEDDLE_SIMT_SOURCES "/faults.cu");
  const std::string before = source.substr(0, source.find("// here", source.find("void " + kernel + "(")));
  return "faults.cu:" + std::to_string(1 + std::count(before.begin(), before.end(), '\n')) + "\n";
}

void stops_in_kernel(const std::string& fault, const std::string& problem, const std::string& kernel,
                     const std::string& thread) {
  stopping("faults", fault, {problem, "kernel: " + kernel + "(", "thread: " + thread, marked_line_of(kernel)});
}

double ratio(const Json& kernel, const char* numerator, const char* denominator) {
  return kernel.at(numerator).get<double>() / kernel.at(denominator).get<double>();
}

}  // namespace

TEST_CASE("CUB and Thrust sort, scan and reduce, in order and shuffled") {
  for (const std::string& name : cases_of("libraries")) {
    CHECK(passing("libraries", name, {{"DEVICE", "h100"}}).errors.empty());
    passing("libraries", name, {{"SEED", "1"}});
    passing("libraries", name, {{"SEED", "2"}, {"DEVICE", "k40"}});
  }
}

TEST_CASE("CUDA C++ computes what the host does, optimized and not") {
  for (const char* program : {"language", "language_debug"}) {
    for (const std::string& name : cases_of(program)) {
      passing(program, name);
      passing(program, name, {{"SEED", "3"}});
    }
    CHECK(trace(program, "printing").out ==
          "-1| 3.14|text|c|-1099511627776|0xff|7   |1.000000e-03|%|ab|  5\n"
          "-2| 3.14|text|c|-1099511627776|0xff|7   |1.000000e-03|%|ab|  5\npassed\n");
  }
  passing("linked");
}

TEST_CASE("the runtime and driver calls behave as documented") {
  for (const std::string& name : cases_of("runtime")) passing("runtime", name);
  passing("with_driver");
  CHECK(mentions(trace("runtime", "symbols").errors, "cudaMemcpyToSymbol was refused"));
  CHECK(mentions(trace("runtime", "streams_and_events").errors, "those times are the emulator's"));
}

TEST_CASE("one build serves three devices, and each reports the build's architecture") {
  const std::string built = " (emulated): sm_" + std::to_string(architecture) + ", ";
  const auto description = [](const char* device) {
    return passing("runtime", "properties", {{"DEVICE", device}}).out;
  };
  CHECK(mentions(description("k40"), "K40" + built + "15 multiprocessors, 16 blocks, L2 1572864, shared 49152"));
  CHECK(mentions(description("v100"), "V100" + built + "80 multiprocessors, 32 blocks, L2 6291456, shared 98304"));
  CHECK(mentions(description("h100"), "SXM" + built + "132 multiprocessors, 32 blocks, L2 52428800, shared 232448"));
}

TEST_CASE("an f64 atomic add draws a warning where the build and the device differ in having one") {
  const Outcome differing = passing("counted", "f64_atomics", {{"DEVICE", architecture >= 60 ? "k40" : "v100"}});
  CHECK(mentions(differing.errors, "f64 atomic add"));
  CHECK(differing.counts.at(0)["warnings"].size() == 1);
  const Outcome agreeing = passing("counted", "f64_atomics", {{"DEVICE", architecture >= 60 ? "v100" : "k40"}});
  CHECK(agreeing.errors.empty());
  CHECK(agreeing.counts.at(0)["warnings"].empty());
}

TEST_CASE("counts are those that reasoning gives") {
  const Json counts = passing("counted", "patterns").counts.at(0);
  CHECK(counts["device"] == "v100");
  CHECK(counts["ptx_architecture"] == "sm_" + std::to_string(architecture));
  CHECK(counts["copies"] == Json{{"to_device", 2}, {"to_host", 1}, {"bytes_to_device", 16384}, {"bytes_to_host", 40}});
  const Json& kernels = counts["kernels"];
  REQUIRE(kernels.size() == 7);
  const std::pair<const char*, int> sectors[] = {
      {"coalesced", 4}, {"scattered", 32}, {"broadcast", 1}, {"shifted", 5}, {"vectors", 16}};
  for (int index = 0; index < 5; ++index) {
    const Json& kernel = kernels[index];
    CHECK(kernel["name"] == sectors[index].first);
    CHECK(kernel["launches"] == (index == 0 ? 2 : 1));
    CHECK(ratio(kernel, "global_requests", "launches") == 16);
    CHECK(ratio(kernel, "global_sectors", "global_requests") == sectors[index].second);
    CHECK(ratio(kernel, "lane_instructions", "warp_instructions") == 32);
  }
  CHECK(kernels[5]["name"] == "split by lane");
  CHECK(std::abs(ratio(kernels[5], "lane_instructions", "warp_instructions") - 16) < 0.1);
  CHECK(kernels[5]["global_requests"] == 2);  // the lanes are together again for the store
  CHECK(kernels[6]["name"] == "two_ways(unsigned int*, int, int)");
  CHECK(ratio(kernels[6], "lane_instructions", "warp_instructions") == 32);
  CHECK(kernels[6]["lane_instructions"] == kernels[5]["lane_instructions"]);
  CHECK(passing("counted", "patterns", {{"SEED", "9"}}).counts.at(0) == counts);
}

TEST_CASE("a program can label launches, pause counting and take the counts") {
  const Outcome outcome = passing("counted", "steering", {{"COUNTS", ""}});
  std::istringstream lines(outcome.out);
  Json first, second;
  lines >> first >> second;
  REQUIRE(first["kernels"].size() == 1);
  CHECK(first["kernels"][0]["name"] == "a \"label\" \uFFFD");
  CHECK(first["kernels"][0]["launches"] == 2);
  CHECK(mentions(first["warnings"].at(0), "a launch without threads"));
  CHECK(second["kernels"].empty());
  CHECK(second["warnings"].empty());
  CHECK(outcome.counts.empty());
}

TEST_CASE("counts are written by each process that used CUDA, also after a fault") {
  CHECK(trace("counted").counts.empty());
  CHECK(passing("counted", "forking").counts.size() == 1);
  CHECK(trace("faults", "past_the_end").counts.at(0)["kernels"].at(0)["launches"] == 1);
  CHECK(trace("faults", "host_access").counts.at(0)["copies"]["to_device"] == 1);
}

TEST_CASE("a limit on launches ends a program that would make more, and keeps the counts") {
  const Outcome ended = trace("counted", "patterns", {{"LAUNCHES", "3"}, {"MIC", "1"}});
  CHECK((ended.status == 0 && !mentions(ended.out, "passed")));
  const Json& counts = ended.counts.at(0);
  REQUIRE(counts["mic"].size() == 3);
  CHECK(counts["mic"][0]["launches"] == 1);  // the fourth would have been its second
  CHECK(mentions(counts["warnings"].at(0), "ended after launch 3"));
  CHECK(mentions(trace("counted", "patterns", {{"LAUNCHES", "3"}, {"COUNTS", ""}}).errors, "ended after launch 3"));
  CHECK(passing("counted", "patterns", {{"LAUNCHES", "8"}}).errors.empty());
  stopping("counted", "patterns", {"HEDDLE_SIMT_LAUNCHES is 'few'"}, {{"LAUNCHES", "few"}});
}

TEST_CASE("a seed shakes out a race, and gives the same result each time") {
  CHECK(std::stoi(trace("counted", "racing").out) == 64 * 4);  // one update for each warp
  std::set<int> results;
  for (const char* seed : {"1", "2", "3", "4"}) {
    const int result = std::stoi(trace("counted", "racing", {{"SEED", seed}}).out);
    CHECK(result < 64 * 4);
    CHECK(std::stoi(trace("counted", "racing", {{"SEED", seed}, {"COUNTS", ""}}).out) == result);
    results.insert(result);
  }
  CHECK(results.size() > 1);
}

TEST_CASE("memory stays within the program's own and 200 MB") {
  const Outcome outcome = passing("counted", "large");
  CHECK(outcome.counts.at(0)["kernels"][0]["global_requests"] == 8 << 20);
#ifndef __SANITIZE_ADDRESS__  // whose own records of memory are larger than that
  CHECK(outcome.peak_megabytes < 256 + 200);
#endif
}

TEST_CASE("a long run shows its progress") {
  CHECK(mentions(passing("counted", "lasting", {{"PROGRESS", "1"}}).errors,
                 "launch 1 has finished 0 of 1 blocks: void strided"));
}

TEST_CASE("a bad access is reported with its kernel, thread and line") {
  const std::string first = "(0, 0, 0) of block (0, 0, 0)";
  stops_in_kernel("past_the_end", "0 bytes past the end of a device allocation of 400 bytes", "write_each",
                  "(36, 0, 0) of block (1, 0, 0)");
  stops_in_kernel("before_the_start", "4 bytes before the start", "write_each", first);
  stops_in_kernel("null_pointer", "null pointer", "write_each", first);
  stops_in_kernel("after_free", "has been freed", "write_each", first);
  stops_in_kernel("host_pointer", "in host memory", "write_each", first);
  stops_in_kernel("misaligned", "misaligned read of 8 bytes", "read_doubles", "(1, 0, 0)");
  stops_in_kernel("shared_overrun", "offset 128 of the shared variable overrun_shared(int*)::first", "overrun_shared",
                  "(32, 0, 0)");
  stops_in_kernel("local_overrun", "bytes of local memory", "overrun_local", first);
  stops_in_kernel("missing_texture", "a texture that is not bound", "fetch", first);
  stops_in_kernel("surface_edge", "beyond the edge of a surface", "paint", "(3, 0, 0)");
}

TEST_CASE("a read out of bounds can be let pass, but not a write") {
  stops_in_kernel("stray_read", "HEDDLE_SIMT_BOUNDS=warn", "add_previous", "(0, 0, 0)");
  CHECK(passing("faults", "stray_read", {{"BOUNDS", "warn"}}).counts.at(0)["warnings"].size() == 1);
  stopping("faults", "past_the_end", {"out-of-bounds write"}, {{"BOUNDS", "warn"}});
}

TEST_CASE("textures give what CUDA specifies, and a texel that is read counts as a global load") {
  for (const std::string& name : cases_of("textures")) passing("textures", name);
  const Json counts = passing("textures", "formats", {{"MODEL", "1"}, {"MIC", "1"}}).counts.at(0);
  CHECK(counts["kernels"][0]["detail"]["load_sectors"] == 1);
  CHECK(counts["mic"][0]["mix"]["load_global"] == 1);
}

TEST_CASE("reliance on fresh memory is reported") {
  stops_in_kernel("fresh_sum", "never written", "accumulate", "(5, 0, 0)");
  stops_in_kernel("fresh_counter", "never written", "count", "(0, 0, 0)");
  stops_in_kernel("fresh_flags", "decides a branch", "visit", "(0, 0, 0)");
  stops_in_kernel("fresh_shared", "never written", "histogram", "(0, 0, 0)");
  CHECK(passing("faults", "fresh_sum", {{"FRESH", "warn"}}).counts.at(0)["warnings"].size() == 1);
}

TEST_CASE("waits that cannot end are reported") {
  stops_in_kernel("warp_barrier", "lanes 0xffff0000 of its mask 0xffffffff never come", "wait_apart", "(0, 0, 0)");
  stops_in_kernel("block_barrier", "barrier 1 needs 2 warps, and only 1", "wait_at_two_barriers", "(0, 0, 0)");
  stops_in_kernel("too_many_to_wait_for", "holds 2560 of the 2561 blocks", "wait_for_all_blocks", "(0, 0, 0)");
  passing("faults", "too_many_to_wait_for", {{"DEVICE", "h100"}});
}

TEST_CASE("a failed assertion is reported") {
  stops_in_kernel("assertion", "assertion `threadIdx.y != 2` failed", "check_thread", "(0, 2, 0)");
}

TEST_CASE("launches over the device's limits are reported") {
  stopping("faults", "too_many_threads", {"1056 threads a block", "write_each"});
  stopping("faults", "too_many_blocks", {"65536 blocks along y", "write_each"});
  stopping("faults", "too_much_shared", {"49153 bytes of dynamic shared memory", "cudaFuncSetAttribute"});
  stopping("faults", "over_launch_bounds", {"65 threads a block", "launch bounds", "bounded"});
}

TEST_CASE("the host's mistakes with device memory are reported") {
  stopping("faults", "host_access",
           {"the host accessed device memory", "offset 12 of a device allocation of 40 bytes", "from: faults+0x"});
  stopping("faults", "copy_too_long", {"the source of cudaMemcpy is out of bounds: 44 bytes"});
  stopping("faults", "copy_wrong_way", {"the destination of cudaMemcpy is not host memory"});
  stopping("faults", "double_free", {"cudaFree", "has been freed"});
  CHECK(trace("faults", "ordinary_crash").status == -SIGSEGV);
}

TEST_CASE("what is not supported stops with its name") {
  stops_in_kernel("gathering", "the instruction tld4.r.2d.v4.f32.f32 is not supported", "gather", "(0, 0, 0)");
  stopping("faults", "runtime_call", {"cudaGraphCreate is not supported"});
  stopping("faults", "driver_call", {"cuModuleLoadData is not supported"});
  stopping("faults", "closed_library", {"cublasCreate_v2 is not supported"});
}

TEST_CASE("bad settings are named") {
  stopping("counted", "racing", {"HEDDLE_SIMT_DEVICE is 'a100'", "k40, v100, h100"}, {{"DEVICE", "a100"}});
  stopping("counted", "racing", {"HEDDLE_SIMT_SEED is '-1'"}, {{"SEED", "-1"}});
  stopping("counted", "racing", {"HEDDLE_SIMT_FRESH is 'no'"}, {{"FRESH", "no"}});
  stopping("counted", "racing", {"HEDDLE_SIMT_COUNTS"}, {{"COUNTS", path_of("no such folder")}});
}

TEST_CASE("a program that cannot be traced gets the flags to add, before it runs and when it does") {
  using heddle::simt::why_untraceable;
  const std::pair<const char*, const char*> advice[] = {
      {"static_runtime", "-cudart shared"}, {"compressed", "PTX is compressed"}, {"without_ptx", "code=compute_XX"}};
  for (const auto& [program, flags] : advice) {
    const std::string message = why_untraceable(path_of(program)).value_or("");
    CHECK(mentions(message, flags));
    CHECK_FALSE(mentions(message, "Also, "));  // no advice that does not apply
    CHECK_FALSE(mentions(message, "\n"));      // the command prints an error on one line
    stopping(program, "", {flags});
  }
  for (const std::string& path : {path_of("language"), path_of("linked"), path_of("missing"), path_of(""),
                                  std::string(HEDDLE_SIMT_LIBRARY), std::string(HEDDLE_SIMT_SOURCES "/plain.cu")}) {
    CAPTURE(path);
    CHECK_FALSE(why_untraceable(path).has_value());
  }
  const Scratch scratch;
  const std::string whole = contents_of(path_of("compressed"));
  for (const std::size_t size : {std::size_t{0}, std::size_t{20}, whole.size() / 2}) {
    CHECK_FALSE(why_untraceable(scratch.write("cut", whole.substr(0, size))).has_value());
  }
}

}  // namespace heddle::test
