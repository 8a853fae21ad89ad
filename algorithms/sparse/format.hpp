// What every storage format of a product implements, and what it is built from. Formats are planned by host threads
// and their arrays are then placed on the device, which on a CPU copies nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "heddle/algorithms/sparse/pattern.hpp"
#include "heddle/algorithms/sparse/spmv_options.hpp"
#include "heddle/backends/pack.hpp"
#include "heddle/core/csr_matrix.hpp"

namespace heddle::detail {

/// The part of planning that depends on no template argument.
struct Planning {
  Traits traits;
  HostThreads threads;
  Pattern pattern;
  SpmvOptions options;

  int tasks() const { return threads.tasks_for(pattern.work()); }
};

using LazyPlanning = std::function<Planning()>;

template <class Scalar>
struct Operands {
  Scalar alpha;
  const Scalar* x;
  Scalar beta;
  Scalar* y;

  /// Sets y[row] from its row's sum.
  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t row, Scalar sum) const {
    y[row] = beta == 0 ? alpha * sum : alpha * sum + beta * y[row];
  }

  /// The same for a pack of neighbouring rows.
  template <class Sums>
  KOKKOS_FORCEINLINE_FUNCTION void finish_pack(std::int64_t row, const Sums& sums) const {
    Sums result = Sums::all(0);
    result.add_product(Sums::all(alpha), sums);
    if (beta != 0) result.add_product(Sums::all(beta), Sums::load(y + row));
    result.store(y + row);
  }

  /// The same for a pack of rows counted from `first`.
  template <class Index, class Sums>
  KOKKOS_FORCEINLINE_FUNCTION void finish_listed(std::int64_t first, const Index* rows, const Sums& sums) const {
    Sums result = Sums::all(0);
    result.add_product(Sums::all(alpha), sums);
    Scalar values[Sums::width];
    if (beta != 0) {
      for (int lane = 0; lane < Sums::width; ++lane) values[lane] = y[first + rows[lane]];
      result.add_product(Sums::all(beta), Sums::load(values));
    }
    result.store(values);
    Scalar* const base = y + first;
    for (int lane = 0; lane < Sums::width; ++lane) base[rows[lane]] = values[lane];
  }

  /// The operands of a later pass, which adds to what the first has left in y.
  Operands adding() const { return {alpha, x, 1, y}; }
};

/// Where a block of rows starts: its first row, a multiple of the lanes, and its first item in the format.
struct RowBlock {
  std::int64_t row;
  std::int64_t item;
};

template <class Space, class Scalar>
class SpmvFormat {
 public:
  using Values = Array<const Scalar, Space>;

  SpmvFormat() = default;
  SpmvFormat(const SpmvFormat&) = delete;
  SpmvFormat& operator=(const SpmvFormat&) = delete;
  virtual ~SpmvFormat() = default;

  /// Takes the matrix's values, in CSR order. It is called before the first product. Only a format that converts them
  /// asks for the planning, which on a GPU fetches the pattern.
  virtual void load_values(const Space& space, const LazyPlanning& get_planning, const Values& values) = 0;
  virtual void multiply(const Space& space, const Operands<Scalar>& operands) const = 0;
  /// The bytes that a product moves, beyond one read of x and one write of y.
  virtual std::size_t bytes() const = 0;
  virtual std::string describe() const = 0;

  /// The blocks that a CPU thread can multiply one at a time, and then their end; empty if the format has none. A block
  /// is small enough to stay in cache while other work is done on its rows.
  const std::vector<RowBlock>& row_blocks() const { return row_blocks_; }
  /// Sets the block's rows of y, on the calling thread.
  virtual void multiply_block(std::size_t /*block*/, const Operands<Scalar>& /*operands*/) const {}

 protected:
  /// Runs `kernel`, whose `chunks` it replaces, on one block.
  template <class Kernel>
  void run_block([[maybe_unused]] std::size_t block, [[maybe_unused]] Kernel kernel) const {
    if constexpr (!is_gpu<Space>) {
      const std::int64_t items[2] = {row_blocks_[block].item, row_blocks_[block + 1].item};
      kernel.chunks = {items, 0, 0};
      call_with_warp<Warp<Space>, Kernel>(&kernel, 0);
    }
  }

  std::vector<RowBlock> row_blocks_;
};

template <class Space, class Scalar>
using FormatPointer = std::unique_ptr<SpmvFormat<Space, Scalar>>;

template <class Space, class Scalar, class Offset>
using MatrixOn = CsrMatrix<typename Space::memory_space, Scalar, Offset>;

/// The formats that work on the caller's arrays. Like those below, each has a source file of its own.
template <class Space, class Scalar, class Offset>
struct InPlaceFormats {
  using Matrix = MatrixOn<Space, Scalar, Offset>;
  static FormatPointer<Space, Scalar> csr(const Planning& planning, const Matrix& matrix, bool lanes_per_row);
  static FormatPointer<Space, Scalar> merge(const Space& space, const Planning& planning, const Matrix& matrix);
  static FormatPointer<Space, Scalar> kokkos_kernels(const Matrix& matrix);
  static void multiply_once(const Space& space, const Matrix& matrix, const Operands<Scalar>& operands);
};

struct DiagonalLayout;

/// The formats that convert the matrix. They throw Declined where it does not suit them.
template <class Space, class Scalar>
struct ConvertedFormats {
  static FormatPointer<Space, Scalar> hybrid(const Space& space, const Planning& planning, SpmvVariant variant);
  static FormatPointer<Space, Scalar> blocked(const Space& space, const Planning& planning);
  static FormatPointer<Space, Scalar> sliced(const Space& space, const Planning& planning);
  static FormatPointer<Space, Scalar> diagonal(const Space& space, const Planning& planning, DiagonalLayout layout);
  static FormatPointer<Space, Scalar> tiled(const Space& space, const Planning& planning);
};

}  // namespace heddle::detail

// The short list of types for which a source file instantiates its templates: it defines HEDDLE_INSTANTIATE with
// two or three parameters and passes one of these to HEDDLE_FOR_EACH_SPACE.
#define HEDDLE_EACH_SCALAR(Space) HEDDLE_INSTANTIATE(Space, float) HEDDLE_INSTANTIATE(Space, double)
#define HEDDLE_EACH_SCALAR_AND_OFFSET(Space)      \
  HEDDLE_INSTANTIATE(Space, float, std::int32_t)  \
  HEDDLE_INSTANTIATE(Space, float, std::int64_t)  \
  HEDDLE_INSTANTIATE(Space, double, std::int32_t) \
  HEDDLE_INSTANTIATE(Space, double, std::int64_t)
