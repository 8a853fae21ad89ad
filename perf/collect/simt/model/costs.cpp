// PTX is not machine code, so each instruction is given the number that it usually becomes; docs/model.md has the
// table. Dependences are followed through the registers of one basic block.
#include "heddle/perf/collect/simt/model/costs.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace heddle::simt {
namespace {

constexpr double special_instructions_per_cycle = 0.5;
constexpr double special_latency_cycles = 20;
constexpr double branch_cycles = 10;
constexpr double barrier_cycles = 30;
constexpr double lone_warp_issue_cycles = 2;

// Machine instructions in all and by unit, and the cycles until the result can be used.
struct Expansion {
  double slots = 1, integer = 0, f32 = 0, f64 = 0, special = 0, shuffles = 0;
  double latency = 0;
};

bool is_named(const Description& description, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), description.name) != names.end();
}

// Registers begin with % and addresses with [, so whatever comes before the first of them is the opcode.
bool has_modifier(const Description& description, std::string_view modifier) {
  const std::string_view text = description.text.substr(description.text.find(description.name));
  return text.substr(0, text.find_first_of("%[")).find(modifier) != std::string_view::npos;
}

Expansion expand_integer(const Instruction& instruction, const Description& description, double latency) {
  const bool wide = instruction.type.bytes == 8;
  Expansion cost;
  if (is_named(description, {"popc", "clz", "brev", "bfind"})) {
    cost.slots = cost.special = wide ? 2 : 1;
    cost.latency = special_latency_cycles;
    return cost;
  }
  const bool divides = is_named(description, {"div", "rem"}), multiplies = is_named(description, {"mul", "mad"});
  cost.slots = divides ? (wide ? 70 : 20) : !wide ? 1 : multiplies ? 4 : 1.5;
  // Products go through the floating-point units, and so does about half of a division.
  cost.integer = multiplies ? 0 : divides ? cost.slots / 2 : cost.slots;
  cost.latency = latency * cost.slots;
  return cost;
}

Expansion expand_real(const Description& description, double latency) {
  const bool wide = description.category == Category::f64;
  const bool iterates = is_named(description, {"div", "rcp", "sqrt"}) && !has_modifier(description, ".approx");
  Expansion cost;
  if (!iterates && is_named(description, {"div", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"})) {
    cost.special = 1;
    cost.latency = special_latency_cycles;
    return cost;
  }
  const double operations = iterates ? 8 : 1;
  (wide ? cost.f64 : cost.f32) = operations;
  cost.special = iterates ? 1 : 0;
  cost.slots = iterates ? 12 : 1;
  cost.latency = operations * latency * (wide ? 2 : 1) + cost.special * special_latency_cycles;
  return cost;
}

Expansion expand(const Instruction& instruction, const Description& description, const Device& device) {
  const double latency = device.instruction_latency_cycles;
  const Category category = description.category;
  const bool converts = description.name == "cvt";
  const bool names_constant =
      instruction.space == Space::constant && instruction.operands[0].bank == Operand::constants;
  Expansion cost;
  if (is_named(description, {"mov", "cvta"}) || (converts && category == Category::integer) ||
      (instruction.access != Access::none && (instruction.space == Space::parameter || names_constant))) {
    cost.slots = 0.25;  // most of these vanish into other instructions' operands
  } else if (category == Category::integer) {
    return expand_integer(instruction, description, latency);
  } else if (category == Category::f32 || category == Category::f64) {
    return expand_real(description, latency);
  } else if (converts) {
    cost.special = 1;
    cost.latency = special_latency_cycles;
  } else if (instruction.control == Control::collective) {
    cost.shuffles = description.name == "shfl" ? 1 : 0;
    cost.latency = description.name == "shfl" ? shared_latency_cycles : latency;
  } else if (instruction.control != Control::none) {
    cost.latency = instruction.control == Control::barrier ? barrier_cycles : branch_cycles;
  } else if (instruction.access == Access::none) {
    cost.latency = latency;
  } else if (instruction.space == Space::shared || instruction.space == Space::constant) {
    cost.latency = instruction.access == Access::store ? 0 : shared_latency_cycles;
  }
  return cost;
}

bool may_reach_l1(const Instruction& instruction) {
  const Space space = instruction.space;
  return instruction.access != Access::none &&
         (space == Space::global || space == Space::generic || space == Space::local);
}

class CostFinder {
 public:
  CostFinder(const Function& function, const Device& device) : function_(function), device_(device) {
    for (const Instruction& instruction : function.code) {
      const Description& description = function.describe(instruction);
      read_.insert(description.reads.begin(), description.reads.end());
      if (may_reach_l1(instruction)) loaded_.insert(description.writes.begin(), description.writes.end());
    }
    costs_.requests.resize(function.code.size());
    for (const BasicBlock& block : function.blocks) costs_.blocks.push_back(study(block));
  }

  FunctionCosts take() { return std::move(costs_); }

 private:
  // When a register can be used: after so many rounds of loads, and so many cycles besides.
  struct Arrival {
    std::uint32_t round = 0;
    double cycles = 0;
  };

  BasicBlockCost study(const BasicBlock& block) {
    BasicBlockCost cost;
    std::map<std::uint32_t, Arrival> arrivals;
    Expansion sum{0};
    std::uint32_t last_round = 0, last_write = 0, last_use = 0;
    for (std::uint32_t index = block.first; index < block.first + block.size; ++index) {
      const Instruction& instruction = function_.code[index];
      const Description& description = function_.descriptions[index];
      Arrival start;
      for (const std::uint32_t source : description.reads) {
        const auto found = arrivals.find(source);
        if (found == arrivals.end()) {
          cost.needs_earlier_loads = cost.needs_earlier_loads || loaded_.count(source) != 0;
        } else {
          start = {std::max(start.round, found->second.round), std::max(start.cycles, found->second.cycles)};
        }
      }
      last_use = std::max(last_use, start.round);
      RequestCost& request = costs_.requests[index] = describe_request(instruction, description);
      if (may_reach_l1(instruction)) {
        // Nothing moves above a write that may be to the same place.
        request.round = request.read_only ? start.round : std::max(start.round, last_write);
        if (instruction.access != Access::load) last_write = request.round;
        last_round = std::max(last_round, request.round);
        start.round = request.round + 1;
      }
      const Expansion own = expand(instruction, description, device_);
      for (const auto part : {&Expansion::slots, &Expansion::integer, &Expansion::f32, &Expansion::f64,
                              &Expansion::special, &Expansion::shuffles})
        sum.*part += own.*part;
      for (const std::uint32_t result : description.writes)
        arrivals[result] = {start.round, start.cycles + own.latency};
      cost.chain = std::max(cost.chain, start.cycles + own.latency);
      cost.ends_at_barrier = instruction.control == Control::barrier;
    }
    cost.needs_last_round = last_use > last_round;
    cost.chain = std::max(cost.chain, lone_warp_issue_cycles * sum.slots);
    cost.load = load_of(sum);
    return cost;
  }

  RequestCost describe_request(const Instruction& instruction, const Description& description) const {
    RequestCost request;
    if (instruction.access == Access::none) return request;
    request.read_only = is_named(description, {"ldu", "tex"}) || has_modifier(description, ".nc");
    request.awaited = std::any_of(description.writes.begin(), description.writes.end(),
                                  [this](std::uint32_t result) { return read_.count(result) != 0; });
    request.combines = instruction.type.is_integer() && has_modifier(description, ".add");
    return request;
  }

  Load load_of(const Expansion& sum) const {
    // A fused multiply-add of a warp is 64 operations.
    const double per_teraflop = 1e6 / (2.0 * warp_size * device_.multiprocessors * device_.clock_megahertz);
    return {std::max(sum.slots / device_.instructions_per_cycle, sum.integer / device_.integer_instructions_per_cycle),
            std::max({sum.f32 / (device_.f32_teraflops * per_teraflop),
                      sum.f64 / (device_.f64_teraflops * per_teraflop), sum.special / special_instructions_per_cycle}),
            sum.shuffles, 0};
  }

  const Function& function_;
  const Device& device_;
  std::set<std::uint32_t> read_, loaded_;  // the registers that any instruction reads, and that any load writes
  FunctionCosts costs_;
};

}  // namespace

FunctionCosts costs_of(const Function& function, const Device& device) { return CostFinder(function, device).take(); }

}  // namespace heddle::simt
