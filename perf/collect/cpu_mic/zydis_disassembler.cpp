// x86-64, by Zydis. The classes follow those of PTX: a move or a conversion of reals is `other`. One x86 instruction
// may both compute and touch memory. It then counts as arithmetic if that is on reals, and otherwise as its access.
#include <algorithm>
#include <array>
#include <cstring>

#include <Zydis/Zydis.h>

#include "heddle/perf/collect/cpu_mic/disassembler.hpp"

namespace heddle::perf {
namespace {

template <class T>
bool is_among(T value, std::initializer_list<T> choices) {
  return std::find(choices.begin(), choices.end(), value) != choices.end();
}

class X86Instruction {
 public:
  bool decode(std::string_view bytes) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const ZyanStatus status = ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &whole_, operands_.data());
    return ZYAN_SUCCESS(status);
  }

  MachineInstruction described(std::uint64_t address) const {
    MachineInstruction instruction{whole_.length, kind(), transfer(), std::nullopt, {}, {}};
    if (instruction.transfer != Transfer::call && whole_.raw.imm[0].is_relative != 0)
      instruction.target = address + whole_.length + whole_.raw.imm[0].value.s;
    if (!is_padding()) add_registers(instruction);
    return instruction;
  }

  const ZydisDecodedOperand* begin() const { return operands_.data(); }
  const ZydisDecodedOperand* end() const { return operands_.data() + whole_.operand_count; }

 private:
  bool is_padding() const { return is_among(whole_.meta.category, {ZYDIS_CATEGORY_NOP, ZYDIS_CATEGORY_WIDENOP}); }

  bool named_like(std::initializer_list<const char*> parts) const {
    const char* const name = ZydisMnemonicGetString(whole_.mnemonic);
    return std::any_of(parts.begin(), parts.end(),
                       [&](const char* part) { return std::strstr(name, part) != nullptr; });
  }

  Transfer transfer() const {
    switch (whole_.meta.category) {
      case ZYDIS_CATEGORY_CALL:
        return Transfer::call;
      case ZYDIS_CATEGORY_COND_BR:
        return Transfer::conditional_jump;
      case ZYDIS_CATEGORY_UNCOND_BR:
        return Transfer::jump;
      case ZYDIS_CATEGORY_RET:
        return Transfer::leave;
      default:
        return Transfer::none;
    }
  }

  // Where it does the action to memory, if it does.
  const ZydisDecodedOperand* access(ZydisOperandActions action) const {
    const auto* const found = std::find_if(begin(), end(), [&](const ZydisDecodedOperand& operand) {
      return operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
             (operand.actions & action) != 0;
    });
    return found == end() ? nullptr : found;
  }

  bool has_elements(ZydisElementType type) const {
    return std::any_of(begin(), end(),
                       [&](const ZydisDecodedOperand& operand) { return operand.element_type == type; });
  }

  InstructionClass kind() const {
    using Class = InstructionClass;
    if (transfer() != Transfer::none) return Class::branch;
    if (is_padding() || named_like({"prefetch", "endbr", "syscall", "vzero"})) return Class::other;
    if (named_like({"fence", "pause"})) return Class::synchronization;
    const ZydisDecodedOperand* const store = access(ZYDIS_OPERAND_ACTION_MASK_WRITE);
    if ((whole_.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
        (store != nullptr && whole_.mnemonic == ZYDIS_MNEMONIC_XCHG))
      return Class::atomic;
    if (store != nullptr) return store->mem.base == ZYDIS_REGISTER_RSP ? Class::store_local : Class::store_global;
    const bool moves = is_zeroing() || named_like({"mov", "xchg", "cvt", "broadcast", "gather", "shuf", "perm", "unpck",
                                                   "insert", "extr", "pinsr", "blend", "align"});
    if (!moves && has_elements(ZYDIS_ELEMENT_TYPE_FLOAT64)) return Class::f64;
    if (!moves && has_elements(ZYDIS_ELEMENT_TYPE_FLOAT32)) return Class::f32;
    if (const ZydisDecodedOperand* const load = access(ZYDIS_OPERAND_ACTION_MASK_READ)) {
      if (load->mem.base == ZYDIS_REGISTER_RIP) return Class::load_constant;
      return load->mem.base == ZYDIS_REGISTER_RSP ? Class::load_local : Class::load_global;
    }
    return moves ? Class::other : Class::integer;
  }

  // As in xor %eax,%eax, whose result depends on nothing.
  bool is_zeroing() const {
    const int count = whole_.operand_count_visible;
    if (count < 2 || (whole_.mnemonic != ZYDIS_MNEMONIC_SUB && !named_like({"xor"}))) return false;
    const ZydisDecodedOperand &one = operands_[count - 2], &other = operands_[count - 1];
    return one.type == ZYDIS_OPERAND_TYPE_REGISTER && other.type == one.type && one.reg.value == other.reg.value;
  }

  static void add_register(std::vector<std::uint32_t>& registers, ZydisRegister part) {
    if (is_among(part, {ZYDIS_REGISTER_NONE, ZYDIS_REGISTER_RIP, ZYDIS_REGISTER_RFLAGS, ZYDIS_REGISTER_MXCSR})) return;
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    registers.push_back(whole == ZYDIS_REGISTER_NONE ? part : whole);
  }

  static void add_flags(std::vector<std::uint32_t>& registers, ZydisAccessedFlagsMask flags) {
    for (std::uint32_t bit = 0; flags != 0; ++bit, flags >>= 1) {
      if ((flags & 1U) != 0) registers.push_back(ZYDIS_REGISTER_MAX_VALUE + 1 + bit);
    }
  }

  void add_registers(MachineInstruction& instruction) const {
    for (const ZydisDecodedOperand& operand : *this) {
      if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
        add_register(instruction.reads, operand.mem.base);
        add_register(instruction.reads, operand.mem.index);
      }
      if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) continue;
      const bool written = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
      // A write of 8 or 16 bits keeps the rest of the register.
      const bool keeps = (operand.actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0 || (written && operand.size < 32);
      if (written) add_register(instruction.writes, operand.reg.value);
      if (keeps || ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 && !is_zeroing()))
        add_register(instruction.reads, operand.reg.value);
    }
    if (const ZydisAccessedFlags* const flags = whole_.cpu_flags) {
      add_flags(instruction.reads, flags->tested);
      add_flags(instruction.writes, flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    }
  }

  ZydisDecodedInstruction whole_{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands_{};
};

}  // namespace

bool can_disassemble() { return true; }

std::optional<MachineInstruction> disassemble(std::string_view bytes, std::uint64_t address) {
  X86Instruction instruction;
  return instruction.decode(bytes) ? std::optional(instruction.described(address)) : std::nullopt;
}

}  // namespace heddle::perf
