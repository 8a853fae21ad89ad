// A shared machine's speed drifts by more than good tiles differ, so each sample counts against one of the model's tile
// that is taken next to it. And the least of many noisy times is too low, so the plane only nominates its best tiles,
// which are timed afresh.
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
    const auto is_faster = [](const Entrant& a, const Entrant& b) { return a.row.seconds < b.row.seconds; };
    test_predictions();
    const TiledLoop loop = chosen_.planned.tiling.value().loop;
    std::vector<Entrant> plane = plane_of(loop);
    time(plane, plane_rounds);
    std::vector<Entrant> slow{entrant_for("fixed", {32, 32}), {{"diagonals"}, loop_.by_diagonals()}};
    time(slow, plane_rounds);

    std::stable_sort(plane.begin(), plane.end(), is_faster);
    std::vector<Entrant> finals{
        entrant_for("described", loop_.in_tiles({{}, CostSource::description}).tiling.value().tile)};
    int squares = 0;
    for (std::size_t place = 0; place < plane.size(); ++place) {
      const bool square = is_square(plane[place].row, loop) && ++squares <= nominees / 2;
      if (place < nominees || square) finals.push_back(plane[place]);
    }
    time(finals, final_rounds);
    std::stable_sort(finals.begin() + 1, finals.end(), is_faster);

    const double model_seconds = spread_of(chosen_samples_).median;
    const auto report = [&](const std::string& kind, const SweepRow& row) {
      rows_.push_back({kind, row.width, row.height, row.seconds * model_seconds, row.predicted_seconds});
    };
    report("model", {"", chosen_.row.width, chosen_.row.height, 1, chosen_.row.predicted_seconds});
    report("described", finals[0].row);
    report("best", finals.at(1).row);
    const auto square = std::find_if(finals.begin() + 1, finals.end(),
                                     [&](const Entrant& entrant) { return is_square(entrant.row, loop); });
    if (square != finals.end()) report("square", square->row);
    for (const std::vector<Entrant>* entrants : {&slow, &plane}) {
      for (const Entrant& entrant : *entrants) report(entrant.row.kind, entrant.row);
    }
    check(chosen_);
    for (const std::vector<Entrant>* entrants : {&finals, &slow})
      std::for_each(entrants->begin(), entrants->end(), [&](const Entrant& entrant) { check(entrant); });
    return rows_;
  }

 private:
  // Plans afresh a few times, and times each plan at once. The first is the one that the others meet.
  void test_predictions() {
    constexpr int plans = 3;
    constexpr int samples = 9;
    constexpr double shortest_sample = 1e-3;
    for (int count = request_.emulated() ? 1 : plans; count > 0; --count) {
      const PlannedLoop planned = loop_.in_tiles(wavefront_options(request_));
      const Tiling& tiling = planned.tiling.value();
      Entrant fresh{{"fresh", tiling.tile.width, tiling.tile.height, 0, tiling.predicted_seconds()}, planned};
      if (rows_.empty()) {
        chosen_ = fresh;
        if (!request_.emulated()) batch_ += static_cast<int>(shortest_sample / (sample(fresh) + 1e-7));
      }
      std::vector<double> seconds(samples);
      for (double& each : seconds) each = sample(fresh);
      fresh.row.seconds = spread_of(seconds).median;
      rows_.push_back(fresh.row);
      rows_.push_back({"calibration", 0, 0, tiling.calibration_seconds});
    }
  }

  // A side that has reached the loop's stands for all longer ones.
  static bool is_square(const SweepRow& row, const TiledLoop& loop) {
    return row.width == row.height || (row.width < row.height ? row.width >= loop.columns : row.height >= loop.rows);
  }

  Entrant entrant_for(const std::string& kind, Tile tile) {
    const PlannedLoop planned = loop_.in_tiles({tile, CostSource::description, chosen_.planned.tiling.value().costs});
    return {{kind, tile.width, tile.height, 0, planned.tiling.value().predicted_seconds()}, planned};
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
    const int narrowest = loop.barriers ? 8 : 32;  // scratch leaves a tall tile few columns
    std::vector<Entrant> plane;
    for (const int height : sides(loop.rows, least, loop.barriers ? loop.most.height : 256 * least)) {
      for (const int width : sides(loop.columns, narrowest, 1 << 16)) {
        if (!loop.resident || loop.resident({static_cast<int>(std::min<std::int64_t>(width, loop.columns)),
                                             static_cast<int>(std::min<std::int64_t>(height, loop.rows))}) > 0)
          plane.push_back(entrant_for("plane", {width, height}));
      }
    }
    return plane;
  }

  void run(const Entrant& entrant, int times) {
    for (int time = 0; time < times; ++time) entrant.planned.start();
    loop_.wait();
  }

  double sample(const Entrant& entrant) {
    return request_.emulated() ? modelled_seconds(entrant) : seconds_of([&] { run(entrant, batch_); }) / batch_;
  }

  // Leaves in each its time over that of the model's tile, which runs between the two of each pair.
  void time(std::vector<Entrant>& entrants, int rounds) {
    std::vector<std::vector<double>> ratios(entrants.size());
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t first = 0; first < entrants.size(); first += 2) {
        const double before = sample(entrants[first]);
        const double chosen = chosen_samples_.emplace_back(sample(chosen_));
        ratios[first].push_back(before / chosen);
        if (first + 1 < entrants.size()) ratios[first + 1].push_back(sample(entrants[first + 1]) / chosen);
      }
    }
    for (std::size_t index = 0; index < entrants.size(); ++index)
      entrants[index].row.seconds = spread_of(ratios[index]).median;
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
  Entrant chosen_;
  std::vector<double> chosen_samples_;
  int batch_ = 1;
  std::vector<SweepRow> rows_;
  std::map<std::string, double> modelled_;
};

}  // namespace

std::vector<SweepRow> sweep_tiles(const Request& request, Loop& loop) { return TileSweep(request, loop).conduct(); }

}  // namespace heddle::perf
