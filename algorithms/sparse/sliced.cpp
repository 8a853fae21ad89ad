// The sliced format's kernel: a warp, or a CPU thread's SIMD lanes, takes a slice at a time. slice_layout.hpp gives the
// encoding. Idle lanes are masked in both factors, so that neither an infinite x nor an infinite value reaches them.
#include "heddle/algorithms/sparse/slice_layout.hpp"
#include "heddle/algorithms/sparse/value_store.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

template <class Space, class Scalar, class Reader>
struct SlicedKernel {
  static constexpr const char* label = "heddle::spmv::sliced";
  static constexpr int lanes = lanes_of<Space>;
  using Lanes = Pack<Space, Scalar>;

  ChunkBounds chunks;
  const Slice* slices;
  const std::int32_t* words;
  Reader values;
  Scalar* parts;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const SlicedKernel own = *this;  // in registers, which stores to y cannot alias
    const int lane = warp.lane * Lanes::width;
    const std::int64_t last = chunks.at<Space>(chunk + 1);
    for (std::int64_t index = chunks.at<Space>(chunk); index < last; ++index) {
      const Slice slice = own.slices[index];
      own.deliver(warp, slice, lane, own.sum(slice, lane));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Lanes sum(const Slice& slice, int lane) const {
    const std::int32_t* masks = words + slice.first_word + slice.row_words(lanes);
    const std::int32_t* columns = masks + (slice.groups - slice.full_groups);
    if (slice.columns() == Columns::diagonal) return sum_diagonals(slice, lane, masks, columns);
    const std::int64_t at = std::int64_t{slice.first_step} * lanes + lane;
    if (slice.columns() == Columns::wide) {
      return slice.run == 1 ? sum_gathered(slice, at, 1, lane, masks, columns, columns + lane)
                            : sum_gathered(slice, at, slice.run, lane, masks, columns, columns + lane);
    }
    const auto* deltas = reinterpret_cast<const std::uint16_t*>(columns + slice.groups) + lane;
    if (Lanes::width > 1 && slice.run == 3) return sum_gathered(slice, at, 3, lane, masks, columns, deltas);
    return slice.run == 1 ? sum_gathered(slice, at, 1, lane, masks, columns, deltas)
                          : sum_gathered(slice, at, slice.run, lane, masks, columns, deltas);
  }

  KOKKOS_FORCEINLINE_FUNCTION Lanes sum_diagonals(const Slice& slice, int lane, const std::int32_t* masks,
                                                  const std::int32_t* offsets) const {
    const std::int64_t origin = std::int64_t{slice.origin()} + lane;
    std::int64_t at = std::int64_t{slice.first_step} * lanes + lane;
    Lanes sums = Lanes::all(0);
    for (int step = 0; step < slice.full_groups; ++step, at += lanes) {
      sums.add_product(value(at), Lanes::load(operands.x + (origin + offsets[step])));
    }
    for (int step = slice.full_groups; step < slice.groups; ++step, at += lanes) {
      const std::uint32_t mask = static_cast<std::uint32_t>(masks[step - slice.full_groups]) >> lane;
      sums.add_product(value(at).keep(mask), Lanes::load(operands.x, origin + offsets[step], mask));
    }
    return sums;
  }

  // Inlined with a run of 1, the usual case, and on a CPU with a solid mesh's 3, so that its loop vanishes.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION Lanes sum_gathered(const Slice& slice, std::int64_t at, int run, int lane,
                                                 const std::int32_t* masks, const std::int32_t* bases,
                                                 const Index* indices) const {
    const auto start_group = [&] {
      if constexpr (Reader::streams) prefetch(indices, 1024);
      return sizeof(Index) == sizeof(std::uint16_t) ? operands.x + *bases++ : operands.x;
    };
    const Index* const full_end = indices + slice.full_groups * lanes;
    const Index* const end = indices + slice.groups * lanes;
    Lanes sums = Lanes::all(0);
    for (; indices != full_end; indices += lanes) {
      const Scalar* x = start_group();
      for (int step = 0; step < run; ++step, at += lanes) sums.add_product(value(at), gather(x + step, indices));
    }
    for (; indices != end; indices += lanes) {
      const Scalar* x = start_group();
      const std::uint32_t mask = static_cast<std::uint32_t>(*masks++) >> lane;
      for (int step = 0; step < run; ++step, at += lanes) {
        sums.add_product(value(at).keep(mask), gather(x + step, indices).keep(mask));
      }
    }
    return sums;
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION static Lanes gather(const Scalar* x, const Index* indices) {
    return Lanes::template gather<!Reader::streams>(x, indices);
  }

  KOKKOS_FORCEINLINE_FUNCTION Lanes value(std::int64_t at) const {
    values.fetch(at);
    return values.template pack<Lanes>(at);
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(const Warp<Space>& warp, const Slice& slice, int lane,
                                           const Lanes& sums) const {
    if (slice.kind() == Target::consecutive) {
      operands.finish_pack(slice.target + lane, sums);
    } else if (slice.kind() == Target::listed) {
      const auto* rows = reinterpret_cast<const std::uint16_t*>(words + slice.first_word) + lane;
      if (rows[Lanes::width - 1] != no_row) return operands.finish_listed(slice.target, rows, sums);
      Scalar sum[Lanes::width];
      sums.store(sum);
      for (int within = 0; within < Lanes::width && rows[within] != no_row; ++within) {
        operands.finish(slice.target + rows[within], sum[within]);
      }
    } else {
      const Scalar sum = warp.sum(sums.total());
      if (warp.lane == 0 && slice.kind() == Target::row) operands.finish(slice.target, sum);
      if (warp.lane == 0 && slice.kind() == Target::slot) parts[slice.target] = sum;
    }
  }
};

// Writes one slice's values: each lane takes its entries in order, at the steps whose mask has it.
template <int lanes, class T, class Encode>
void arrange_slice(const Pattern& pattern, const SliceLayout& layout, const Slice& slice, T* out,
                   const Encode& encode) {
  const std::int32_t* words = layout.words.data() + slice.first_word;
  const bool spread = slice.kind() == Target::row || slice.kind() == Target::slot;
  std::int64_t next[lanes];
  for (int lane = 0; lane < lanes; ++lane) {
    if (spread) {
      next[lane] =
          lane + (slice.kind() == Target::row ? pattern.start(slice.target) : layout.slots[slice.target].begin);
    } else {
      const int row = slice.kind() == Target::listed ? reinterpret_cast<const std::uint16_t*>(words)[lane] : lane;
      next[lane] = row == no_row ? 0 : pattern.start(slice.target + row);
    }
  }
  const int stride = spread ? lanes : 1;
  const int full_steps = slice.full_groups * slice.run;
  for (int step = 0; step < full_steps; ++step) {
    for (int lane = 0; lane < lanes; ++lane) *out++ = encode(next[lane] + step * stride);
  }
  const std::int32_t* masks = words + slice.row_words(lanes);
  for (int group = slice.full_groups; group < slice.groups; ++group) {
    const auto mask = static_cast<std::uint32_t>(masks[group - slice.full_groups]);
    for (int step = 0; step < slice.run; ++step) {
      for (int lane = 0; lane < lanes; ++lane) {
        const bool present = (mask >> lane & 1U) != 0;
        *out++ = present ? encode(next[lane] + full_steps * stride) : T(0);
        next[lane] += present ? stride : 0;
      }
    }
  }
}

std::string describe_slices(const SliceLayout& layout, int lanes, std::int64_t entries) {
  double by_columns[3] = {};
  double in_runs = 0;
  for (std::size_t index = 0; index < layout.slices.size(); ++index) {
    const Slice& slice = layout.slices[index];
    by_columns[static_cast<int>(slice.columns())] += slice.groups * slice.run;
    if (slice.run > 1) in_runs += slice.groups * slice.run;
  }
  const auto steps = static_cast<double>(layout.steps);
  return "slices of " + std::to_string(lanes) + " lanes, " + percent(steps * lanes - entries, steps * lanes) +
         " padding; columns " + percent(by_columns[0], steps) + " shared diagonals, " + percent(by_columns[1], steps) +
         " 16-bit, " + percent(by_columns[2], steps) + " 32-bit, " + percent(in_runs, steps) + " in blocks";
}

template <class Space, class Scalar>
class Sliced final : public SpmvFormat<Space, Scalar> {
 public:
  Sliced(const Space& space, const Planning& planning)
      : entries_(planning.pattern.entries()),
        layout_(planning),
        chunks_(Chunks::balanced(planning.traits, layout_.slices.size(), 1, work_before())),
        slices_(to_device(space, layout_.slices)),
        words_(to_device(space, layout_.words)),
        splits_(space, planning.traits, layout_.splits, layout_.slots.size()) {
    // Two threads in one window would write to the same cache lines of y, which a small product cannot afford.
    chunks_.prefer(layout_.seams, work_before());
    if (!is_gpu<Space> && layout_.splits.empty()) this->row_blocks_ = layout_.windows;
  }

  void load_values(const Space& space, const LazyPlanning& get_planning,
                   const Array<const Scalar, Space>& values) override {
    const Planning planning = get_planning();
    const int tasks = planning.tasks();
    const std::vector<std::int64_t> bounds = balanced_bounds(layout_.slices.size(), tasks, work_before());
    values_.load(space, planning, values, layout_.steps * lanes, [&](auto* out, const auto& encode) {
      planning.threads.run("heddle::spmv::sliced::values", tasks, [&](int task) {
        for (std::int64_t index = bounds[task]; index < bounds[task + 1]; ++index) {
          const Slice& slice = layout_.slices[index];
          arrange_slice<lanes>(planning.pattern, layout_, slice, out + std::int64_t{slice.first_step} * lanes, encode);
        }
      });
    });
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    values_.with_reader([&](auto reader) { for_each_warp(space, chunks_.count(), kernel(reader, operands)); });
    splits_.join(space, operands);
  }

  void multiply_block(std::size_t block, const Operands<Scalar>& operands) const override {
    values_.with_reader([&](auto reader) { this->run_block(block, kernel(reader, operands)); });
  }

  std::size_t bytes() const override { return bytes_of(slices_, words_) + values_.bytes() + splits_.bytes(); }
  std::string describe() const override {
    return describe_slices(layout_, lanes, entries_) + "; " + values_.describe();
  }

 private:
  static constexpr int lanes = lanes_of<Space>;

  template <class Reader>
  SlicedKernel<Space, Scalar, Reader> kernel(const Reader& reader, const Operands<Scalar>& operands) const {
    return {chunks_.bounds(), slices_.data(), words_.data(), reader, splits_.parts(), operands};
  }

  std::function<std::int64_t(std::int64_t)> work_before() const {
    return [this](std::int64_t slice) { return layout_.work_before(slice, lanes); };
  }

  std::int64_t entries_;
  SliceLayout layout_;
  Chunks chunks_;
  Array<Slice, Space> slices_;
  Array<std::int32_t, Space> words_;
  SplitRows<Space, Scalar> splits_;
  ValueStore<Space, Scalar> values_;
};

}  // namespace

template <class Space, class Scalar>
FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::sliced(const Space& space, const Planning& planning) {
  return std::make_unique<Sliced<Space, Scalar>>(space, planning);
}

#define HEDDLE_INSTANTIATE(Space, Scalar) \
  template FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::sliced(const Space&, const Planning&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
