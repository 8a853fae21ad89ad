// The least of many noisy times is too low. So the plane only nominates its best tiles, and they are timed afresh, in
// turn with the model's.
#include "heddle/perf/workloads/wavefront/loops/sweep.hpp"

#include <algorithm>
#include <map>

#include "heddle/core/error.hpp"
#include "heddle/perf/collect/simt_counter.hpp"
#include "heddle/perf/collect/timing.hpp"

namespace heddle::perf {
namespace {

struct Entrant {
  SweepRow row;
  PlannedLoop planned;
};

class TileSweep {
 public:
  TileSweep(const Request& request, Loop& loop) : request_(request), loop_(loop) {}

  std::vector<SweepRow> conduct() {
    constexpr int plane_rounds = 3;
    constexpr int final_rounds = 21;
    constexpr int nominees = 4;
    const PlannedLoop chosen = loop_.in_tiles(wavefront_options(request_));
    const Tiling tiling = chosen.tiling.value();
    costs_ = tiling.costs;
    std::vector<Entrant> fresh{
        {{"fresh", tiling.tile.width, tiling.tile.height, 0, tiling.predicted_seconds()}, chosen}};
    time(fresh, final_rounds);

    std::vector<Entrant> plane = plane_of(tiling.loop);
    time(plane, plane_rounds);
    std::vector<SweepRow> rows{fresh[0].row, {"calibration", 0, 0, tiling.calibration_seconds}};
    for (const Entrant& entrant : plane) rows.push_back(entrant.row);

    std::stable_sort(plane.begin(), plane.end(),
                     [](const Entrant& a, const Entrant& b) { return a.row.seconds < b.row.seconds; });
    const Tile described = loop_.in_tiles({{}, CostSource::description}).tiling.value().tile;
    std::vector<Entrant> finals{fresh[0], entrant_for(described)};
    int squares = 0;
    for (std::size_t place = 0; place < plane.size(); ++place) {
      const bool square = is_square(plane[place].row, tiling.loop) && ++squares <= nominees / 2;
      if (place < nominees || square) finals.push_back(plane[place]);
    }
    time(finals, final_rounds);
    const auto report = [&](const char* kind, const SweepRow& row) { rows.emplace_back(row).kind = kind; };
    report("model", finals[0].row);
    report("described", finals[1].row);
    std::stable_sort(finals.begin() + 2, finals.end(),
                     [](const Entrant& a, const Entrant& b) { return a.row.seconds < b.row.seconds; });
    report("best", finals.at(2).row);
    const auto square = std::find_if(finals.begin() + 2, finals.end(),
                                     [&](const Entrant& entrant) { return is_square(entrant.row, tiling.loop); });
    if (square != finals.end()) report("square", square->row);

    // These two are slow, and get few rounds. The model's tile runs beside them, and gives their scale.
    std::vector<Entrant> slow{fresh[0], entrant_for({32, 32}), {{"diagonals"}, loop_.by_diagonals()}};
    time(slow, plane_rounds);
    for (const int index : {1, 2}) slow[index].row.seconds *= finals[0].row.seconds / slow[0].row.seconds;
    report("fixed", slow[1].row);
    report("diagonals", slow[2].row);
    for (const std::vector<Entrant>* entrants : {&finals, &slow})
      std::for_each(entrants->begin(), entrants->end(), [&](const Entrant& entrant) { check(entrant); });
    return rows;
  }

 private:
  // A side that has reached the loop's stands for all longer ones.
  static bool is_square(const SweepRow& row, const TiledLoop& loop) {
    return row.width == row.height || (row.width < row.height ? row.width >= loop.columns : row.height >= loop.rows);
  }

  Entrant entrant_for(Tile tile) {
    const PlannedLoop planned = loop_.in_tiles({tile, CostSource::description, costs_});
    return {{"plane", tile.width, tile.height, 0, planned.tiling.value().predicted_seconds()}, planned};
  }

  // Powers of two, up to the first that covers the loop; of a long side, the largest few.
  std::vector<Entrant> plane_of(const TiledLoop& loop) {
    const auto sides = [&](std::int64_t extent, int least, int most) {
      constexpr std::size_t most_sides = 9;
      std::vector<int> all{least};
      while (all.back() < std::min<std::int64_t>(extent, most)) all.push_back(2 * all.back());
      if (all.size() > most_sides) all.erase(all.begin(), all.end() - most_sides);
      return all;
    };
    const int least = loop.barriers || loop.order == TileOrder::free ? 32 : 8;
    std::vector<Entrant> plane;
    for (const int height : sides(loop.rows, least, loop.barriers ? loop.most.height : 256 * least)) {
      for (const int width : sides(loop.columns, 32, 1 << 16)) {
        if (!loop.resident || loop.resident({static_cast<int>(std::min<std::int64_t>(width, loop.columns)),
                                             static_cast<int>(std::min<std::int64_t>(height, loop.rows))}) > 0)
          plane.push_back(entrant_for({width, height}));
      }
    }
    return plane;
  }

  void run(const Entrant& entrant, int times) {
    for (int time = 0; time < times; ++time) entrant.planned.start();
    loop_.wait();
  }

  void time(std::vector<Entrant>& entrants, int rounds) {
    if (request_.emulated()) {
      for (Entrant& entrant : entrants) entrant.row.seconds = modelled_seconds(entrant);
      return;
    }
    // time_in_turn would warm each up before each sample, which here only doubles the time: all have the same data.
    constexpr double shortest_sample = 1e-3;
    run(entrants[0], 1);
    const int batch = 1 + static_cast<int>(shortest_sample / (seconds_of([&] { run(entrants[0], 1); }) + 1e-7));
    std::vector<std::vector<double>> samples(entrants.size());
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t index = 0; index < entrants.size(); ++index)
        samples[index].push_back(seconds_of([&] { run(entrants[index], batch); }) / batch);
    }
    for (std::size_t index = 0; index < entrants.size(); ++index)
      entrants[index].row.seconds = spread_of(samples[index]).median;
  }

  // The emulator gives the same figure each time, and slowly.
  double modelled_seconds(const Entrant& entrant) {
    const Tile tile = entrant.planned.tiling ? entrant.planned.tiling->tile : Tile{};
    double& seconds = modelled_[to_string(tile)];
    if (seconds != 0) return seconds;
    loop_.reset();
    const Counts counts = count_kernels([&] { run(entrant, 1); });
    if (!counts.model) throw InputError("under simt a sweep needs the device's model: add --explain");
    judge(entrant);
    return seconds = counts.model->seconds;
  }

  void check(const Entrant& entrant) {
    if (request_.emulated()) return;
    loop_.reset();
    run(entrant, 1);
    judge(entrant);
  }

  void judge(const Entrant& entrant) {
    Run outcome;
    loop_.assess(entrant.planned, outcome);
    if (outcome.sound()) return;
    const std::optional<Tiling>& tiling = entrant.planned.tiling;
    throw Error((tiling ? "tiles of " + to_string(tiling->tile) : "diagonals") + " are wrong: " + outcome.mismatch);
  }

  const Request& request_;
  Loop& loop_;
  TileCosts costs_;
  std::map<std::string, double> modelled_;
};

}  // namespace

std::vector<SweepRow> sweep_tiles(const Request& request, Loop& loop) { return TileSweep(request, loop).conduct(); }

}  // namespace heddle::perf
