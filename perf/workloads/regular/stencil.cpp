// The stencil workload: ten Jacobi sweeps of a square grid whose border is fixed. Each divides by four, which is exact.
#include "heddle/backends/warp.hpp"
#include "heddle/perf/workloads/regular/square.hpp"

namespace heddle::perf {
namespace {

template <class Space>
struct JacobiSweep {
  static constexpr const char* label = "heddle::regular::stencil";
  static constexpr int largest_side = 8192;
  static constexpr int sweeps = 10;
  static constexpr int piece_columns = detail::is_gpu<Space> ? 128 : largest_side;

  int side;
  int pieces_a_row;
  const double* from;
  double* to;

  KOKKOS_INLINE_FUNCTION void operator()(int piece, const detail::Warp<Space>& warp) const {
    const int row = piece / pieces_a_row;
    const int first = piece % pieces_a_row * piece_columns;
    const int end = first + piece_columns < side ? first + piece_columns : side;
    for (int column = first + warp.lane; column < end; column += warp.size) {
      const int cell = row * side + column;
      const bool border = row == 0 || row == side - 1 || column == 0 || column == side - 1;
      to[cell] = border ? from[cell] : (from[cell - side] + from[cell - 1] + from[cell + 1] + from[cell + side]) / 4;
    }
  }

  static void apply(const Space& space, const SquareJob& job, const double* in, double* out, double* spare) {
    const int side = job.side;
    const int pieces_a_row = (side + piece_columns - 1) / piece_columns;
    for (int left = sweeps; left > 0; --left) {
      double* const to = left % 2 == 1 ? out : spare;
      detail::for_each_warp(space, side * pieces_a_row, JacobiSweep{side, pieces_a_row, in, to});
      in = to;
    }
  }

  static std::vector<double> expected(const SquareJob& job, const double* in) {
    const int side = job.side;
    std::vector<double> grid(in, in + static_cast<std::size_t>(side) * side);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const std::vector<double> old = grid;
      for (int row = 1; row + 1 < side; ++row) {
        for (int cell = row * side + 1; cell + 1 < (row + 1) * side; ++cell)
          grid[cell] = (old[cell - side] + old[cell - 1] + old[cell + 1] + old[cell + side]) / 4;
      }
    }
    return grid;
  }

  static void describe(Run& run, double side) {
    run.explanation = "ten sweeps of a five-point stencil, a launch each";
    run.flops = sweeps * 4 * side * side;
    run.bytes = sweeps * 2 * side * side * sizeof(double);
  }
};

}  // namespace

Workload stencil_workload() {
  return square_workload<JacobiSweep>("stencil", "a five-point stencil, as a regular kernel to compare with");
}

}  // namespace heddle::perf
