// Device addresses are handed out in rising order and are not reused until the range is exhausted, so that a stale
// pointer meets a gap rather than a newer allocation.
#include "heddle/backends/simt/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <cxxabi.h>
#include <sys/mman.h>

#include "heddle/backends/simt/fault.hpp"

namespace heddle::simt {
namespace {

// A multiple of every cache's way size, so that the low bits of addresses are those of tightly packed allocations.
constexpr std::uint64_t gap_unit = std::uint64_t{4} << 20;
constexpr std::uint64_t device_alignment = 512;
constexpr std::uint64_t host_alignment = 256;
constexpr std::size_t remembered_frees = 1024;

constexpr std::uint64_t large_page = std::uint64_t{2} << 20;

// A warp's gather touches up to 32 pages. This is only advice, so failure does not matter.
void prefer_large_pages(void* host, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uint64_t>(host);
  const std::uint64_t first = round_up(begin, large_page);
  madvise(reinterpret_cast<void*>(first), (begin + bytes - first) / large_page * large_page, MADV_HUGEPAGE);
}

std::string describe_allocation(const Allocation& allocation) {
  if (!allocation.variable.empty()) return concatenate(demangle(allocation.variable), " (", allocation.size, " bytes)");
  const char* kind = allocation.on_host() ? "pinned" : allocation.kind == MemoryKind::managed ? "managed" : "device";
  return concatenate("a ", kind, " allocation of ", allocation.size, " bytes");
}

}  // namespace

void fill_fresh(void* words, std::size_t bytes) {
  std::fill_n(static_cast<std::uint32_t*>(words), (bytes + 3) / 4, fresh_word);
}

void WrittenWords::mark(std::uint64_t offset, std::uint64_t bytes) {
  const std::uint64_t end = (offset + bytes + 3) / 4;
  if (bits_.size() * 64 < end) bits_.resize((end + 63) / 64);
  for (std::uint64_t word = offset / 4; word < end;) {
    const bool whole = word % 64 == 0 && end - word >= 64;
    bits_[word / 64] |= whole ? ~std::uint64_t{0} : std::uint64_t{1} << word % 64;
    word += whole ? 64 : 1;
  }
}

bool WrittenWords::contains(std::uint64_t offset) const {
  const std::uint64_t word = offset / 4;
  return word / 64 < bits_.size() && (bits_[word / 64] >> word % 64 & 1) != 0;
}

Memory::~Memory() {
  while (!live_.empty()) release(*live_.begin()->second);
}

std::uint64_t Memory::reserve_addresses(std::uint64_t bytes) {
  const std::uint64_t gap = round_up(bytes, gap_unit);
  for (int wraps = 0; wraps < 2;) {
    const std::uint64_t begin = next_address_ + gap_unit;
    const std::uint64_t end = begin + round_up(bytes, device_alignment) + gap;
    const auto after = live_.lower_bound(end);
    const Allocation* last = after == live_.begin() ? nullptr : std::prev(after)->second;
    if (end > device_end) {
      next_address_ = device_begin;
      ++wraps;
    } else if (last != nullptr && last->begin + last->size > next_address_) {
      next_address_ = round_up(last->begin + last->size, device_alignment);
    } else {
      next_address_ = end - gap_unit;
      return begin;
    }
  }
  return 0;
}

Allocation& Memory::record(std::uint64_t begin, std::uint64_t bytes, void* host, MemoryKind kind) {
  if (spare_records_.empty()) spare_records_.push_back(&records_.emplace_back());
  Allocation& allocation = *spare_records_.back();
  spare_records_.pop_back();
  allocation.begin = begin;
  allocation.size = bytes;
  allocation.host = static_cast<std::byte*>(host);
  allocation.kind = kind;
  live_[begin] = &allocation;
  if (is_device_address(begin)) used_ += bytes;
  return allocation;
}

Allocation* Memory::allocate(std::uint64_t bytes, MemoryKind kind) {
  const bool on_device = kind == MemoryKind::device || kind == MemoryKind::constant;
  if (bytes == 0 || bytes > (on_device ? available() : device_end - device_begin)) return nullptr;
  // The spare byte keeps the end of one host allocation from being the start of the next.
  void* host = std::aligned_alloc(host_alignment, round_up(bytes + 1, host_alignment));
  const std::uint64_t begin = on_device ? reserve_addresses(bytes) : reinterpret_cast<std::uint64_t>(host);
  if (host == nullptr || begin == 0) {
    std::free(host);
    return nullptr;
  }
  if (bytes >= large_page) prefer_large_pages(host, bytes);
  fill_fresh(host, bytes);
  return &record(begin, bytes, host, kind);
}

Allocation* Memory::adopt(void* host, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uint64_t>(host);
  const auto after = live_.lower_bound(begin);
  if (find(begin) != nullptr || (after != live_.end() && after->first - begin < bytes)) return nullptr;
  return &record(begin, bytes, host, MemoryKind::registered);
}

void Memory::release(Allocation& allocation) {
  live_.erase(allocation.begin);
  if (is_device_address(allocation.begin)) used_ -= allocation.size;
  if (allocation.kind != MemoryKind::registered) {
    std::free(allocation.host);
    if (recently_freed_.size() == remembered_frees) recently_freed_.pop_back();
    recently_freed_.emplace_front(allocation.begin, allocation.size);
  }
  allocation = Allocation();
  spare_records_.push_back(&allocation);
}

void Memory::release_all_but_variables() {
  for (Allocation& allocation : records_) {
    if (allocation.size != 0 && allocation.variable.empty()) release(allocation);
  }
}

Allocation* Memory::find(std::uint64_t address) const {
  const auto after = live_.upper_bound(address);
  if (after == live_.begin()) return nullptr;
  Allocation* candidate = std::prev(after)->second;
  return candidate->holds(address, 1) ? candidate : nullptr;
}

std::string Memory::describe(std::uint64_t address) const {
  if (const Allocation* inside = find(address)) {
    return concatenate("at offset ", address - inside->begin, " of ", describe_allocation(*inside));
  }
  for (const auto& [begin, size] : recently_freed_) {
    if (address - begin < size) return concatenate("in an allocation of ", size, " bytes that has been freed");
  }
  const auto after = live_.upper_bound(address);
  const Allocation* below = after == live_.begin() ? nullptr : std::prev(after)->second;
  const std::uint64_t past = below == nullptr ? UINT64_MAX : address - below->begin - below->size;
  const std::uint64_t before = after == live_.end() ? UINT64_MAX : after->first - address;
  // Among host addresses a near miss is as likely to be some other object of the host's.
  const std::uint64_t near = is_device_address(address) ? gap_unit : host_alignment;
  if (past < near && past <= before) return concatenate(past, " bytes past the end of ", describe_allocation(*below));
  if (before < near) return concatenate(before, " bytes before the start of ", describe_allocation(*after->second));
  if (is_device_address(address)) return "in no allocation";
  if (address < 65536) return "at or near the null pointer";
  return "in host memory, which a kernel cannot reach unless it is managed, pinned or registered";
}

std::string demangle(std::string_view name) {
  std::string mangled(name);
  if (name.substr(0, 2) != "_Z") return mangled;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  return plain ? plain.get() : mangled;
}

}  // namespace heddle::simt
