// What the operating system says of this machine's processor and memory.
#pragma once

#include <cstddef>
#include <string>

namespace heddle::detail {

struct HostProcessor {
  std::string name;
  std::size_t core_cache_bytes;  ///< the second-level cache of one core
  std::size_t last_cache_bytes;  ///< one instance of the last-level cache
  int last_cache_sharers;        ///< hardware threads that share that instance
  int last_caches;               ///< instances in the machine
};

const HostProcessor& host_processor();

/// The most memory that this process can have: the least of the machine's, its control group's and its own limit.
std::size_t host_memory_bytes();

/// Asks for huge pages behind an untouched allocation, which spares scattered reads most of their TLB misses.
void advise_huge_pages(void* start, std::size_t bytes);

}  // namespace heddle::detail
