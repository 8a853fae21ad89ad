// A symmetric matrix of any pattern in about half the bytes; folded_window.hpp gives the encoding. The sweep's blocks
// are its windows.
#include <atomic>
#include <optional>
#include <utility>

#include "heddle/algorithms/sparse/solver/fold_writer.hpp"
#include "heddle/algorithms/sparse/solver/swept_matrix.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

// With more of a thread's values stored than this, the sliced format's SIMD and shorter columns make up the difference.
constexpr double most_stored = 0.75;

template <int size>
bool looks_like_nodes(const Pattern& pattern) {
  constexpr std::int64_t samples = 128;
  bool alike = pattern.rows() % size == 0;
  for (std::int64_t sample = 0; sample < samples && alike; ++sample)
    alike = is_node<size>(pattern, pattern.rows() / size * sample / samples);
  return alike;
}

template <class Scalar, int size>
class Folded final : public SweptMatrix<Scalar> {
 public:
  static std::unique_ptr<SweptMatrix<Scalar>> plan(const Planning& planning, const Scalar* values) {
    if (!looks_like_nodes<size>(planning.pattern)) return nullptr;
    std::optional<Sweep> sweep =
        Sweep::share_equal_blocks(planning.traits, planning.pattern, window_nodes(size) * size);
    if (!sweep) return nullptr;
    auto folded = std::make_unique<Folded>(std::move(*sweep), planning.pattern.entries());
    if (!folded->write(planning, values, true)) return nullptr;
    return folded;
  }

  Folded(Sweep sweep, std::int64_t entries)
      : SweptMatrix<Scalar>(std::move(sweep)),
        entries_(entries),
        shares_(this->sweep_.threads()),
        windows_(this->sweep_.bounds().size() - 1) {}

  // Values that are not symmetric are all stored, as far entries.
  void load_values(const Planning& planning, const Scalar* values) override {
    if (!write(planning, values, true) && !write(planning, values, false))
      throw OperandError("the matrix's pattern has changed since it was planned");
  }

  void iterate(const Sweep& coupled, int thread, const SweptWork<Scalar>& work) const override {
    work.run(coupled, thread, [&](std::int64_t block) { multiply(block, work.update.p, work.s); });
  }

  void multiply(std::int64_t block, const Scalar* x, Scalar* y) const override {
    FoldedProduct<Scalar, size>::multiply(windows_[block], start_of(block), start_of(block + 1), x, y);
  }

  void copy_diagonal(std::int64_t block, Scalar* diagonal) const override {
    const Scalar* values = windows_[block].values;
    for (std::int64_t first = start_of(block), end = start_of(block + 1); first < end; first += size) {
      for (int row = 0; row < size; ++row, values += size) diagonal[first + row] = values[row];
    }
  }

  std::size_t bytes() const override {
    std::size_t sum = windows_.size() * sizeof(FoldedWindow<Scalar>);
    for (const FoldedShare<Scalar>& share : shares_)
      sum += share.used_values * sizeof(Scalar) + share.used_words * sizeof(std::uint16_t);
    return sum;
  }

  std::string describe() const override {
    double stored = 0;
    for (const FoldedShare<Scalar>& share : shares_) stored += static_cast<double>(share.used_values);
    const std::string side = std::to_string(size);
    return "folded along the diagonal, which leaves " + percent(stored, static_cast<double>(entries_)) +
           " of the values to store" + (size > 1 ? ", in blocks of " + side + " x " + side : "");
  }

 private:
  std::int64_t start_of(std::int64_t block) const { return this->sweep_.bounds()[block]; }
  std::int64_t first_row(int thread) const { return start_of(this->sweep_.first_block(thread)); }

  void make_room(const Pattern& pattern, int thread, double stored) {
    const auto entries = static_cast<double>(pattern.start(first_row(thread + 1)) - pattern.start(first_row(thread)));
    const auto room = static_cast<std::size_t>(stored * entries) + 1;
    if (shares_[thread].values.size() >= room && shares_[thread].words.size() != 0) return;
    // At most two words an entry, and for each node its two numbers, two runs and two zeros.
    const std::size_t words = 2 * room / size / size + 8 * (first_row(thread + 1) - first_row(thread)) / size;
    shares_[thread] = {allocate<Scalar>("heddle::cg::folded::values", room),
                       allocate<std::uint16_t>("heddle::cg::folded::words", words)};
  }

  // Returns whether the matrix suits.
  bool write(const Planning& planning, const Scalar* values, bool fold) {
    const Sweep& sweep = this->sweep_;
    for (int thread = 0; thread < sweep.threads(); ++thread)
      make_room(planning.pattern, thread, fold ? most_stored : 1);
    std::vector<Reach> reaches(windows_.size());
    std::atomic<bool> suits{true};
    planning.threads.run("heddle::cg::fold", sweep.threads(), [&](int thread) {
      FoldWriter<Scalar, size> writer(planning.pattern, values, first_row(thread) / size, first_row(thread + 1) / size,
                                      fold, shares_[thread]);
      for (std::int64_t at = sweep.first_block(thread); at < sweep.first_block(thread + 1) && suits; ++at) {
        if (!writer.add_window(start_of(at) / size, start_of(at + 1) / size, windows_[at], reaches[at])) suits = false;
      }
      if (!writer.symmetric()) suits = false;
    });
    if (suits) this->sweep_.order(reaches);
    return suits;
  }

  std::int64_t entries_;
  std::vector<FoldedShare<Scalar>> shares_;
  std::vector<FoldedWindow<Scalar>> windows_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<SweptMatrix<Scalar>> SweptMatrix<Scalar>::folded(const Planning& planning, const Scalar* values) {
  if (auto matrix = Folded<Scalar, 3>::plan(planning, values)) return matrix;
  if (auto matrix = Folded<Scalar, 2>::plan(planning, values)) return matrix;
  return Folded<Scalar, 1>::plan(planning, values);
}

template std::unique_ptr<SweptMatrix<float>> SweptMatrix<float>::folded(const Planning&, const float*);
template std::unique_ptr<SweptMatrix<double>> SweptMatrix<double>::folded(const Planning&, const double*);

}  // namespace heddle::detail
