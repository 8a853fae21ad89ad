#include "heddle/algorithms/wavefront/bits/sweeper.hpp"

#include <algorithm>

#include "heddle/algorithms/wavefront/tile_model.hpp"

namespace heddle::detail::bits {
namespace {

// A CPU's were measured on a Zen 3 core, and only their proportions matter. A GPU's follow from the latencies of a step
// and of a round trip to its second-level cache.
TileCosts described_costs(bool gpu, int height) {
  TileCosts costs;
  costs.cell = (gpu ? 40e-9 : 6.5e-9) / height;
  costs.start = gpu ? 1e-6 : 60e-9;
  costs.synchronization = gpu ? 1e-6 : 250e-9;
  costs.launch = gpu ? 0 : 10e-6;
  return costs;
}

std::int64_t divide_up(std::int64_t count, std::int64_t unit) { return (count + unit - 1) / unit; }

}  // namespace

Pass Sweeper::measure(const Target& target, bool save, const RowProgress& progress) const {
  return run(Edge{}, target, true, save, progress);
}

Pass Sweeper::divide(const Edge& top, const Target& target) const { return run(top, target, false, true, {}); }

void Sweeper::choose_tile(Pass& pass, int strips, std::int64_t band, bool narrowing, std::size_t table_size) const {
  constexpr int widest = 8192;                     // whose keys and edge still leave the table in the nearest cache
  constexpr int narrowest = 256;                   // of which the start takes a sixth
  constexpr std::int64_t least_shared = 8192;      // steps, about 50 microseconds on a CPU
  constexpr std::size_t tables_budget = 64 << 20;  // matters only to huge alphabets on a GPU
  const int height = shape_.height;
  const int workers = !engine_.gpu() && strips * band < least_shared ? 1 : std::min(engine_.workers(), strips);
  Tile tile{widest, height};
  if (tile_.given()) {
    tile.width = tile_.width;
    tile.height *=
        std::clamp<std::int64_t>(divide_up(tile_.height - height / 2, height), 1, engine_.most_strips_a_tile());
  } else if (workers > 1) {
    // A band is a loop with a skew of one. It narrows to nothing, and must have tiles for all until nearly then.
    const std::int64_t usual = narrowing ? band / 4 : band;
    TiledLoop loop{std::int64_t{strips} * height, std::max<std::int64_t>(usual, 1), narrowing ? 1 : 0, workers};
    loop.multiple = {64, height};
    loop.most = {static_cast<int>(std::clamp<std::int64_t>(usual / workers, narrowest, widest)), height};
    tile.width = best_tile(loop, described_costs(engine_.gpu(), height)).width;
  }
  const int stack = tile.height / height;
  const std::int64_t abreast = band / (std::int64_t{tile.width} + (narrowing ? tile.height : 0)) + 1;
  const auto affordable = static_cast<std::int64_t>(tables_budget / (table_size * stack));
  pass.tile = tile;
  pass.workers = static_cast<int>(std::min<std::int64_t>(
      {workers, divide_up(strips, stack), abreast, engine_.gpu() ? std::max<std::int64_t>(affordable, 1) : workers}));
}

// To tell of progress, the pass is cut into launches that are long enough for their starts and ends not to count.
void Sweeper::launch(Sweep sweep, const Pass& pass, int strips, std::int64_t band, const RowProgress& progress) const {
  constexpr std::int64_t steps_between_news = 1 << 24;  // for each worker: a tenth of a second on a CPU
  std::int64_t each = strips;
  if (progress) each = std::max<std::int64_t>(steps_between_news / band / sweep.stack, 8) * sweep.stack * pass.workers;
  for (sweep.first_strip = 0; sweep.first_strip < strips; sweep.first_strip = sweep.end_strip) {
    sweep.end_strip = static_cast<int>(std::min<std::int64_t>(sweep.first_strip + each, strips));
    if (sweep.first_strip != 0) {
      std::int32_t state = 0;
      engine_.copy_out(&state, &sweep.boundaries[sweep.first_strip].state, sizeof(state));
      if (state != Boundary::finished) return;
      engine_.clear(sweep.tickets, sizeof(*sweep.tickets));
      progress(static_cast<double>(sweep.first_strip) / strips);
    }
    engine_.launch(measure_, sweep, pass.workers);
  }
}

// A whole pass ends on the target's row, so its first strip is padded. Any other ends on its last saved edge.
Pass Sweeper::run(const Edge& top, const Target& target, bool whole, bool save, const RowProgress& progress) const {
  const int height = shape_.height;
  const int rows = target.row - top.row;
  int strips = static_cast<int>(divide_up(rows, height));
  Sweep sweep{};
  sweep.codes = codes_.from(top.row, top.first);
  sweep.padding = whole ? strips * height - rows : 0;
  sweep.columns = target.column - top.first;
  sweep.diagonal = sweep.columns - rows;
  sweep.bound = target.bound - top.first_score;

  const int last = top.last - top.first;
  const auto last_score = static_cast<std::int32_t>(rise_over(Solo{}, measure_, top.drops, 0, last));
  const Boundary start{Boundary::finished, 0, 0, last, last_score};
  const std::int64_t highest = std::max<std::int64_t>({sweep.reach(0, last, last_score), last, sweep.diagonal});
  const std::int64_t lowest = (sweep.diagonal - sweep.bound - slack) / 2 - 1;
  const std::int64_t band = std::clamp<std::int64_t>(highest - lowest + height, 1, std::max(sweep.columns, 1));

  int saved_edges = 0;
  if (save && strips > 1) {
    // Each edge more spares a share of the passes below, which all together redo about 1 / edges of this one.
    const std::int64_t budget = std::max<std::int64_t>(4 * (rows + band), 8 << 20);
    sweep.save_every = static_cast<int>(divide_up(strips, std::max<std::int64_t>(budget / band, 4)));
    saved_edges = (strips - 1) / sweep.save_every;
    if (!whole) strips = saved_edges * sweep.save_every;
    sweep.saved_pitch = band;
  }

  Pass pass;
  sweep.table_bytes = table_bytes(sweep.codes, shape_);
  choose_tile(pass, strips, band, band < sweep.columns || sweep.bound < rows, sweep.table_bytes);
  sweep.tile_width = pass.tile.width;
  sweep.stack = pass.tile.height / height;

  const std::size_t tables_size = sweep.table_bytes * sweep.stack * pass.workers;
  const auto tables =
      sweep.codes.keying == Keying::local ? engine_.zeros<char>(tables_size) : engine_.unset<char>(tables_size);
  const auto edge = engine_.zeros<std::uint8_t>(std::min<std::int64_t>(sweep.columns, rows + highest) + 2 * shape_.lag);
  const auto boundaries = engine_.zeros<Boundary>(strips + 2);  // the last one's cache line holds the tickets
  std::shared_ptr<std::uint8_t> saved;
  if (sweep.save_every != 0) saved = engine_.unset<std::uint8_t>(strips / sweep.save_every * sweep.saved_pitch);
  sweep.tables = tables.get();
  sweep.edge = edge.get() + shape_.lag;
  sweep.boundaries = boundaries.get();
  sweep.tickets = &sweep.boundaries[strips + 1].state;
  sweep.saved = saved.get();
  if (last != 0) engine_.copy_in(sweep.edge, top.drops, last);
  engine_.copy_in(sweep.boundaries, &start, sizeof(start));
  launch(sweep, pass, strips, band, progress);

  const std::shared_ptr<Boundary> results = engine_.on_host(boundaries, strips + 1);
  const auto row_under = [&](int strip) { return top.row + std::max(strip * height - sweep.padding, 0); };
  for (int strip = 0; strip < strips; ++strip) {
    const Boundary& below = results.get()[strip + 1];
    if (below.state == Boundary::dead) {
      pass.row = row_under(strip);
      pass.score = target.bound + below.first_score;
      return pass;
    }
    pass.cells += std::int64_t{below.last - below.first} * (row_under(strip + 1) - row_under(strip));
  }
  const Boundary& bottom = results.get()[strips];
  pass.row = row_under(strips);
  pass.score = top.first_score + bottom.last_score + (sweep.columns - bottom.last);
  if (saved_edges == 0 || (whole && pass.score > target.bound)) return pass;
  pass.storage = engine_.on_host(saved, saved_edges * sweep.saved_pitch);
  for (int index = 0; index < saved_edges; ++index) {
    const int strip = (index + 1) * sweep.save_every;
    const Boundary& kept = results.get()[strip];
    pass.edges.push_back({row_under(strip), top.first + kept.first, top.first + kept.last,
                          top.first_score + kept.first_score, pass.storage.get() + index * sweep.saved_pitch});
  }
  return pass;
}

}  // namespace heddle::detail::bits
