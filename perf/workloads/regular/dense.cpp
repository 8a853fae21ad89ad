// The dense workload: a matrix times itself, in the textbook way. A team takes a tile of the product, and stages the
// tiles that it multiplies in scratch memory.
#include "heddle/perf/workloads/regular/square.hpp"

namespace heddle::perf {
namespace {

template <class Space>
struct DenseProduct {
  static constexpr int largest_side = 2048;  // the check is sequential
  static constexpr int tile = 32;
  static constexpr std::size_t scratch_bytes = sizeof(double) * 3 * tile * tile;
  using Team = typename Kokkos::TeamPolicy<Space>::member_type;

  int side;
  const double* matrix;
  double* product;

  template <class Body>
  KOKKOS_INLINE_FUNCTION void for_each_cell(const Team& team, const Body& body) const {
    for (int row = team.team_rank(); row < tile; row += team.team_size())
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, tile),
                           [&](int column) { body(row, column, row * tile + column); });
    team.team_barrier();
  }

  KOKKOS_INLINE_FUNCTION double at(int row, int column) const {
    return row < side && column < side ? matrix[row * side + column] : 0;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    auto* const left = static_cast<double*>(team.team_shmem().get_shmem(std::size_t{scratch_bytes}));
    double* const right = left + std::ptrdiff_t{tile} * tile;
    double* const sums = right + std::ptrdiff_t{tile} * tile;
    const int tiles = (side + tile - 1) / tile;
    const int top = team.league_rank() / tiles * tile;
    const int first = team.league_rank() % tiles * tile;
    for_each_cell(team, [&](int, int, int cell) { sums[cell] = 0; });
    for (int inner = 0; inner < side; inner += tile) {
      for_each_cell(team, [&](int row, int column, int cell) {
        left[cell] = at(top + row, inner + column);
        right[cell] = at(inner + row, first + column);
      });
      for_each_cell(team, [&](int row, int column, int cell) {
        double sum = sums[cell];
        for (int step = 0; step < tile; ++step) sum += left[row * tile + step] * right[step * tile + column];
        sums[cell] = sum;
      });
    }
    for_each_cell(team, [&](int row, int column, int cell) {
      if (top + row < side && first + column < side) product[(top + row) * side + first + column] = sums[cell];
    });
  }

  static void apply(const Space& space, const SquareJob& job, const double* in, double* out, double* /*spare*/) {
    const int side = job.side;
    const int tiles = (side + tile - 1) / tile;
    Kokkos::TeamPolicy<Space> teams(space, tiles * tiles, detail::is_gpu<Space> ? 8 : 1,
                                    detail::is_gpu<Space> ? tile : 1);
    Kokkos::parallel_for("heddle::regular::dense", teams.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 64)),
                         DenseProduct{side, in, out});
  }

  static std::vector<double> expected(const SquareJob& job, const double* in) { return square_of(job.side, in); }

  static void describe(Run& run, double side) {
    run.explanation = "tiles of 32 x 32 in scratch memory";
    run.flops = 2 * side * side * side;
    run.bytes = 2 * side * side * sizeof(double);
  }
};

}  // namespace

Workload dense_workload() {
  return square_workload<DenseProduct>("dense", "a dense product, as a regular kernel to compare with");
}

}  // namespace heddle::perf
