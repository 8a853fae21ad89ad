// The diagonal format, with a whole iteration in one loop. Each turn updates a strip of rows some way ahead, multiplies
// a strip, and adds its sums, so that the arithmetic of one stage hides the memory traffic of the others. A missing
// entry is masked only where its place is outside the matrix or does not hold a zero.
#include <algorithm>
#include <vector>

#include "heddle/algorithms/sparse/diagonal_values.hpp"
#include "heddle/algorithms/sparse/solver/swept_matrix.hpp"
#include "heddle/algorithms/sparse/solver/tile_order.hpp"

namespace heddle::detail {
namespace {

constexpr int strip_rows = 32;  // their sums fill half of AVX2's registers in f64
constexpr std::int64_t stencil_block_rows = 256;
constexpr std::int64_t most_lead = 4;  // of the updates over the products that need them, in blocks
constexpr std::uint32_t all_rows = ~0U;

template <class Scalar>
constexpr int line_values = cache_line_bytes / static_cast<int>(sizeof(Scalar));

template <class Scalar>
void prefetch_strip(const Scalar* base, std::int64_t at) {
  for (int line = 0; line < strip_rows; line += line_values<Scalar>)
    prefetch(base, (at + line) * std::int64_t{sizeof(Scalar)});
}

// A block's first row, and how far from it the block after starts, which is prefetched meanwhile.
struct Stage {
  std::int64_t row;
  std::int64_t next;
};

template <class Scalar, bool constant>
struct StencilKernel {
  using Lanes = Pack<Kokkos::DefaultHostExecutionSpace, Scalar>;
  static constexpr int packs = strip_rows / Lanes::width;

  int count;
  int first_stored;  // those before it are mirrors, and in cache
  const Diagonal* diagonals;
  const Scalar* values;  // one a diagonal if constant
  const std::uint8_t* masked;
  const std::uint32_t* masks;

  // Writes a whole strip to `out`.
  [[gnu::always_inline]] void multiply(std::int64_t row, std::int64_t next, const Scalar* x, Scalar* out) const {
    Lanes sums[packs];
    for (Lanes& sum : sums) sum = Lanes::all(0);
    if (masked[row / strip_rows] == 0) {
      for (int index = 0; index < count; ++index) add_whole(index, row, next, x, sums);
    } else {
      const std::uint32_t* own = masks + row / strip_rows * count;
      for (int index = 0; index < count; ++index) {
        if (own[index] == all_rows) {
          add_whole(index, row, next, x, sums);
        } else {
          add_masked(index, row, x, own[index], sums);
        }
      }
    }
    for (int pack = 0; pack < packs; ++pack) sums[pack].store(out + pack * Lanes::width);
  }

  [[gnu::always_inline]] void add_whole(int index, std::int64_t row, std::int64_t next, const Scalar* x,
                                        Lanes (&sums)[packs]) const {
    const Scalar* value = constant ? values + index : values + (row + diagonals[index].value_offset);
    const Scalar* factor = x + (row + diagonals[index].column_offset);
    if constexpr (!constant) {
      // A 27-point stencil has more streams than a core follows by itself.
      if (index >= first_stored) prefetch_strip(value, next);
      for (int line = 0; line < strip_rows; line += line_values<Scalar>) prefetch_near(value + strip_rows + line);
    }
    for (int pack = 0; pack < packs; ++pack) {
      sums[pack].add_product(constant ? Lanes::all(*value) : Lanes::load(value + pack * Lanes::width),
                             Lanes::load(factor + pack * Lanes::width));
    }
  }

  [[gnu::always_inline]] void add_masked(int index, std::int64_t row, const Scalar* x, std::uint32_t mask,
                                         Lanes (&sums)[packs]) const {
    const Diagonal diagonal = diagonals[index];
    for (int pack = 0; pack < packs; ++pack, row += Lanes::width, mask >>= Lanes::width) {
      sums[pack].add_product(
          constant ? Lanes::all(values[index]) : Lanes::load(values, row + diagonal.value_offset, mask),
          Lanes::load(x, row + diagonal.column_offset, mask));
    }
  }

  void multiply_rows(std::int64_t row, std::int64_t end, const Scalar* x, Scalar* y) const {
    const StencilKernel own = *this;  // in registers, which stores to y cannot alias
    for (; row < end; row += strip_rows) {
      Scalar last[strip_rows];
      prefetch_strip(x, row + stencil_block_rows + own.diagonals[own.count - 1].column_offset);
      own.multiply(row, stencil_block_rows, x, row + strip_rows <= end ? y + row : last);
      if (row + strip_rows > end) std::copy_n(last, end - row, y + row);
    }
  }

  // Multiplies and sums one whole block, and updates another that the first does not read, unless its row is negative.
  void fuse(Stage product, Stage update, const SweptWork<Scalar>& given) const {
    const StencilKernel own = *this;
    const SweptWork<Scalar> work = given;
    typename decltype(work.sum)::Running sums;
    for (std::int64_t done = 0; done < stencil_block_rows; done += strip_rows) {
      if (update.row >= 0) {
        const std::int64_t row = update.row + done;
        prefetch_strip(work.update.p, row + update.next);
        prefetch_strip(work.update.r, row + update.next);
        prefetch_strip(work.update.s, row + update.next);
        if (work.update.weights.mask != 0) prefetch_strip(work.update.weights.values, row + update.next);
        if (work.update.correction != nullptr) prefetch_strip(work.update.correction, row + update.next);
        for (int pack = 0; pack < packs; ++pack) work.update.update(row + pack * Lanes::width);
      }
      const std::int64_t row = product.row + done;
      own.multiply(row, product.next, work.update.p, work.s + row);
      for (int pack = 0; pack < packs; ++pack) work.sum.add(row + pack * Lanes::width, sums);
    }
    work.sum.finish(product.row / stencil_block_rows, sums, {});
  }
};

template <class Scalar>
class Stencil final : public SweptMatrix<Scalar> {
 public:
  Stencil(Sweep sweep, DiagonalLayout layout, std::int64_t rows)
      : SweptMatrix<Scalar>(std::move(sweep)),
        layout_(std::move(layout)),
        rows_(rows),
        count_(static_cast<int>(layout_.offsets.size())),
        masked_(allocate<std::uint8_t>("heddle::cg::stencil::masked", (rows + strip_rows - 1) / strip_rows)),
        masks_(allocate<std::uint32_t>("heddle::cg::stencil::masks", masked_.size() * count_)) {}

  void load_values(const Planning& planning, const Scalar* values) override {
    const DiagonalValues<Scalar> stored(planning, layout_, values);
    diagonals_ = stored.diagonals;
    form_ = stored.form;
    values_ = stored.values;
    // Half the cache was the best share on two Ice Lake cores.
    const std::size_t streams = 5 + values_.size() / rows_;
    const auto cached_rows = static_cast<std::int64_t>(planning.traits.near_cache_bytes / 2 / streams / sizeof(Scalar));
    order_.emplace(this->sweep_, stencil_block_rows, layout_.offsets, cached_rows);
    const auto strips = static_cast<std::int64_t>(masked_.size());
    planning.threads.run_ranges("heddle::cg::stencil::masks", strips, [this](std::int64_t begin, std::int64_t end) {
      for (std::int64_t strip = begin; strip < end; ++strip) mask(strip);
    });
  }

  void iterate(const Sweep& coupled, int thread, const SweptWork<Scalar>& work) const override {
    const std::int64_t* bounds = coupled.bounds().data();
    const std::int64_t end = coupled.first_block(thread + 1);
    const auto whole = [&](std::int64_t block) { return bounds[block + 1] - bounds[block] == stencil_block_rows; };
    const auto stage = [&](const std::vector<std::int64_t>& blocks, std::int64_t at) {
      return Stage{bounds[blocks[at]], bounds[blocks[std::min(at + 1, end - 1)]] - bounds[blocks[at]]};
    };
    std::int64_t updated = coupled.first_block(thread);
    for (std::int64_t at = updated; at < end; ++at) {
      for (; updated < order_->needed[at]; ++updated) {
        const std::int64_t behind = order_->updates[updated];
        if (!coupled.early(behind)) work.update(behind, bounds[behind], bounds[behind + 1], {});
      }
      const std::int64_t block = order_->products[at];
      if (!whole(block)) {
        multiply(block, work.update.p, work.s);
        work.sum(block, bounds[block], bounds[block + 1], {});
        continue;
      }
      const bool due = updated < order_->needed[std::min(at + most_lead, end - 1)];
      const bool joins = due && whole(order_->updates[updated]) && !coupled.early(order_->updates[updated]);
      const Stage update = joins ? stage(order_->updates, updated++) : Stage{-1, 0};
      with_kernel([&](const auto& kernel) { kernel.fuse(stage(order_->products, at), update, work); });
    }
  }

  void multiply(std::int64_t block, const Scalar* x, Scalar* y) const override {
    const std::int64_t* bounds = this->sweep_.bounds().data();
    with_kernel([&](const auto& kernel) { kernel.multiply_rows(bounds[block], bounds[block + 1], x, y); });
  }

  void copy_diagonal(std::int64_t block, Scalar* diagonal) const override {
    const auto main = std::find(layout_.offsets.begin(), layout_.offsets.end(), 0) - layout_.offsets.begin();
    for (std::int64_t row = this->sweep_.bounds()[block], end = this->sweep_.bounds()[block + 1]; row < end; ++row) {
      const bool present = main < count_ && (present_in(row / lanes, main) >> row % lanes & 1U) != 0;
      diagonal[row] = present ? values_[form_ == Form::constant ? main : row + diagonals_[main].value_offset] : 0;
    }
  }

  std::size_t bytes() const override {
    const std::size_t strips = std::count(masked_.data(), masked_.data() + masked_.size(), 1);
    return bytes_of(values_, masked_) + strips * count_ * sizeof(std::uint32_t);
  }

  std::string describe() const override {
    return "a stencil of " + std::to_string(count_) + " diagonals" +
           (form_ == Form::constant    ? ", each with one value"
            : form_ == Form::symmetric ? ", of which symmetry leaves " + std::to_string((count_ + 1) / 2) + " to store"
                                       : "") +
           (order_->tiles > 1 ? ", swept in " + std::to_string(order_->tiles) + " tiles" : "");
  }

 private:
  using Form = typename DiagonalValues<Scalar>::Form;
  static constexpr int lanes = lanes_of<Kokkos::DefaultHostExecutionSpace>;

  template <class Use>
  void with_kernel(const Use& use) const {
    const int first_stored = form_ == Form::symmetric ? count_ / 2 : 0;
    if (form_ == Form::constant)
      return use(StencilKernel<Scalar, true>{count_, first_stored, diagonals_.data(), values_.data(), masked_.data(),
                                             masks_.data()});
    use(StencilKernel<Scalar, false>{count_, first_stored, diagonals_.data(), values_.data(), masked_.data(),
                                     masks_.data()});
  }

  // A bit for each of a slice's rows that has an entry on the diagonal.
  std::uint32_t present_in(std::int64_t slice, std::int64_t index) const {
    if (slice * lanes >= rows_) return 0;
    return layout_.has_holes[slice] != 0 ? layout_.masks[slice * count_ + index] : 0xFF;
  }

  void mask(std::int64_t strip) {
    const std::int64_t first = strip * strip_rows;
    bool any = false;
    for (int index = 0; index < count_; ++index) {
      std::uint32_t present = 0;
      for (int row = 0; row < strip_rows; row += lanes) present |= present_in((first + row) / lanes, index) << row;
      const std::int64_t column = first + diagonals_[index].column_offset;
      bool harmless = form_ != Form::constant && column >= 0 && std::max(first, column) + strip_rows <= rows_;
      for (std::uint32_t holes = ~present; holes != 0 && harmless; holes &= holes - 1)
        harmless = values_[first + lowest_bit(holes) + diagonals_[index].value_offset] == 0;
      masks_[strip * count_ + index] = harmless ? all_rows : present;
      any |= !harmless && present != all_rows;
    }
    masked_[strip] = any ? 1 : 0;
  }

  DiagonalLayout layout_;
  std::int64_t rows_;
  int count_;
  HostArray<std::uint8_t> masked_;  // for each strip, whether any of its masks lacks a row
  HostArray<std::uint32_t> masks_;  // for each strip and diagonal
  Form form_ = Form::general;
  std::vector<Diagonal> diagonals_;
  HostArray<Scalar> values_;
  std::optional<TileOrder> order_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<SweptMatrix<Scalar>> SweptMatrix<Scalar>::stencil(const Planning& planning, const Scalar* values) {
  constexpr double least_fill =
      0.6;  // a folded matrix moves as much for its entries as such diagonals do for all places
  const Pattern& pattern = planning.pattern;
  std::optional<Sweep> sweep = Sweep::share_equal_blocks(planning.traits, pattern, stencil_block_rows);
  if (!sweep) return nullptr;
  pattern.check(planning.threads);
  auto found = DiagonalLayout::find(planning, least_fill);
  auto* layout = std::get_if<DiagonalLayout>(&found);
  if (layout == nullptr) return nullptr;
  std::vector<Reach> reaches;
  for (std::int64_t row = 0; row < pattern.rows(); row += stencil_block_rows) {
    const std::int64_t last = row + stencil_block_rows - 1 + std::max(layout->offsets.back(), 0);
    reaches.push_back({std::max<std::int64_t>(row + std::min(layout->offsets.front(), 0), 0),
                       std::min<std::int64_t>(last, pattern.rows() - 1), row});
  }
  sweep->order(reaches);
  auto matrix = std::make_unique<Stencil<Scalar>>(std::move(*sweep), std::move(*layout), pattern.rows());
  matrix->load_values(planning, values);
  return matrix;
}

template std::unique_ptr<SweptMatrix<float>> SweptMatrix<float>::stencil(const Planning&, const float*);
template std::unique_ptr<SweptMatrix<double>> SweptMatrix<double>::stencil(const Planning&, const double*);

}  // namespace heddle::detail
