// The tiling workload, which the tiling study runs: a random loop of a given shape, whose output is a sweep of tiles.
#include "heddle/perf/workloads/wavefront/loops/grid_loop.hpp"
#include "heddle/perf/workloads/wavefront/loops/pair_loop.hpp"
#include "heddle/perf/workloads/wavefront/loops/sweep.hpp"

namespace heddle::perf {
namespace {

struct CommonSubsequence {
  using Item = std::uint32_t;
  using Cell = detail::LcsCell;

  Cell cell(const Item* first, const Item* second) const { return {first, second}; }

  Result answer(const HostArray<const int>& last_column) const {
    return {{"length", std::int64_t{last_column.size() == 0 ? 0 : last_column[last_column.size() - 1]}}};
  }

  Result expected(const std::vector<Item>& first, const std::vector<Item>& second) const {
    return {{"length", std::int64_t{plain_lcs_length(first, second)}}};
  }
};

std::unique_ptr<Loop> load_swept_loop(const Request& request) {
  if (request.option("--loop") == "gauss-seidel") return grid_loop(request, {});
  const Shape shape = parse_shape(request.inputs.at(0));
  constexpr double bytes_a_symbol = 800;  // a sweep holds the edges of all its plans
  require_memory(request.inputs[0], bytes_a_symbol * (shape.rows + shape.columns));
  const auto drawn = [&](int size, std::uint64_t seed) {
    std::vector<std::uint32_t> symbols(size);
    for (int index = 0; index < size; ++index) symbols[index] = detail::below(detail::draw(seed, index), 4);
    return symbols;
  };
  return pair_loop(request, CommonSubsequence{}, drawn(shape.rows, 2 * request.seed),
                   drawn(shape.columns, 2 * request.seed + 1));
}

void write_sweep(const Request& request, Loop& loop, const std::string& path) {
  std::string text;
  for (const SweepRow& row : sweep_tiles(request, loop)) {
    text += row.kind + "\t";
    detail::append(text, row.width, '\t');
    detail::append(text, row.height, '\t');
    detail::append(text, row.seconds, '\t');
    detail::append(text, row.predicted_seconds, '\n');
  }
  detail::write_lines(path, text, 0, {});
}

}  // namespace

Workload tiling_workload() {
  return loop_workload("tiling", "a random wavefront, whose --output is the times of a sweep of tiles",
                       {"ROWSxCOLUMNS"},
                       {{"--loop", "lcs|gauss-seidel", "One that keeps only edges, or one in place (default lcs)"}},
                       load_swept_loop, write_sweep);
}

}  // namespace heddle::perf
