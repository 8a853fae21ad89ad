#include "heddle/perf/workloads/wavefront/pairs/progress.hpp"

#include <chrono>
#include <cstdio>
#include <memory>

#include <unistd.h>

namespace heddle::perf {
namespace {

class ProgressMeter {
 public:
  ProgressMeter(std::string name, double quiet_seconds) : name_(std::move(name)), next_(quiet_seconds) {}
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter() {
    if (on_terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(double share) {
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (seconds < next_) return;
    on_terminal_ = isatty(STDERR_FILENO) != 0;
    next_ = seconds + (on_terminal_ ? 0.25 : 10);
    std::fprintf(stderr, "%sheddle: %s: %.0f%% after %.0f s%s", on_terminal_ ? "\r" : "", name_.c_str(), 100 * share,
                 seconds, on_terminal_ ? "\033[K" : "\n");
  }

 private:
  std::string name_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_;
  bool on_terminal_ = false;
};

}  // namespace

std::function<void(double)> progress_meter(const std::string& name, double quiet_seconds) {
  return [meter = std::make_shared<ProgressMeter>(name, quiet_seconds)](double share) { meter->show(share); };
}

}  // namespace heddle::perf
