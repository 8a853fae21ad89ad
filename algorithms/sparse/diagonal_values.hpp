// The values of a matrix's diagonals on the host, in the smallest exact form: one for each diagonal, the upper half, or
// all.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "heddle/algorithms/sparse/diagonal_layout.hpp"
#include "heddle/algorithms/sparse/value_dictionary.hpp"

namespace heddle::detail {

/// For row r, the diagonal's entry is values[r + value_offset], in column r + column_offset.
struct Diagonal {
  std::int64_t value_offset;
  std::int64_t column_offset;
};

template <class Scalar>
class DiagonalValues {
 public:
  enum class Form { constant, symmetric, general };

  Form form = Form::constant;
  HostArray<Scalar> values;
  std::vector<Diagonal> diagonals;

  DiagonalValues(const Planning& planning, const DiagonalLayout& layout, const Scalar* source)
      : planning_(planning), layout_(layout), source_(source) {
    for (const std::int32_t offset : layout.offsets) diagonals.push_back({0, offset});
    if (store_constants()) return;
    form = Form::symmetric;
    if (looks_symmetric() && store_from(count() / 2)) return;
    form = Form::general;
    store_from(0);
  }

 private:
  int count() const { return static_cast<int>(diagonals.size()); }

  // Whether holds(row, diagonal, value) for every entry; it stops soon after the first that fails.
  template <class Holds>
  bool all_entries(const Holds& holds) const {
    const std::int64_t rows = planning_.pattern.rows();
    const int tasks = planning_.tasks();
    std::atomic<bool> all{true};
    planning_.threads.run("heddle::spmv::diagonal::values", tasks, [&](int task) {
      for (std::int64_t row = rows * task / tasks; row < rows * (task + 1) / tasks && all; ++row) {
        bool own = true;
        layout_.for_each_entry(planning_.pattern, row,
                               [&](int diagonal, std::int64_t at) { own &= holds(row, diagonal, source_[at]); });
        if (!own) all = false;
      }
    });
    return all;
  }

  bool store_constants() {
    values = allocate<Scalar>("heddle::spmv::diagonal::values", count());
    std::vector<bool> known(count());
    int missing = count();
    // The middle of a mesh has all its diagonals sooner than a corner does.
    const std::int64_t rows = planning_.pattern.rows();
    for (std::int64_t step = 0; step < rows && missing > 0; ++step) {
      layout_.for_each_entry(planning_.pattern, (step + rows / 2) % rows, [&](int diagonal, std::int64_t at) {
        missing -= known[diagonal] ? 0 : 1;
        known[diagonal] = true;
        values[diagonal] = source_[at];
      });
    }
    const Scalar* constants = values.data();
    return all_entries(
        [=](std::int64_t, int diagonal, Scalar value) { return bits_of(value) == bits_of(constants[diagonal]); });
  }

  // A cheap test that spares most unsymmetric matrices an attempt: mirrored offsets, and one pair of equal values.
  bool looks_symmetric() const {
    const Pattern& pattern = planning_.pattern;
    const std::vector<std::int32_t>& offsets = layout_.offsets;
    const auto opposite = [](std::int32_t below, std::int32_t above) { return below == -above; };
    if (pattern.rows() != pattern.columns() ||
        !std::equal(offsets.begin(), offsets.end(), offsets.rbegin(), opposite)) {
      return false;
    }
    const std::int32_t row = pattern.rows() / 2;
    if (pattern.length(row) == 0) return true;
    const std::int32_t column = pattern.indices()[pattern.start(row)];
    const std::int32_t* end = pattern.indices() + pattern.start(column + 1);
    const std::int32_t* mirror = std::find(pattern.indices() + pattern.start(column), end, row);
    return mirror != end && bits_of(source_[mirror - pattern.indices()]) == bits_of(source_[pattern.start(row)]);
  }

  // Stores the diagonals from `first` on, and returns whether those before it are their mirrors.
  bool store_from(int first) {
    const Pattern& pattern = planning_.pattern;
    // An odd number of 256-byte lines keeps every diagonal aligned, and sends them to different cache sets.
    constexpr std::int64_t line = 256 / sizeof(Scalar);
    const std::int64_t stride = ((pattern.rows() + line - 1) / line | 1) * line;
    for (int index = 0; index < count(); ++index) {
      diagonals[index].value_offset = index >= first
                                          ? (index - first) * stride
                                          : (count() - 1 - index - first) * stride + diagonals[index].column_offset;
    }
    values = {};
    values = allocate<Scalar>("heddle::spmv::diagonal::values", (count() - first) * stride);
    Scalar* const out = values.data();
    const Diagonal* const where = diagonals.data();
    const int tasks = planning_.tasks();
    planning_.threads.run("heddle::spmv::diagonal::values", tasks, [&](int task) {
      for (std::int64_t row = stride * task / tasks; row < stride * (task + 1) / tasks; ++row) {
        if (row >= pattern.rows() || pattern.length(row) < count()) {
          for (int index = first; index < count(); ++index) out[row + where[index].value_offset] = 0;
        }
        if (row >= pattern.rows()) continue;
        layout_.for_each_entry(pattern, row, [&](int index, std::int64_t at) {
          if (index >= first) out[row + where[index].value_offset] = source_[at];
        });
      }
    });
    return first == 0 || all_entries([=](std::int64_t row, int index, Scalar value) {
             return index >= first || bits_of(value) == bits_of(out[row + where[index].value_offset]);
           });
  }

  const Planning& planning_;
  const DiagonalLayout& layout_;
  const Scalar* source_;
};

}  // namespace heddle::detail
