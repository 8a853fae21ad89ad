#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include <sched.h>

#include "heddle/backends/cpu_set.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::detail {
namespace {

// Twelve CPUs in three groups of four, each group with a last-level cache.
void describe_machine(const std::filesystem::path& folder) {
  for (int cpu = 0; cpu < 12; ++cpu) {
    for (const int level : {1, 2, 3}) {
      const auto cache = folder / ("cpu" + std::to_string(cpu)) / "cache" / ("index" + std::to_string(level - 1));
      std::filesystem::create_directories(cache);
      std::ofstream(cache / "level") << level << "\n";
      std::ofstream(cache / "size") << (level == 1 ? 32 : level == 2 ? 1024 : 16384) << "K\n";
      std::ofstream(cache / "shared_cpu_map") << std::hex << (level == 3 ? 0xf << (cpu / 4 * 4) : 1 << cpu) << "\n";
    }
  }
}

void bind_to(const std::set<int>& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  REQUIRE(sched_setaffinity(0, sizeof mask, &mask) == 0);
}

TEST_CASE("a job has the caches of its own CPUs") {
  const test::Scratch scratch;
  const std::string folder = scratch.path("cpus");
  describe_machine(folder);

  const HostProcessor packed = caches_of({4, 5, 6}, folder);
  CHECK(packed.core_cache_bytes == 1 << 20);
  CHECK(packed.last_cache_bytes == 16 << 20);
  CHECK(packed.last_caches == 1);
  CHECK(packed.last_cache_sharers == 3);

  const HostProcessor spread = caches_of({1, 5, 9}, folder);
  CHECK(spread.last_caches == 3);
  CHECK(spread.last_cache_sharers == 1);

  const HostProcessor hidden = caches_of({0, 1}, scratch.path("absent"));
  CHECK(hidden.last_cache_bytes > 0);
  CHECK(hidden.last_caches == 1);
  CHECK(hidden.last_cache_sharers == 2);
}

TEST_CASE("the usable CPUs are those of all threads") {
  const std::set<int> all = usable_cpus();
  REQUIRE(!all.empty());
  const std::set<int> first{*all.begin()};
  bind_to(first);
  CHECK(usable_cpus() == first);

  bind_to(all);
  std::promise<void> done;
  std::thread unbound([&] { done.get_future().wait(); });
  bind_to(first);
  CHECK(usable_cpus() == all);
  done.set_value();
  unbound.join();
  bind_to(all);
}

}  // namespace
}  // namespace heddle::detail
