// An observer that has figures to report, and the two tables that most of them keep. To add one, derive from Collector
// in a file of its own and list it in preload.cpp.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "heddle/backends/simt/events.hpp"
#include "heddle/perf/profile/counts.hpp"

namespace heddle::simt {

class Collector : public Observer {
 public:
  // Adds what it has seen since the last report. After a fault, that may end in the middle of a launch.
  virtual void report(perf::Counts& counts) = 0;
};

// Each fills a part of KernelDetail: all but the two that follow, its imbalance, and its lines.
std::unique_ptr<Collector> make_detail_counter();
std::unique_ptr<Collector> make_balance_counter();
std::unique_ptr<Collector> make_line_counter();
// Fills Counts::mic.
std::unique_ptr<Collector> make_mic_observer();

// Totals for each name, in the order of first launches. All collectors see the same launches, so they agree on it.
template <class Totals>
class ByKernel {
 public:
  Totals& select(std::string_view name) {
    auto position = positions_.find(name);
    if (position == positions_.end()) {
      position = positions_.emplace(name, totals_.size()).first;
      totals_.emplace_back();
    }
    return *(running_ = &totals_[position->second]);
  }

  Totals& running() const { return *running_; }
  const std::vector<Totals>& all() const { return totals_; }

  // Calls write(KernelCounts&, Totals&) for each, and forgets them.
  template <class Write>
  void report(perf::Counts& counts, Write write) {
    counts.kernels.resize(totals_.size());
    for (const auto& [name, position] : positions_) {
      counts.kernels[position].name = name;
      write(counts.kernels[position], totals_[position]);
    }
    *this = ByKernel();
  }

 private:
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::vector<Totals> totals_;
  Totals* running_ = nullptr;
};

// What is worked out once for a function. Events come in long runs from one, so the last is kept at hand.
template <class Facts>
class ByFunction {
 public:
  template <class Study>
  Facts& of(const Function& function, Study study) {
    if (&function != last_) {
      auto found = facts_.find(&function);
      if (found == facts_.end()) found = facts_.emplace(&function, std::make_unique<Facts>(study(function))).first;
      last_ = &function;
      last_facts_ = found->second.get();
    }
    return *last_facts_;
  }

  const auto& all() const { return facts_; }

 private:
  std::unordered_map<const Function*, std::unique_ptr<Facts>> facts_;
  const Function* last_ = nullptr;
  Facts* last_facts_ = nullptr;
};

inline std::size_t number_of(const BasicBlockEvent& event) { return &event.block - event.function.blocks.data(); }
inline std::size_t number_of(const MemoryRequest& event) { return &event.instruction - event.function.code.data(); }

inline perf::KernelDetail& detail_of(perf::KernelCounts& kernel) {
  return kernel.detail ? *kernel.detail : kernel.detail.emplace();
}

}  // namespace heddle::simt
