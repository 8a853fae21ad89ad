// How a solver's rows are cut into blocks, and the launches and the read-back that go with that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heddle/algorithms/sparse/solver/passes.hpp"
#include "heddle/algorithms/sparse/solver/sweep.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle::detail {

template <class Space>
class RowBlocks {
 public:
  using Kind = KindOf<Space>;

  /// The sweep's blocks, or without one, blocks of equal length.
  RowBlocks(const Space& space, std::int32_t rows, std::optional<Sweep> sweep)
      : traits_(traits_of(space)),
        rows_(rows),
        sweep_(std::move(sweep)),
        length_(is_gpu<Space> ? FixedRuns::on<Space>(rows).length : cpu_block_rows),
        count_(sweep_ ? static_cast<std::int64_t>(sweep_->bounds().size()) - 1 : (rows + length_ - 1) / length_),
        sums_(allocate<CgSums, Space>("heddle::cg::sums", count_)),
        partial_(allocate<PartialSums, Space>("heddle::cg::sums", 1)) {}

  std::int32_t rows() const { return rows_; }
  std::optional<Sweep>& sweep() { return sweep_; }
  const std::optional<Sweep>& sweep() const { return sweep_; }
  CgSums* sums() const { return sums_.data(); }

  /// Runs a pass on the listed blocks, or on all.
  template <class Pass>
  void run(const Space& space, const Pass& pass, const std::vector<std::int32_t>* list = nullptr) const {
    static const std::string label = Pass::label;
    constexpr std::int64_t row_cost = 2;  // in entries of a product
    const std::int64_t count = list != nullptr ? static_cast<std::int64_t>(list->size()) : count_;
    if (count == 0) return;
    const Chunks shares(traits_, count, 1, row_cost * rows_ * count / count_);
    const ChunkBounds blocks{sweep_ ? sweep_->bounds().data() : nullptr, length_, rows_};
    launch_warps<Warp<Kind>>(
        space, label, shares.count(),
        OnBlocks<Kind, Pass>{shares.bounds(), list != nullptr ? list->data() : nullptr, blocks, pass});
  }

  template <class Visit>
  void each_row(const Space& space, const Visit& visit) const {
    run(space, EachRow<Kind, Visit>{visit, sums()});
  }

  /// Waits for the sums that the blocks have left, and adds them up.
  CgSums total(const Space& space) const {
    CgSums all{};
    if constexpr (is_gpu<Space>) {
      const auto parts = static_cast<int>(std::min<std::int64_t>(count_ / Warp<Kind>::size + 1, PartialSums::count));
      for_each_warp(space, parts, AddBlocks<Kind>{sums(), count_, parts, partial_.data()});
      const PartialSums partial = read_back(space, partial_.data());
      all = added(partial.parts, parts);
    } else {
      fence(space, "heddle::cg::total");
      all = added(sums(), count_);
    }
    return all;
  }

  /// An array for a value a row, padded to whole packs, whose pages are first touched by the threads that use them.
  template <class Scalar>
  Array<Scalar, Space> zeros(const Space& space, const std::string& label) const {
    auto array = allocate<Scalar, Space>(label, (rows_ / lanes_of<Space> + std::size_t{1}) * lanes_of<Space>);
    fill(space, "heddle::cg::clear", array.data(), static_cast<std::int64_t>(array.size()), 0);
    return array;
  }

 private:
  static constexpr std::int64_t cpu_block_rows = 1024;

  static CgSums added(const CgSums* parts, std::int64_t count) {
    CgSums all{};
    for (std::int64_t part = 0; part < count; ++part) {
      for (int place = 0; place < CgSums::count; ++place) all.of[place] += parts[part].of[place];
    }
    return all;
  }

  Traits traits_;
  std::int32_t rows_;
  std::optional<Sweep> sweep_;
  std::int64_t length_;
  std::int64_t count_;
  Array<CgSums, Space> sums_;
  Array<PartialSums, Space> partial_;
};

}  // namespace heddle::detail
