// Gauss-Seidel sweeps of a random grid, which must have the bits of the sequential loop.
#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "heddle/core/hash.hpp"
#include "heddle/core/io/write_lines.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/wavefront/loops/diagonals.hpp"
#include "heddle/perf/workloads/wavefront/loops/loop.hpp"
#include "heddle/perf/workloads/wavefront/loops/plain_loops.hpp"

namespace heddle::perf {

template <class Space, class Scalar>
class GridLoop final : public Loop {
 public:
  GridLoop(const Space& space, Shape shape, GaussSeidelOptions options, std::uint64_t seed)
      : space_(space),
        shape_(shape),
        options_(std::move(options)),
        start_(drawn(2 * seed)),
        source_(drawn(2 * seed + 1)) {
    load(sources_, source_);
    load(cells_, start_);
  }

  std::string describe() const override {
    return std::to_string(shape_.rows) + " x " + std::to_string(shape_.columns) + " cells, " +
           std::to_string(options_.points) + " points, " + std::to_string(options_.sweeps) +
           (options_.sweeps == 1 ? " sweep" : " sweeps");
  }

  PlannedLoop in_tiles(const WavefrontOptions& options) override {
    return options_.points == 5 ? tiled<Five>(options) : tiled<Nine>(options);
  }
  PlannedLoop by_diagonals() override { return options_.points == 5 ? untiled<Five>() : untiled<Nine>(); }

  void wait() const override { detail::fence(space_, "heddle::wait"); }

  void reset() override {
    if (runs_ != 0) load(cells_, start_);
    runs_ = 0;
  }

  void assess(const PlannedLoop& planned, Run& run) override {
    if (runs_ != 1) {  // each timed run went on from the last
      reset();
      planned.start();
      wait();
    }
    if (expected_.empty()) plain_gauss_seidel(expected_ = start_, source_, shape_.columns, options_);
    const HostArray<Scalar> found = detail::to_host(space_, cells_);
    const auto wrong = std::mismatch(expected_.begin(), expected_.end(), found.data()).first - expected_.begin();
    run.verified = wrong == static_cast<std::ptrdiff_t>(size_);
    if (run.verified == false) {
      run.mismatch = "cell (" + std::to_string(wrong / shape_.columns) + ", " + std::to_string(wrong % shape_.columns) +
                     ") differs from the sequential sweep's";
    }
    run.result = {{"sum", std::accumulate(found.data(), found.data() + size_, 0.0)}};
    const double updates = options_.sweeps * std::max(shape_.rows - 2.0, 0.0) * std::max(shape_.columns - 2.0, 0.0);
    run.flops = options_.points * updates;
    run.bytes = 3 * sizeof(Scalar) * updates;
  }

  void write(const std::string& path) const override {
    const HostArray<Scalar> found = detail::to_host(space_, cells_);
    detail::write_lines(path, "", size_, [&](std::string& text, std::int64_t begin, std::int64_t end) {
      for (std::int64_t cell = begin; cell < end; ++cell)
        detail::append(text, found[cell], (cell + 1) % shape_.columns == 0 ? '\n' : '\t');
    });
  }

 private:
  using Five = detail::FivePointCell<Scalar>;
  using Nine = detail::NinePointCell<Scalar>;

  std::vector<Scalar> drawn(std::uint64_t seed) const {
    std::vector<Scalar> values(size_);
    for (std::size_t index = 0; index < size_; ++index)
      values[index] = static_cast<Scalar>(detail::unit_interval(detail::draw(seed, index)));
    return values;
  }

  void load(const Array<Scalar, Space>& array, const std::vector<Scalar>& values) const {
    Kokkos::deep_copy(space_, array, HostArray<const Scalar>(values.data(), size_));
    wait();
  }

  PlannedLoop each_sweep(const std::function<void()>& sweep, const std::optional<Tiling>& tiling) {
    return {[this, sweep] {
              for (int count = 0; count < options_.sweeps; ++count) sweep();
              ++runs_;
            },
            tiling, options_.sweeps};
  }

  template <class Cell>
  PlannedLoop tiled(const WavefrontOptions& options) {
    const auto plan = std::make_shared<detail::RelaxationPlan<Space, Cell>>(
        space_, typename Cell::Reads{}, grid_, Cell{sources_.data(), shape_.columns}, options);
    return each_sweep([plan] { plan->apply(); }, plan->tiling());
  }

  template <class Cell>
  PlannedLoop untiled() {
    return each_sweep([this] { run_grid_diagonals(space_, Cell{sources_.data(), shape_.columns}, grid_); }, {});
  }

  Space space_;
  Shape shape_;
  GaussSeidelOptions options_;
  std::size_t size_ = static_cast<std::size_t>(shape_.rows) * shape_.columns;
  std::vector<Scalar> start_;
  std::vector<Scalar> source_;
  std::vector<Scalar> expected_;
  Array<Scalar, Space> cells_ = detail::allocate<Scalar, Space>("heddle::gauss_seidel::grid", size_);
  Array<Scalar, Space> sources_ = detail::allocate<Scalar, Space>("heddle::gauss_seidel::source", size_);
  RowMajorGrid<Scalar, Space> grid_{cells_.data(), static_cast<std::size_t>(shape_.rows),
                                    static_cast<std::size_t>(shape_.columns)};
  std::int64_t runs_ = 0;  // since the grid was as at the start
};

template <class Scalar>
std::unique_ptr<Loop> grid_loop_of(const Request& request, Shape shape, const GaussSeidelOptions& options) {
  constexpr int copies = 6;  // the grid and the source on both sides, the expected grid, and a calibration's corner
  require_memory(request.inputs.at(0), 1.0 * copies * sizeof(Scalar) * shape.rows * shape.columns);
  std::unique_ptr<Loop> loop;
  with_space(request, [&](const auto& space) {
    loop = std::make_unique<GridLoop<std::decay_t<decltype(space)>, Scalar>>(space, shape, options, request.seed);
  });
  return loop;
}

inline std::unique_ptr<Loop> grid_loop(const Request& request, const GaussSeidelOptions& options) {
  const Shape shape = parse_shape(request.inputs.at(0));
  return request.precision == "f32" ? grid_loop_of<float>(request, shape, options)
                                    : grid_loop_of<double>(request, shape, options);
}

}  // namespace heddle::perf
