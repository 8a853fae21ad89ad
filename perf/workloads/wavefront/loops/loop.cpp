#include "heddle/perf/workloads/wavefront/loops/loop.hpp"

#include <charconv>
#include <cmath>

#include "heddle/backends/host_machine.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/workloads/wavefront/pairs/progress.hpp"

namespace heddle::perf {
namespace {

class LoopProblem final : public Problem {
 public:
  LoopProblem(const Request& request, const LoopLoader& load, LoopWriter write)
      : request_(request), write_(std::move(write)), options_(wavefront_options(request)), loop_(load(request)) {
    options_.progress = [this](double share) {
      if (meter_) meter_(share);
    };
  }

  std::string describe() const override { return loop_->describe(); }
  void reset() override { loop_->reset(); }

  std::unique_ptr<Trial> plan(const std::string& variant) override {
    return std::make_unique<Running>(*this, variant == "diagonals" ? loop_->by_diagonals() : loop_->in_tiles(options_));
  }

 private:
  class Running final : public Trial {
   public:
    Running(LoopProblem& problem, PlannedLoop planned) : problem_(problem), planned_(std::move(planned)) {}

    void run(int times) override {
      if (times == 1) problem_.meter_ = progress_meter(problem_.request_.workload);  // only quick runs come in batches
      for (int time = 0; time < times; ++time) planned_.start();
      problem_.loop_->wait();
      problem_.meter_ = nullptr;
    }

    void assess(Run& run) const override {
      problem_.loop_->assess(planned_, run);
      run.explanation = planned_.tiling ? to_string(*planned_.tiling) : "no tiles: a launch for each diagonal of cells";
      if (planned_.tiling && planned_.sweeps > 1) run.explanation = "for each sweep, " + run.explanation;
    }

    void write(const std::string& path) const override {
      if (problem_.write_) return problem_.write_(problem_.request_, *problem_.loop_, path);
      problem_.loop_->write(path);
    }

   private:
    LoopProblem& problem_;
    PlannedLoop planned_;
  };

  Request request_;
  LoopWriter write_;
  WavefrontOptions options_;
  std::unique_ptr<Loop> loop_;
  std::function<void(double)> meter_;
};

bool read_whole(std::string_view digits, int& number) {
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  return stop == end && error == std::errc();
}

}  // namespace

Workload loop_workload(const std::string& name, const std::string& summary, const std::vector<std::string>& inputs,
                       std::vector<OptionInfo> options, const LoopLoader& load, const LoopWriter& write) {
  options.push_back({"--tile", "WxH", "Columns by rows of a tile (default: the model's choice)"});
  return {{name, summary, inputs, options, {"auto", "diagonals"}, "auto", {"diagonals", "auto"}, "f64", {}},
          [load, write](const Request& request) { return std::make_unique<LoopProblem>(request, load, write); },
          [](const Request& request) { throw InputError(request.workload + " has no input to generate"); }};
}

WavefrontOptions wavefront_options(const Request& request) {
  return {request.has("--tile") ? parse_tile(request.option("--tile")) : Tile{},
          request.emulated() ? CostSource::description : CostSource::calibration};
}

Shape parse_shape(const std::string& text) {
  constexpr int most = 500'000'000;
  const std::string_view all = text;
  const std::size_t cross = all.find_first_of("xX");
  Shape shape{0, 0};
  if (!read_whole(all.substr(0, cross), shape.rows) ||
      !read_whole(cross == std::string_view::npos ? all : all.substr(cross + 1), shape.columns) ||
      std::min(shape.rows, shape.columns) < 1 || std::max(shape.rows, shape.columns) > most)
    throw InputError(text, "expected ROWSxCOLUMNS or one side, as whole numbers from 1 to " + std::to_string(most));
  return shape;
}

void require_memory(const std::string& input, double bytes) {
  const auto gigabytes = [](double size) { return std::to_string(std::llround(size / 1e9)) + " GB"; };
  const auto memory = static_cast<double>(detail::host_memory_bytes());
  if (bytes > memory)
    throw InputError(input, "it needs about " + gigabytes(bytes) + ", and this machine has " + gigabytes(memory));
}

int whole_option(const Request& request, const std::string& flag, int otherwise) {
  if (request.has(flag) && !read_whole(request.option(flag), otherwise))
    throw InputError(flag + " must be a whole number below 2^31, not " + request.option(flag));
  return otherwise;
}

}  // namespace heddle::perf
