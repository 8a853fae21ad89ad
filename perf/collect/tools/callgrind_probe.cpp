// Callgrind attributes costs to functions, and a kernel's functions are shared with others or lie under OpenMP's on
// other threads. So its counts are zeroed when a kernel starts and dumped when it ends. Each dump is read and removed
// at once, so the disk holds one at most. The reading is kept small, since it passes through the modelled caches too.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include <dirent.h>
#include <unistd.h>

#if !defined(__x86_64__) && __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#endif

#include "heddle/perf/collect/tools/probe.hpp"

namespace heddle::perf {
namespace {

enum class CallgrindRequest : std::uint64_t {
  dump = 0x43540000,
  zero = dump + 1,
  named_dump = dump + 3,
  instrument = dump + 4
};

// Valgrind's client request, which does nothing on a real processor. On x86-64 it is spelled out, so that Valgrind may
// be installed after Heddle has been built.
void ask_callgrind([[maybe_unused]] CallgrindRequest request, [[maybe_unused]] const char* name = nullptr) {
#ifdef __x86_64__
  const std::uint64_t words[6] = {static_cast<std::uint64_t>(request), reinterpret_cast<std::uint64_t>(name)};
  std::uint64_t answer = 0;
  asm volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
               : "+d"(answer)
               : "a"(words)
               : "cc", "memory");
#elif defined(VALGRIND_DO_CLIENT_REQUEST_STMT)
  VALGRIND_DO_CLIENT_REQUEST_STMT(static_cast<std::uint64_t>(request), name, 0, 0, 0, 0);
#endif
}

// A dump's header names its events, and its last line sums them, leaving out zeros at the end. The header has sums too,
// but zeroing resets those for one thread only.
void add_dump(const std::string& path, Reading& reading) {
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return;
  std::array<char, 512> line{};
  const auto after = [&](const std::string& key) {
    while (std::fgets(line.data(), line.size(), file) != nullptr) {
      if (key.compare(0, key.size(), line.data(), key.size()) == 0) return std::string(&line[key.size()]);
    }
    return std::string();
  };
  std::istringstream events(after("events: "));
  std::fseek(file, -static_cast<long>(line.size()), SEEK_END);  // in a shorter file, it stays where it is
  std::istringstream sums(after("totals: "));
  std::fclose(file);
  constexpr std::array<std::pair<const char*, Counter>, 11> meanings{{{"Ir", Counter::instructions},
                                                                      {"Bc", Counter::branches},
                                                                      {"Bi", Counter::branches},
                                                                      {"Bcm", Counter::branch_misses},
                                                                      {"Bim", Counter::branch_misses},
                                                                      {"Dr", Counter::data_accesses},
                                                                      {"Dw", Counter::data_accesses},
                                                                      {"D1mr", Counter::l1_misses},
                                                                      {"D1mw", Counter::l1_misses},
                                                                      {"DLmr", Counter::last_level_misses},
                                                                      {"DLmw", Counter::last_level_misses}}};
  for (std::string event; events >> event;) {
    std::uint64_t sum = 0;
    sums >> sum;
    for (const auto& [name, counter] : meanings) {
      if (event != name) continue;
      reading.counts[static_cast<std::size_t>(counter)] += static_cast<double>(sum);
      reading.shares[static_cast<std::size_t>(counter)] = 1;
    }
  }
}

class CallgrindProbe final : public Probe {
 public:
  explicit CallgrindProbe(std::string folder) : folder_(std::move(folder)) {
    ask_callgrind(CallgrindRequest::instrument);
  }

  const char* name() const override { return "callgrind"; }
  bool must_be_cheap() const override { return false; }
  void start() override { ask_callgrind(CallgrindRequest::zero); }

  Reading stop() override {
    ask_callgrind(CallgrindRequest::dump);
    Reading reading;
    DIR* const folder = opendir(folder_.c_str());
    if (folder == nullptr) return reading;
    while (const dirent* const file = readdir(folder)) {
      if (std::strncmp(file->d_name, prefix_.c_str(), prefix_.size()) != 0) continue;
      const std::string path = folder_ + "/" + file->d_name;
      add_dump(path, reading);
      unlink(path.c_str());
    }
    closedir(folder);
    return reading;
  }

 private:
  std::string folder_;
  std::string prefix_ = "callgrind." + std::to_string(getpid()) + ".";
};

}  // namespace

std::unique_ptr<Probe> callgrind_probe(const std::string& folder) { return std::make_unique<CallgrindProbe>(folder); }

void mark_kernel(const char* label) {
  static std::string running;
  if (label == nullptr) return ask_callgrind(CallgrindRequest::named_dump, running.c_str());
  running = label;
  std::replace(running.begin(), running.end(), '\n', ' ');
  ask_callgrind(CallgrindRequest::instrument);
  ask_callgrind(CallgrindRequest::zero);
}

}  // namespace heddle::perf
