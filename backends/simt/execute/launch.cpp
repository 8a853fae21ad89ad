// Checks a launch against the device's limits, says where the PTX was made for a GPU that differs in a way that
// matters, and sets up the grid.
#include "heddle/backends/simt/execute/launch.hpp"

#include <algorithm>
#include <cfenv>

#include "heddle/backends/simt/execute/warp.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/ptx/syntax.hpp"

namespace heddle::simt {
namespace {

constexpr int first_with_f64_atomic_add = 60;

// The traced program may flush subnormal numbers, round otherwise or trap; a GPU would not follow it in that.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

void check_limits(const LaunchEvent& shape, const LaunchRequest& request) {
  const Device& device = shape.device;
  const Kernel& kernel = shape.kernel;
  const auto check = [&](std::uint64_t asked, std::uint64_t limit, const char* what, const char* note = "") {
    if (asked <= limit) return;
    throw Fault(concatenate("launch over the limits of the ", device.product, ": ", asked, " ", what,
                            ", where at most ", limit, " are allowed", note, "\n  kernel: ", shape.name));
  };
  check(shape.block.x, device.threads_per_block, "threads a block");
  check(shape.block.y, device.threads_per_block, "threads a block");
  check(shape.block.z, 64, "threads along z");
  check(shape.block.count(), device.threads_per_block, "threads a block");
  if (kernel.thread_limit != 0)
    check(shape.block.count(), kernel.thread_limit, "threads a block", " by its launch bounds");
  check(shape.block.count(), thread_limit(device, kernel), "threads a block", " by the registers that each needs");
  check(shape.grid.x, 0x7fffffff, "blocks along x");
  check(shape.grid.y, 65535, "blocks along y");
  check(shape.grid.z, 65535, "blocks along z");
  check(kernel.parameter_bytes, device.architecture >= 70 ? 32764 : 4096, "bytes of parameters");
  check(kernel.shared_bytes, device.shared_bytes_per_block, "bytes of static shared memory");
  check(shape.dynamic_shared_bytes, device.shared_bytes_per_block_on_request - kernel.shared_bytes,
        "bytes of dynamic shared memory");
  check(shape.dynamic_shared_bytes,
        request.dynamic_shared_allowed != 0 ? request.dynamic_shared_allowed
                                            : device.shared_bytes_per_block - kernel.shared_bytes,
        "bytes of dynamic shared memory", " until cudaFuncSetAttribute allows more");
  if (request.cooperative) {
    check(shape.grid.count(), static_cast<std::uint64_t>(shape.blocks_per_multiprocessor) * device.multiprocessors,
          "blocks", " in a cooperative launch");
  }
  if (kernel.entry().routine->needs_clusters) {
    throw Fault(concatenate("thread block clusters are not supported\n  kernel: ", shape.name));
  }
}

std::vector<std::string> find_mismatches(const Device& device, const Kernel& kernel) {
  std::set<std::string> found;
  const std::string built = concatenate("the PTX was compiled for sm_", kernel.architecture);
  const std::string modelled = concatenate("the ", device.product, " (sm_", device.architecture, ")");
  for (const Function& function : kernel.functions) {
    for (const Instruction& instruction : function.code) {
      const Description& description = function.describe(instruction);
      const bool wide_atomic = instruction.access == Access::atomic && instruction.type.bytes == 8;
      if (description.oldest_architecture > device.architecture) {
        found.insert(concatenate(built, " and uses ",
                                 wide_atomic && instruction.type.is_real() ? "f64 atomic add" : description.name,
                                 ", which ", modelled, " lacks; a build for that device would run other code"));
      } else if (wide_atomic && description.text.find(".cas.") != std::string_view::npos &&
                 kernel.architecture < first_with_f64_atomic_add && device.architecture >= first_with_f64_atomic_add) {
        found.insert(concatenate(built, " and uses 64-bit compare-and-swap; where that stands for an f64 atomic add, ",
                                 modelled, " would need one instruction"));
      }
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

int registers_per_thread(const Kernel& kernel) {
  if (kernel.registers != 0) return kernel.registers;
  return std::clamp<int>(kernel.entry().register_bytes / (4 * warp_size), 16, 64);
}

int thread_limit(const Device& device, const Kernel& kernel) {
  const int threads =
      std::min(device.threads_per_block, warps_that_registers_allow(device, registers_per_thread(kernel)) * warp_size);
  return kernel.thread_limit == 0 ? threads : std::min<std::uint64_t>(threads, kernel.thread_limit);
}

void launch(Machine& machine, Kernel& kernel, const LaunchRequest& request) {
  const int blocks_per_multiprocessor =
      resident_blocks(machine.device, static_cast<int>(request.block.count()), registers_per_thread(kernel),
                      static_cast<std::int64_t>(kernel.shared_bytes + request.dynamic_shared_bytes));
  const LaunchEvent shape{kernel,
                          machine.device,
                          request.label.empty() ? kernel.name : request.label,
                          request.grid,
                          request.block,
                          request.dynamic_shared_bytes,
                          blocks_per_multiprocessor};
  check_limits(shape, request);
  if (!kernel.mismatches) kernel.mismatches = find_mismatches(machine.device, kernel);
  for (const std::string& mismatch : *kernel.mismatches) machine.warn(mismatch);

  // Each launch gets a sequence of its own, so that a kernel launched in a loop meets many orders.
  Grid grid{machine, kernel, shape, Random(Random(machine.seed).below(UINT64_MAX) ^ ++machine.launches << 32)};
  grid.observed = !machine.observers.empty();
  grid.dynamic_shared_offset = round_up(kernel.shared_bytes, 16);
  grid.reserved_shared_offset = round_up(grid.dynamic_shared_offset + request.dynamic_shared_bytes, 16);
  grid.parameters.resize(kernel.parameter_bytes / sizeof(Line) + 1);
  const std::vector<Extent>& parameters = kernel.entry().parameters;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    std::memcpy(reinterpret_cast<std::byte*>(grid.parameters.data()) + parameters[index].offset,
                request.arguments[index], parameters[index].size);
  }
  Allocation* workspace = request.cooperative ? machine.memory.allocate(64, MemoryKind::device) : nullptr;
  if (workspace != nullptr) {
    std::memset(workspace->host, 0, workspace->size);
    grid.workspace = workspace->begin;
  }

  for (Observer* observer : machine.observers) observer->launch_began(shape);
  {
    const DefaultArithmetic arithmetic;
    run_grid(grid);
  }
  for (Observer* observer : machine.observers) observer->launch_ended(shape);
  if (workspace != nullptr) machine.memory.release(*workspace);
}

}  // namespace heddle::simt
