// ELL, COO, HYB and recursive HYB, as one family: some levels of ELL, then COO for whatever is left. ELL is one level
// as wide as the longest row, and COO is none. HYB's level has the least width that under a third of the rows exceed.
// Recursive HYB applies that rule again to the rows that overflow, for as long as they are enough to fill the device.
#include "heddle/algorithms/sparse/coo_tail.hpp"
#include "heddle/algorithms/sparse/ell_level.hpp"
#include "heddle/algorithms/sparse/row_products.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t most_levels = 8;  // each is a launch

// Padding is tolerated up to this multiple of the entries and rows, and in any matrix too small for it to matter.
constexpr std::int64_t most_slots_per_step = 4;
constexpr std::int64_t harmless_slots = 1 << 16;

EllShape whole_ell(const Planning& planning) {
  const Pattern& pattern = planning.pattern;
  const std::int64_t width = pattern.longest_row(planning.threads);
  const double slots = static_cast<double>(width) * std::max(pattern.rows(), planning.traits.lanes);
  if (slots > static_cast<double>(std::max(harmless_slots, most_slots_per_step * pattern.work()))) {
    throw Declined("padding every row to the longest (" + std::to_string(width) + ") would store " +
                   fixed(slots / static_cast<double>(pattern.entries()), 1) + " slots for each entry");
  }
  return {{}, pattern.rows(), 0, width};
}

std::int64_t hybrid_width(const Pattern& pattern, const EllShape& shape) {
  if (shape.row_count == 0) return 0;
  std::vector<std::int64_t> lengths(shape.row_count);
  for (std::int64_t index = 0; index < shape.row_count; ++index) lengths[index] = pattern.length(shape.row(index));
  const auto pivot = lengths.end() - (shape.row_count + 2) / 3;
  std::nth_element(lengths.begin(), pivot, lengths.end());
  return *pivot - shape.skipped;
}

std::vector<EllShape> levels_for(const Planning& planning, SpmvVariant variant) {
  if (variant == SpmvVariant::coo) return {};
  if (variant == SpmvVariant::ell) return {whole_ell(planning)};
  const Pattern& pattern = planning.pattern;
  // A level should have a group of rows for every thread of a CPU, or for every 16th resident warp of a GPU.
  const std::int64_t least_rows = std::int64_t{planning.traits.workers} * (planning.traits.gpu ? 2 : 8);
  std::vector<EllShape> levels;
  EllShape shape{{}, pattern.rows(), 0, 0};
  do {
    // So few rows would be mostly padding if laid out one to a lane.
    shape.width = shape.row_count < planning.traits.lanes / 2 ? 0 : hybrid_width(pattern, shape);
    EllShape next{{}, 0, shape.skipped + shape.width, 0};
    for (std::int64_t index = 0; index < shape.row_count; ++index) {
      if (pattern.length(shape.row(index)) > next.skipped) next.rows.push_back(shape.row(index));
    }
    next.row_count = static_cast<std::int64_t>(next.rows.size());
    levels.push_back(std::exchange(shape, std::move(next)));
  } while (variant == SpmvVariant::hyb_recursive && shape.row_count >= least_rows && levels.size() < most_levels);
  return levels;
}

template <class Space, class Scalar>
class Hybrid final : public SpmvFormat<Space, Scalar> {
 public:
  Hybrid(const Space& space, const Planning& planning, std::vector<EllShape> shapes)
      : entries_(planning.pattern.entries()),
        all_rows_(scale_chunks(planning.traits, planning.pattern.rows())),
        tail_(space, planning, shapes.empty() ? 0 : shapes.back().skipped + shapes.back().width) {
    for (EllShape& shape : shapes) levels_.emplace_back(space, planning, std::move(shape));
  }

  void load_values(const Space& space, const LazyPlanning& get_planning,
                   const Array<const Scalar, Space>& values) override {
    const Planning planning = get_planning();
    const HostArray<const Scalar> on_host = to_host(space, values);
    for (auto& level : levels_) level.load_values(space, planning, on_host.data());
    tail_.load_values(space, planning, on_host.data());
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    if (levels_.empty()) scale(space, all_rows_, operands);
    for (const auto& level : levels_) level.multiply(space, &level == levels_.data() ? operands : operands.adding());
    tail_.multiply(space, operands);
  }

  std::size_t bytes() const override {
    std::size_t total = tail_.bytes();
    for (const auto& level : levels_) total += level.bytes();
    return total;
  }

  std::string describe() const override {
    std::string widths;
    for (const auto& level : levels_)
      widths += (widths.empty() ? "ELL of width " : " + ") + std::to_string(level.width());
    return widths + (widths.empty() ? "" : ", and ") + percent(tail_.entries(), entries_) + " of the entries in COO";
  }

 private:
  std::int64_t entries_;
  Chunks all_rows_;
  std::vector<EllLevel<Space, Scalar>> levels_;
  CooTail<Space, Scalar> tail_;
};

}  // namespace

template <class Space, class Scalar>
FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::hybrid(const Space& space, const Planning& planning,
                                                                     SpmvVariant variant) {
  return std::make_unique<Hybrid<Space, Scalar>>(space, planning, levels_for(planning, variant));
}

#define HEDDLE_INSTANTIATE(Space, Scalar)                                                                      \
  template FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::hybrid(const Space&, const Planning&, \
                                                                                SpmvVariant);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
