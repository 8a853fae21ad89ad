// A loop over two series that keeps only edges. Its answer follows from the last column.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "heddle/core/io/write_lines.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/wavefront/loops/diagonals.hpp"
#include "heddle/perf/workloads/wavefront/loops/loop.hpp"

namespace heddle::perf {

/// `Recurrence` has the types Item and Cell; cell(first, second), of pointers; and as Results, answer(last_column) and
/// expected(first, second), of vectors.
template <class Space, class Recurrence>
class PairLoop final : public Loop {
 public:
  using Items = std::vector<typename Recurrence::Item>;

  PairLoop(const Space& space, Recurrence recurrence, Items first, Items second)
      : space_(space), recurrence_(std::move(recurrence)), first_(std::move(first)), second_(std::move(second)) {}

  std::string describe() const override {
    return std::to_string(first_.size()) + " x " + std::to_string(second_.size()) + " cells";
  }

  PlannedLoop in_tiles(const WavefrontOptions& options) override {
    const auto plan =
        std::make_shared<Plan>(space_, detail::UpLeftDiagonal{}, first_.size(), second_.size(), cell_, cell_, options);
    return {[this, plan] { last_column_ = plan->apply().column; }, plan->tiling()};
  }

  PlannedLoop by_diagonals() override {
    const std::size_t rows = second_.empty() ? 0 : first_.size();
    const auto diagonals = detail::allocate<Value, Space>("heddle::wavefront::diagonals", 3 * (rows + 1));
    const auto column = detail::allocate<Value, Space>("heddle::wavefront::last_column", rows);
    return {[this, diagonals, column] {
              run_pair_diagonals<Space, Cell, Value>(space_, cell_, static_cast<int>(second_.size()), diagonals,
                                                     column);
              last_column_ = column;
            },
            std::nullopt};
  }

  void wait() const override { detail::fence(space_, "heddle::wait"); }
  void reset() override { last_column_ = {}; }

  void assess(const PlannedLoop&, Run& run) override {
    constexpr double most_checked_cells = 4e9;  // about ten seconds
    run.result = answer();
    if (static_cast<double>(first_.size()) * static_cast<double>(second_.size()) > most_checked_cells) return;
    if (expected_.empty()) expected_ = recurrence_.expected(first_, second_);
    run.verified = run.result == expected_;
    if (run.result != expected_) run.mismatch = "the sequential loop gives " + joined(expected_, ' ');
  }

  void write(const std::string& path) const override {
    detail::write_lines(path, joined(answer(), '\t') + "\n", 0, {});
  }

 private:
  using Cell = typename Recurrence::Cell;
  using Plan = detail::PairPlan<Space, Cell>;
  using Value = typename Plan::Value;

  Result answer() const { return recurrence_.answer(detail::to_host(space_, last_column_)); }

  static std::string joined(const Result& result, char separator) {
    std::string text;
    for (const auto& [name, value] : result) {
      if (const auto* const whole = std::get_if<std::int64_t>(&value)) detail::append(text, *whole, separator);
      if (const auto* const real = std::get_if<double>(&value)) detail::append(text, *real, separator);
    }
    return text.substr(0, text.size() - 1);
  }

  auto placed(const Items& items) const {
    return detail::to_device(space_, detail::to_array("heddle::wavefront::series", items));
  }

  Space space_;
  Recurrence recurrence_;
  Items first_;
  Items second_;
  Array<typename Recurrence::Item, Space> placed_first_ = placed(first_);
  Array<typename Recurrence::Item, Space> placed_second_ = placed(second_);
  Cell cell_ = recurrence_.cell(placed_first_.data(), placed_second_.data());
  Array<const Value, Space> last_column_;
  Result expected_;
};

template <class Recurrence, class Items>
std::unique_ptr<Loop> pair_loop(const Request& request, const Recurrence& recurrence, Items first, Items second) {
  std::unique_ptr<Loop> loop;
  with_space(request, [&](const auto& space) {
    using Space = std::decay_t<decltype(space)>;
    loop = std::make_unique<PairLoop<Space, Recurrence>>(space, recurrence, std::move(first), std::move(second));
  });
  return loop;
}

}  // namespace heddle::perf
