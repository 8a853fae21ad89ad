#include "heddle/algorithms/wavefront/bits/compare.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "heddle/algorithms/wavefront/bits/anchors.hpp"
#include "heddle/algorithms/wavefront/bits/band.hpp"
#include "heddle/algorithms/wavefront/bits/diagonals.hpp"
#include "heddle/algorithms/wavefront/bits/traceback.hpp"

namespace heddle::detail::bits {
namespace {

// Gives each stage a part of what the stages before it have left, since their number is not known.
class Stages {
 public:
  explicit Stages(const std::function<void(double)>& listener) : listener_(listener) {}

  /// A band that narrows to nothing has done most of its work by the middle row.
  RowProgress next(double part, bool narrowing) {
    if (!listener_) return {};
    const double begin = told_;
    return [this, begin, part, narrowing](double rows) {
      told_ = std::max(told_, begin + (1 - begin) * part * (narrowing ? rows * (2 - rows) : rows));
      listener_(told_);
    };
  }

 private:
  const std::function<void(double)>& listener_;
  double told_ = 0;
};

void explain(const Comparison& comparison, const std::string& words) {
  std::string* const explanation = comparison.options.explanation;
  if (explanation != nullptr) *explanation += (explanation->empty() ? "" : "; ") + words;
}

std::string counted(std::int64_t count, const std::string& one, const std::string& many) {
  return std::to_string(count) + " " + (count == 1 ? one : many);
}

template <class Symbol>
std::optional<int> follow_diagonals(const Comparison& comparison, const Pair<Symbol>& pair,
                                    std::optional<int> scouted) {
  constexpr std::int64_t steps_a_symbol = 6;  // which take about the time of the narrowest band
  constexpr std::int64_t least_kept = 1 << 22;
  const bool aligning = comparison.steps != nullptr;
  const std::int64_t symbols = std::int64_t{pair.rows} + pair.columns;
  std::int64_t steps = steps_a_symbol * symbols / fall_of(comparison.measure) + 256;
  if (aligning) steps = std::min(steps, std::max(symbols, least_kept));
  DiagonalSearch search(comparison.measure);
  const int most = search.most_within(steps);
  if (scouted.value_or(0) > most) return std::nullopt;
  const std::optional<int> distance = search.run(pair, scouted.value_or(most), scouted.has_value(), aligning);
  if (!distance) return distance;
  if (aligning) search.trace(pair, *comparison.steps);
  explain(comparison, "few differences, so diagonal transitions on one thread of the host");
  return distance;
}

// A much shorter sequence is often a subsequence of the longer, and then the rest of that is all the difference.
template <class Symbol>
bool holds_whole(const Comparison& comparison, const Pair<Symbol>& pair) {
  if (pair.rows / 2 < pair.columns) return false;
  int left = pair.columns;
  for (int row = pair.rows; left > 0 && row >= left; --row) left -= pair.down[row - 1] == pair.across[left - 1] ? 1 : 0;
  if (left > 0) return false;
  left = pair.columns;
  for (int row = pair.rows; comparison.steps != nullptr && row > 0; --row) {
    const bool match = left > 0 && pair.down[row - 1] == pair.across[left - 1];
    *comparison.steps += match ? '=' : 'I';
    left -= match ? 1 : 0;
  }
  explain(comparison, "one sequence holds the other, as a scan on the host found");
  return true;
}

// The cost of a path through a chain of anchors, if that is dense over half of the way. A sparse one joins repeats of
// unrelated sequences, and is far from the best path.
template <class Symbol>
std::optional<std::int64_t> cost_by_pieces(const Comparison& comparison, const Pair<Symbol>& pair,
                                           const RowProgress& progress) {
  constexpr int longest_dense = 16384;
  constexpr double least_for_main = 1e9;  // cells; fewer leave a GPU slower than the host
  const std::vector<Pair<Symbol>> pieces = corresponding_pieces(pair);
  int dense = 0;
  for (const Pair<Symbol>& piece : pieces)
    dense += std::max(piece.rows, piece.columns) <= longest_dense ? piece.columns : 0;
  if (dense < pair.columns / 2) return std::nullopt;
  SequenceOptions options;
  options.progress = progress;
  std::int64_t cost = 0;
  for (const Pair<Symbol>& piece : pieces) {
    const Engine& engine = 1.0 * piece.rows * piece.columns >= least_for_main ? comparison.engine : comparison.host;
    cost += distance_of(Comparison{comparison.measure, engine, comparison.host, options}, piece);
  }
  explain(comparison, "a path through " + counted(pieces.size() - 1, "anchor", "anchors") + " bounds the band");
  return cost;
}

template <class Symbol>
std::int64_t sweep_bands(const Comparison& comparison, const Pair<Symbol>& pair, std::optional<int> scouted) {
  const SequenceOptions& options = comparison.options;
  const Measure measure = comparison.measure;
  if (options.shortcuts && holds_whole(comparison, pair)) return pair.rows - pair.columns;
  const bool aligning = comparison.steps != nullptr;
  const Alphabet<Symbol> alphabet(pair);
  const Sweeper sweeper(comparison.engine, measure, CodedPair(comparison.engine, measure, pair, alphabet),
                        options.tile);
  Stages stages(options.progress);
  BandSearch search(measure, pair.rows, pair.columns, sweeper.height(), options.shortcuts);
  if (scouted) search.settle_on(*scouted);
  Pass pass;
  int passes = 1;
  std::int64_t cells = 0;
  constexpr int least_anchored = 1 << 16;  // columns; below which a strip's height hides what a tight band saves
  for (bool may_anchor = pair.columns >= least_anchored;; ++passes) {
    const double part = !search.hopeful() ? 0.03 : aligning ? 0.85 : 0.98;
    pass = sweeper.measure(search.target(), aligning, stages.next(part, options.shortcuts));
    cells += pass.cells;
    if (pass.score <= search.target().bound) break;
    search.widen(pass);
    if (!search.uneven() || !std::exchange(may_anchor, false)) continue;
    if (const auto cost = cost_by_pieces(comparison, pair, stages.next(0, false))) search.settle_on(*cost);
  }
  if (options.explanation != nullptr) {
    const bool gpu = comparison.engine.gpu();
    const std::int64_t permille = std::llround(1000.0 * cells / pair.rows / pair.columns);
    explain(comparison, "bit-parallel tiles of " + to_string(pass.tile) +
                            (options.tile.given() ? "" : " (the model's)") + " on " +
                            counted(pass.workers, gpu ? "warp" : "thread", gpu ? "warps" : "threads"));
    explain(comparison, counted(passes, "pass", "passes") + " over " + std::to_string(permille / 10) + "." +
                            std::to_string(permille % 10) + "% of the cells");
  }
  if (!aligning) return pass.score;

  std::optional<Sweeper> on_host;
  if (comparison.engine.gpu())
    on_host.emplace(comparison.host, measure, CodedPair(comparison.host, measure, pair, alphabet), Tile{});
  const Sweeper& host = on_host ? *on_host : sweeper;
  const RowProgress progress = stages.next(1, false);
  if (measure == Measure::lcs) {
    Traceback<Measure::lcs, Symbol>(pair, sweeper, host, progress, *comparison.steps).run(pass);
  } else {
    Traceback<Measure::edit, Symbol>(pair, sweeper, host, progress, *comparison.steps).run(pass);
  }
  return pass.score;
}

// Appends its steps last first.
template <class Symbol>
std::int64_t compare_middles(const Comparison& comparison, const Pair<Symbol>& pair) {
  const SequenceOptions& options = comparison.options;
  std::string* const steps = comparison.steps;
  if (pair.rows == 0 || pair.columns == 0) {
    if (steps != nullptr) steps->append(pair.rows, 'I').append(pair.columns, 'D');
    explain(comparison, "no cells to work out");
    return pair.rows + pair.columns;
  }
  std::optional<int> scouted;
  if (options.shortcuts) {
    scouted = DiagonalSearch(comparison.measure).scout(pair);
    if (const std::optional<int> distance = follow_diagonals(comparison, pair, scouted)) return *distance;
  }
  // The longer sequence fills the strips better and makes more of them. A given tile says which way round it is meant.
  if (pair.rows >= pair.columns || options.tile.given()) return sweep_bands(comparison, pair, scouted);
  const std::int64_t distance = sweep_bands(comparison, pair.transposed(), scouted);
  if (steps != nullptr) {
    for (char& step : *steps) step = step == 'I' ? 'D' : step == 'D' ? 'I' : step;
  }
  return distance;
}

}  // namespace

template <class Symbol>
std::int64_t distance_of(const Comparison& comparison, Pair<Symbol> pair) {
  const SequenceOptions& options = comparison.options;
  std::string* const steps = comparison.steps;
  if (options.explanation != nullptr) options.explanation->clear();
  if (steps != nullptr) steps->reserve(static_cast<std::size_t>(pair.rows) + pair.columns);
  const int start = options.shortcuts ? pair.trim_start() : 0;
  const int end = options.shortcuts ? pair.trim_end() : 0;
  if (start + end != 0 && options.explanation != nullptr)
    explain(comparison, counted(start + end, "common symbol", "common symbols") + " trimmed from the ends");
  if (steps != nullptr) steps->append(end, '=');
  const std::int64_t distance = compare_middles(comparison, pair);
  if (steps != nullptr) {
    steps->append(start, '=');
    std::reverse(steps->begin(), steps->end());
  }
  if (options.progress) options.progress(1);
  return distance;
}

template std::int64_t distance_of(const Comparison&, Pair<std::uint8_t>);
template std::int64_t distance_of(const Comparison&, Pair<std::uint32_t>);

}  // namespace heddle::detail::bits
