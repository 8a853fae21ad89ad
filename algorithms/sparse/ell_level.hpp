// One level of ELL: the entries from `skipped` up to `skipped + width` of each of its rows, padded to that width. Rows
// go in groups of one to a lane, and a group's k-th entries lie side by side, so its loads are whole vectors. Padding
// has column -1 and is never looked up in x.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

struct EllShape {
  std::vector<std::int32_t> rows;  ///< the rows that reach this level; not filled in for the first, which has all
  std::int64_t row_count = 0;
  std::int64_t skipped = 0;
  std::int64_t width = 0;

  std::int32_t row(std::int64_t index) const { return rows.empty() ? static_cast<std::int32_t>(index) : rows[index]; }
};

template <class Space, class Scalar>
struct EllKernel {
  static constexpr const char* label = "heddle::spmv::ell";
  ChunkBounds groups;
  const std::int32_t* rows;  ///< null for all rows
  std::int64_t row_count;
  std::int64_t width;
  const std::int32_t* columns;
  const Scalar* values;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    using Lanes = Pack<Space, Scalar>;
    constexpr int lanes = lanes_of<Space>;
    const Operands<Scalar> own = operands;
    const int lane = warp.lane * Lanes::width;
    for (std::int64_t group = groups.at<Space>(chunk); group < groups.at<Space>(chunk + 1); ++group) {
      Lanes sums = Lanes::all(0);
      for (std::int64_t at = group * width * lanes + lane; at < (group + 1) * width * lanes; at += lanes) {
        sums.add_product(Lanes::load(values + at), look_up<Lanes>(own.x, columns + at));
      }
      Scalar sum[Lanes::width];
      sums.store(sum);
      for (int within = 0; within < Lanes::width; ++within) {
        const std::int64_t index = group * lanes + lane + within;
        if (index < row_count) own.finish(rows != nullptr ? rows[index] : index, sum[within]);
      }
    }
  }

  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION static Lanes look_up(const Scalar* x, const std::int32_t* column) {
    std::int32_t any = 0;
    for (int within = 0; within < Lanes::width; ++within) any |= column[within];
    if (any >= 0) return Lanes::gather(x, column);
    Scalar found[Lanes::width];
    for (int within = 0; within < Lanes::width; ++within) found[within] = column[within] < 0 ? 0 : x[column[within]];
    return Lanes::load(found);
  }
};

template <class Space, class Scalar>
class EllLevel {
 public:
  EllLevel(const Space& space, const Planning& planning, EllShape shape)
      : shape_(std::move(shape)),
        groups_((shape_.row_count + lanes - 1) / lanes),
        chunks_(planning.traits, groups_, 1, shape_.row_count * (shape_.width + 1)),
        rows_(to_device(space, to_array("heddle::spmv::ell::rows", shape_.rows))),
        columns_(to_device(space, arrange("heddle::spmv::ell::columns", planning, planning.pattern.indices(), -1))) {}

  void load_values(const Space& space, const Planning& planning, const Scalar* host_values) {
    values_ = {};
    values_ = to_device(space, arrange("heddle::spmv::ell::values", planning, host_values, Scalar(0)));
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const {
    for_each_warp(space, chunks_.count(),
                  EllKernel<Space, Scalar>{chunks_.bounds(), shape_.rows.empty() ? nullptr : rows_.data(),
                                           shape_.row_count, shape_.width, columns_.data(), values_.data(), operands});
  }

  std::int64_t width() const { return shape_.width; }
  std::size_t bytes() const { return bytes_of(rows_, columns_, values_) + 2 * rows_.size() * sizeof(Scalar); }

 private:
  static constexpr int lanes = lanes_of<Space>;

  template <class T>
  HostArray<T> arrange(const char* label, const Planning& planning, const T* source, T padding) const {
    const Pattern& pattern = planning.pattern;
    HostArray<T> arranged = allocate<T>(label, groups_ * lanes * shape_.width);
    const int tasks = planning.tasks();
    planning.threads.run(label, tasks, [&](int task) {
      for (std::int64_t index = groups_ * task / tasks * lanes; index < groups_ * (task + 1) / tasks * lanes; ++index) {
        const bool real = index < shape_.row_count;
        const std::int64_t start = real ? pattern.start(shape_.row(index)) + shape_.skipped : 0;
        const std::int64_t end = real ? pattern.start(shape_.row(index) + 1) : 0;
        const std::int64_t first = index / lanes * lanes * shape_.width + index % lanes;
        for (std::int64_t step = 0; step < shape_.width; ++step) {
          arranged[first + step * lanes] = start + step < end ? source[start + step] : padding;
        }
      }
    });
    return arranged;
  }

  EllShape shape_;
  std::int64_t groups_;
  Chunks chunks_;
  Array<std::int32_t, Space> rows_;
  Array<std::int32_t, Space> columns_;
  Array<Scalar, Space> values_;
};

}  // namespace heddle::detail
