// Groups rows into slices, a window at a time. Neighbouring rows stay together where they share diagonals or are about
// as long as each other. The rest of the window is sorted by length, and a row much longer than those after it is
// spread over the lanes of slices of its own. So padding stays small for any matrix.
#include "heddle/algorithms/sparse/slice_layout.hpp"

#include <numeric>

#include "heddle/algorithms/sparse/slice_encoder.hpp"

namespace heddle::detail {
namespace {

// Enough rows to find equals for most lengths, and few enough for their piece of y to stay in the first-level cache.
constexpr int window_rows = 1024;

template <int lanes>
class Slicer {
 public:
  // A GPU lane walks its row alone while the rest of the device may be done, so its rows are kept shorter.
  static constexpr int longest_lane = lanes == 32 ? 128 : most_groups;
  static constexpr int longest_part = lanes * (lanes == 32 ? 32 : most_groups);

  Slicer(const Pattern& pattern, SliceBatch& batch) : pattern_(pattern), batch_(batch), encoder_(batch) {}

  void add_window(std::int32_t first, std::int32_t last) {
    batch_.windows.push_back({first, static_cast<std::int64_t>(batch_.slices.size())});
    loose_.clear();
    for (std::int32_t row = first; row < last; row += lanes) {
      if (row + lanes <= last && add_neighbours(row)) continue;
      for (std::int32_t member = row; member < std::min(row + lanes, last); ++member) {
        if (pattern_.length(member) > longest_lane) {
          add_long_row(member);
        } else {
          loose_.push_back(
              {static_cast<std::uint16_t>(member - first), static_cast<std::uint8_t>(pattern_.length(member))});
        }
      }
    }
    sort_loose();
    for (std::size_t next = 0; next < sorted_.size();) next += add_sorted(first, next);
  }

  // In order of columns, so that huge rows pass over x together and not one after another.
  void add_parts_of_split_rows() {
    std::vector<std::int32_t> slots(batch_.slots.size());
    std::iota(slots.begin(), slots.end(), 0);
    const auto first_column = [this](std::int32_t slot) { return pattern_.indices()[batch_.slots[slot].begin]; };
    std::stable_sort(slots.begin(), slots.end(),
                     [&](std::int32_t a, std::int32_t b) { return first_column(a) < first_column(b); });
    for (const std::int32_t slot : slots) add_spread(batch_.slots[slot], Target::slot, slot);
  }

 private:
  using Lanes = typename SliceEncoder<lanes>::Lanes;

  struct LooseRow {
    std::uint16_t row;  // within the window
    std::uint8_t length;
  };

  const std::int32_t* columns_of(std::int32_t row) const { return pattern_.indices() + pattern_.start(row); }

  bool add_neighbours(std::int32_t first) {
    Lanes of;
    for (int lane = 0; lane < lanes; ++lane) {
      if (pattern_.length(first + lane) > longest_lane) return false;
      of.columns[lane] = columns_of(first + lane);
      of.length[lane] = static_cast<int>(pattern_.length(first + lane));
    }
    const std::int64_t entries = pattern_.start(first + lanes) - pattern_.start(first);
    const std::int64_t slots = of.longest() * lanes;
    // Without column numbers, a slice that is two thirds full moves no more than CSR does.
    if (2 * slots <= 3 * entries && encoder_.add_diagonal(of, Target::consecutive, first)) return true;
    if (16 * slots > 17 * entries) return false;
    encoder_.add_gathered(of, Target::consecutive, first);
    return true;
  }

  // Longest first; equals keep their order, and so their nearness in x.
  void sort_loose() {
    int longest = 0;
    for (const LooseRow& loose : loose_) longest = std::max<int>(longest, loose.length);
    std::array<int, most_groups + 2> starts;
    std::fill_n(starts.begin(), longest + 2, 0);
    for (const LooseRow& loose : loose_) ++starts[longest - loose.length + 1];
    std::partial_sum(starts.begin(), starts.begin() + longest + 2, starts.begin());
    sorted_.resize(loose_.size());
    for (const LooseRow& loose : loose_) sorted_[starts[longest - loose.length]++] = loose;
  }

  // Returns how many of the sorted rows it took.
  std::size_t add_sorted(std::int32_t first, std::size_t next) {
    const std::size_t count = std::min<std::size_t>(lanes, sorted_.size() - next);
    Lanes of;
    std::array<std::uint16_t, lanes> rows;
    rows.fill(no_row);
    int entries = 0;
    for (std::size_t lane = 0; lane < count; ++lane) {
      rows[lane] = sorted_[next + lane].row;
      of.columns[lane] = columns_of(first + rows[lane]);
      of.length[lane] = sorted_[next + lane].length;
      entries += of.length[lane];
    }
    if (of.length[0] >= lanes && 3 * entries < 2 * of.length[0] * lanes) {
      add_long_row(first + rows[0]);
      return 1;
    }
    encoder_.add_gathered(of, Target::listed, first, rows.data());
    return count;
  }

  void add_long_row(std::int32_t row) {
    const EntrySpan whole{pattern_.start(row), pattern_.start(row + 1)};
    if (whole.end - whole.begin <= longest_part) {
      add_spread(whole, Target::row, row);
      return;
    }
    batch_.splits.push_back({row, static_cast<std::int32_t>(batch_.slots.size()), 0});
    for (std::int64_t begin = whole.begin; begin < whole.end; begin += longest_part) {
      batch_.slots.push_back({begin, std::min(begin + longest_part, whole.end)});
      ++batch_.splits.back().slots;
    }
  }

  void add_spread(const EntrySpan& span, Target kind, std::int32_t target) {
    Lanes of;
    of.stride = lanes;
    for (int lane = 0; lane < lanes; ++lane) {
      of.length[lane] = static_cast<int>((span.end - span.begin - lane + lanes - 1) / lanes);
      of.columns[lane] = pattern_.indices() + std::min(span.begin + lane, span.end);
    }
    if (!encoder_.add_diagonal(of, kind, target)) encoder_.add_gathered(of, kind, target);
  }

  const Pattern& pattern_;
  SliceBatch& batch_;
  SliceEncoder<lanes> encoder_;
  std::vector<LooseRow> loose_;
  std::vector<LooseRow> sorted_;
};

template <int lanes>
std::vector<SliceBatch> slice_rows(const Planning& planning) {
  const Pattern& pattern = planning.pattern;
  const int tasks = planning.traits.gpu ? planning.tasks() : threads_for(planning.traits, pattern.work());
  // Windows start where a task does, and a GPU's results must not depend on how many threads planned for it.
  const std::vector<std::int64_t> bounds = pattern.split(tasks, planning.traits.gpu ? window_rows : lanes);
  std::vector<SliceBatch> batches(bounds.size() - 1);
  planning.threads.run("heddle::spmv::sliced::plan", static_cast<int>(batches.size()), [&](int task) {
    SliceBatch own;  // neighbours in the vector would share cache lines
    own.words = WordStream(pattern.work_before(bounds[task + 1]) - pattern.work_before(bounds[task]));
    own.slices.reserve((bounds[task + 1] - bounds[task]) / lanes * 9 / 8 + 16);
    Slicer<lanes> slicer(pattern, own);
    for (std::int64_t first = bounds[task]; first < bounds[task + 1]; first += window_rows) {
      slicer.add_window(first, std::min(first + window_rows, bounds[task + 1]));
    }
    slicer.add_parts_of_split_rows();
    batches[task] = std::move(own);
  });
  return batches;
}

}  // namespace

SliceLayout::SliceLayout(const Planning& planning) {
  const std::vector<SliceBatch> batches =
      planning.traits.lanes == 32 ? slice_rows<32>(planning) : slice_rows<8>(planning);

  struct Start {
    std::int64_t slice, word, step, slot;
  };
  std::vector<Start> starts{{0, 0, 0, 0}};
  for (const SliceBatch& batch : batches) {
    const Start start = starts.back();
    for (const SplitRow& split : batch.splits) {
      splits.push_back({split.row, static_cast<std::int32_t>(split.first_slot + start.slot), split.slots});
    }
    for (const RowBlock& window : batch.windows) windows.push_back({window.row, window.item + start.slice});
    slots.insert(slots.end(), batch.slots.begin(), batch.slots.end());
    starts.push_back({start.slice + static_cast<std::int64_t>(batch.slices.size()), start.word + batch.words.size(),
                      start.step + batch.steps, static_cast<std::int64_t>(slots.size())});
  }
  for (const Start& start : starts) seams.push_back(start.slice);
  windows.push_back({planning.pattern.rows(), starts.back().slice});
  steps = starts.back().step;
  if (std::max(steps, starts.back().word) > std::numeric_limits<std::uint32_t>::max()) {
    throw Declined("its " + std::to_string(planning.pattern.entries()) +
                   " entries need more than 2^32 words of slices");
  }

  slices = allocate<Slice>("heddle::spmv::sliced::slices", starts.back().slice);
  words = allocate<std::int32_t>("heddle::spmv::sliced::words", starts.back().word);
  planning.threads.run("heddle::spmv::sliced::join", static_cast<int>(batches.size()), [&](int task) {
    const Start start = starts[task];
    batches[task].words.copy_to(words.data() + start.word);
    Slice* out = slices.data() + start.slice;
    for (Slice slice : batches[task].slices) {
      slice.first_step += start.step;
      slice.first_word += start.word;
      if (slice.kind() == Target::slot) slice.target += start.slot;
      *out++ = slice;
    }
  });
}

}  // namespace heddle::detail
