// The memory that kernels may touch. Device allocations get addresses from a range that the process never maps, with
// wide gaps between them, and keep their bytes elsewhere: so the host cannot read them, an overrun lands in a gap, and
// addresses are the same in every run. Managed and pinned memory is ordinary host memory that is on the list too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace heddle::simt {

// Generic addresses. Linux puts programs, heaps and mappings above or below this range under each of its layouts.
inline constexpr std::uint64_t window_bytes = std::uint64_t{1} << 32;
inline constexpr std::uint64_t shared_window = 0x3700'0000'0000;
inline constexpr std::uint64_t local_window = shared_window + window_bytes;
inline constexpr std::uint64_t parameter_window = local_window + window_bytes;
inline constexpr std::uint64_t function_window = parameter_window + window_bytes;
inline constexpr std::uint64_t device_begin = 0x3800'0000'0000;
inline constexpr std::uint64_t device_end = 0x5000'0000'0000;

constexpr bool is_device_address(std::uint64_t address) { return address >= device_begin && address < device_end; }
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit * unit; }

// What fresh memory holds: a NaN as f32 and as f64, and far out of bounds as an index.
inline constexpr std::uint32_t fresh_word = 0x7ffadead;
void fill_fresh(void* words, std::size_t bytes);

// Tells a word that holds `fresh_word` because the program put it there from one that was never written. Only such
// words are ever asked about, so stores of any other value need not be recorded.
class WrittenWords {
 public:
  void mark(std::uint64_t offset, std::uint64_t bytes);
  bool contains(std::uint64_t offset) const;
  void clear() { bits_ = std::vector<std::uint64_t>(); }

 private:
  std::vector<std::uint64_t> bits_;
};

enum class MemoryKind : std::uint8_t { device, constant, managed, pinned, registered };

struct Allocation {
  std::uint64_t begin = 0;
  std::uint64_t size = 0;
  std::byte* host = nullptr;
  MemoryKind kind = MemoryKind::device;
  bool in_heap = false;     // from malloc in a kernel
  unsigned host_flags = 0;  // as given to cudaHostAlloc
  std::string variable;     // its name, if it is a variable of a module
  WrittenWords written;

  bool holds(std::uint64_t address, std::uint64_t bytes) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
  bool on_host() const { return kind == MemoryKind::pinned || kind == MemoryKind::registered; }
};

class Memory {
 public:
  explicit Memory(std::uint64_t capacity) : capacity_(capacity) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  // Null when the device or the host has no room. The record stays readable after `release` (it is then empty, or
  // describes a later allocation), so that an instruction may remember the one that it touched last.
  Allocation* allocate(std::uint64_t bytes, MemoryKind kind);
  // Null if the range overlaps one that is already listed.
  Allocation* adopt(void* host, std::uint64_t bytes);
  void release(Allocation& allocation);
  void release_all_but_variables();

  Allocation* find(std::uint64_t address) const;
  // Where an address lies, for a message: "4 bytes past the end of an allocation of 400 bytes".
  std::string describe(std::uint64_t address) const;

  std::uint64_t capacity() const { return capacity_; }
  std::uint64_t available() const { return capacity_ - used_; }

 private:
  std::uint64_t reserve_addresses(std::uint64_t bytes);
  Allocation& record(std::uint64_t begin, std::uint64_t bytes, void* host, MemoryKind kind);

  std::uint64_t capacity_;
  std::uint64_t used_ = 0;
  std::uint64_t next_address_ = device_begin;
  std::map<std::uint64_t, Allocation*> live_;
  std::deque<Allocation> records_;
  std::vector<Allocation*> spare_records_;
  std::deque<std::pair<std::uint64_t, std::uint64_t>> recently_freed_;  // begin and size
};

// A C++ name as the programmer wrote it; any other name unchanged.
std::string demangle(std::string_view name);

}  // namespace heddle::simt
