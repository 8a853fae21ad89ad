// Each lane makes its call in turn. printf hands one conversion at a time to the C library, taking the values from the
// buffer where the compiler packed them, each at its natural alignment.
#include "heddle/backends/simt/instructions/system_calls.hpp"

#include <algorithm>
#include <cstdio>

#include "heddle/backends/simt/execute/access.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

// One lane's view of its call.
struct Caller {
  Warp& warp;
  const Instruction& instruction;
  int lane;

  const Call& call() const { return warp.frame->function->calls[instruction.target]; }
  std::byte* in_frame(Extent extent) const { return warp.local(lane) + warp.frame->local_base + extent.offset; }

  uint64_t argument(std::size_t index) const {
    uint64_t bits = 0;
    const Extent extent = call().arguments[index];
    std::copy_n(in_frame(extent), std::min<std::size_t>(extent.size, 8), reinterpret_cast<std::byte*>(&bits));
    return bits;
  }
  void set_result(uint64_t bits) const {
    for (const Extent extent : call().results) {
      std::copy_n(reinterpret_cast<std::byte*>(&bits), std::min<std::size_t>(extent.size, 8), in_frame(extent));
    }
  }
  uint64_t load(uint64_t address, unsigned bytes) const {
    uint64_t bits = 0;
    std::memcpy(&bits, locate_range(warp, instruction, lane, Space::generic, Access::load, address, bytes, 1), bytes);
    return bits;
  }
  std::string text(uint64_t address, std::size_t longest = SIZE_MAX) const {
    if (address == 0) return "(null)";
    std::string characters;
    while (characters.size() < longest && load(address, 1) != 0) characters += static_cast<char>(load(address++, 1));
    return characters;
  }
};

class Printer {
 public:
  explicit Printer(const Caller& caller)
      : caller_(caller), format_(caller.text(caller.argument(0))), values_(caller.argument(1)) {}

  // Returns the number of values used, as printf does on a GPU.
  int print() {
    while (position_ < format_.size()) {
      const char c = format_[position_++];
      c == '%' ? convert() : void(output_ += c);
    }
    std::fwrite(output_.data(), 1, output_.size(), stdout);
    return used_;
  }

 private:
  uint64_t next_value(unsigned bytes) {
    values_ = round_up(values_, bytes) + bytes;
    ++used_;
    return caller_.load(values_ - bytes, bytes);
  }

  std::string take(const char* characters) {
    const std::size_t start = position_;
    position_ = std::min(format_.find_first_not_of(characters, start), format_.size());
    return format_.substr(start, position_ - start);
  }

  std::string take_number() {
    return take("*").empty() ? take("0123456789") : std::to_string(from_bits<int32_t>(next_value(4)));
  }

  template <class T>
  void append(const std::string& conversion, T value) {
    std::string piece(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0), '\0');
    std::snprintf(piece.data(), piece.size() + 1, conversion.c_str(), value);
    output_ += piece;
  }

  void convert() {
    const std::size_t start = position_ - 1;
    std::string conversion = "%" + take("-+ #0");
    conversion += take_number();
    std::size_t precision = SIZE_MAX;
    if (!take(".").empty()) {
      const std::string digits = take_number();
      if (digits.empty() || digits[0] != '-') {
        conversion += "." + digits;
        precision = std::strtoull(digits.c_str(), nullptr, 10);
      }
    }
    const std::string length = take("hlLzjt");
    const char kind = position_ < format_.size() ? format_[position_++] : '\0';
    const auto is_one_of = [kind](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
    if (is_one_of("diouxX") && length.find_first_not_of('h') != std::string::npos) {
      append(conversion + "ll" + kind, static_cast<long long>(next_value(8)));
    } else if (is_one_of("diouxXc")) {
      append(conversion + (kind == 'c' ? "" : length.substr(0, 2)) + kind, from_bits<int32_t>(next_value(4)));
    } else if (is_one_of("fFeEgGaA")) {
      append(conversion + kind, from_bits<double>(next_value(8)));
    } else if (kind == 'p') {
      append(conversion + kind, reinterpret_cast<void*>(next_value(8)));
    } else if (kind == 's') {
      append(conversion + kind, caller_.text(next_value(8), precision).c_str());
    } else {
      output_ += kind == '%' ? "%" : format_.substr(start, position_ - start);
    }
  }

  const Caller& caller_;
  const std::string format_;
  uint64_t values_;
  std::size_t position_ = 0;
  int used_ = 0;
  std::string output_;
};

void print(const Caller& caller) { caller.set_result(Printer(caller).print()); }

void fail_assertion(const Caller& caller) {
  fail(caller.warp, caller.instruction, caller.lane,
       concatenate("assertion `", caller.text(caller.argument(0)), "` failed at ", caller.text(caller.argument(1)), ":",
                   caller.argument(2), " in ", caller.text(caller.argument(3))));
}

void allocate(const Caller& caller) {
  Machine& machine = caller.warp.grid->machine;
  const uint64_t bytes = caller.argument(0);
  const bool fits = bytes <= machine.heap_limit - std::min(machine.heap_used, machine.heap_limit);
  Allocation* allocation = fits ? machine.memory.allocate(bytes, MemoryKind::device) : nullptr;
  if (allocation != nullptr) {
    allocation->in_heap = true;
    machine.heap_used += bytes;
  }
  caller.set_result(allocation == nullptr ? 0 : allocation->begin);
}

void release(const Caller& caller) {
  Machine& machine = caller.warp.grid->machine;
  const uint64_t address = caller.argument(0);
  if (address == 0) return;
  Allocation* allocation = machine.memory.find(address);
  if (allocation == nullptr || allocation->begin != address || !allocation->in_heap) {
    fail(caller.warp, caller.instruction, caller.lane,
         concatenate("free of ", hexadecimal(address), ", which no malloc in a kernel returned; it lies ",
                     machine.memory.describe(address)));
  }
  machine.heap_used -= allocation->size;
  machine.memory.release(*allocation);
}

template <void (*function)(const Caller&)>
void for_each_caller(Warp& warp, const Instruction& instruction, Mask mask) {
  for (const int lane : lanes_of(mask)) function({warp, instruction, lane});
  ++warp.work;
}

constexpr SystemCall system_calls[] = {{"vprintf", 2, for_each_caller<print>, true},
                                       {"__assertfail", 5, for_each_caller<fail_assertion>, false},
                                       {"malloc", 1, for_each_caller<allocate>, true},
                                       {"free", 1, for_each_caller<release>, true}};

}  // namespace

const SystemCall* find_system_call(std::string_view name, const Call& call) {
  for (const SystemCall& known : system_calls) {
    if (known.name == name && known.arguments == call.arguments.size()) return &known;
  }
  return nullptr;
}

}  // namespace heddle::simt
