// What the workloads of the general wavefront share: each is a loop that runs in tiles, or by untiled diagonals.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heddle/algorithms/wavefront/wavefront_options.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {

struct PlannedLoop {
  std::function<void()> start;
  std::optional<Tiling> tiling;
  int sweeps = 1;  ///< of the loop, that one start makes
};

class Loop {
 public:
  virtual ~Loop() = default;
  virtual std::string describe() const = 0;
  virtual PlannedLoop in_tiles(const WavefrontOptions& options) = 0;
  virtual PlannedLoop by_diagonals() = 0;
  virtual void wait() const = 0;
  /// Restores the input, or spoils the output.
  virtual void reset() = 0;
  /// After a run of `planned`: the result, whether it is right, and the work.
  virtual void assess(const PlannedLoop& planned, Run& run) = 0;
  virtual void write(const std::string& path) const = 0;
};

using LoopLoader = std::function<std::unique_ptr<Loop>(const Request&)>;
using LoopWriter = std::function<void(const Request&, Loop&, const std::string& path)>;

/// With the variants auto and diagonals, and --tile beside `options`. `write`, if given, stands in for the loop's own.
Workload loop_workload(const std::string& name, const std::string& summary, const std::vector<std::string>& inputs,
                       std::vector<OptionInfo> options, const LoopLoader& load, const LoopWriter& write = {});

/// The tile that was asked for. Costs are calibrated, except under simt, whose clock is not a GPU's.
WavefrontOptions wavefront_options(const Request& request);

struct Shape {
  int rows;
  int columns;
};

/// Reads ROWSxCOLUMNS, or one number for both. Throws InputError.
Shape parse_shape(const std::string& text);

/// Throws InputError, naming the input, if the machine has not so much memory.
void require_memory(const std::string& input, double bytes);

/// An option that the command has checked to be a whole number.
int whole_option(const Request& request, const std::string& flag, int otherwise);

}  // namespace heddle::perf
