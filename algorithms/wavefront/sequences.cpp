#include "heddle/algorithms/wavefront/sequences.hpp"

#include "heddle/algorithms/wavefront/bits/compare.hpp"
#include "heddle/core/error.hpp"

namespace heddle {
namespace detail::bits {
namespace {

using HostSequence = SequenceIn<Kokkos::HostSpace>;

/// A sequence's symbols on the host, at a width that is at least their own.
template <class Symbol>
class HostSymbols {
 public:
  template <class Memory>
  HostSymbols(const Engine& engine, const SequenceIn<Memory>& sequence) {
    HostSequence own;
    own.data = sequence.data;
    own.symbol_bytes = sequence.symbol_bytes;
    if (engine.gpu()) {
      copy_ = host_memory<char>(sequence.size * sequence.symbol_bytes);
      engine.copy_out(copy_.get(), sequence.data, sequence.size * sequence.symbol_bytes);
      own.data = copy_.get();
    }
    data_ = static_cast<const Symbol*>(own.data);
    if (own.symbol_bytes == sizeof(Symbol)) return;
    const std::shared_ptr<Symbol> wide = host_memory<Symbol>(sequence.size);
    for (std::int64_t index = 0; index < sequence.size; ++index) wide.get()[index] = static_cast<Symbol>(own[index]);
    data_ = wide.get();
    copy_ = wide;
  }

  const Symbol* data() const { return data_; }

 private:
  std::shared_ptr<void> copy_;
  const Symbol* data_;
};

template <class Symbol, class Memory>
std::int64_t distance_as(const Comparison& comparison, const SequenceIn<Memory>& first,
                         const SequenceIn<Memory>& second) {
  const HostSymbols<Symbol> down(comparison.engine, first);
  const HostSymbols<Symbol> across(comparison.engine, second);
  return distance_of(comparison, Pair<Symbol>{down.data(), across.data(), static_cast<int>(first.size),
                                              static_cast<int>(second.size)});
}

template <class Space>
std::int64_t compare(const Space& space, Measure measure, const Sequence<Space>& first, const Sequence<Space>& second,
                     const SequenceOptions& options, std::string* steps) {
  const char* const name = measure == Measure::lcs ? "heddle::lcs" : "heddle::edit";
  const ScopedRegion region(name);
  if (std::max(first.size, second.size) > most_symbols) {
    throw OperandError(std::string(name) + ": the sequences have " + std::to_string(first.size) + " and " +
                       std::to_string(second.size) + " symbols, and the limit is " + std::to_string(most_symbols));
  }
  if (options.tile.given() && (options.tile.width < 1 || options.tile.height < 1))
    throw OperandError(std::string(name) + ": both sides of the tile " + to_string(options.tile) + " must be positive");
  fence(space, "heddle::sequences::wait");  // the host reads the symbols
  const std::unique_ptr<Engine> engine = engine_on(space);
  const std::unique_ptr<Engine> host = is_gpu<Space> ? host_engine() : nullptr;
  const Comparison comparison{measure, *engine, host ? *host : *engine, options, steps};
  const std::int64_t distance = first.symbol_bytes == 1 && second.symbol_bytes == 1
                                    ? distance_as<std::uint8_t>(comparison, first, second)
                                    : distance_as<std::uint32_t>(comparison, first, second);
  return score_of(measure, distance, first.size + second.size);
}

}  // namespace
}  // namespace detail::bits

template <class Space>
std::int64_t lcs_length(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                        const SequenceOptions& options) {
  return detail::bits::compare(space, detail::bits::Measure::lcs, first, second, options, nullptr);
}

template <class Space>
std::int64_t edit_distance(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                           const SequenceOptions& options) {
  return detail::bits::compare(space, detail::bits::Measure::edit, first, second, options, nullptr);
}

template <class Space>
Alignment lcs_alignment(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                        const SequenceOptions& options) {
  Alignment alignment;
  alignment.score = detail::bits::compare(space, detail::bits::Measure::lcs, first, second, options, &alignment.steps);
  return alignment;
}

template <class Space>
Alignment edit_alignment(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                         const SequenceOptions& options) {
  Alignment alignment;
  alignment.score = detail::bits::compare(space, detail::bits::Measure::edit, first, second, options, &alignment.steps);
  return alignment;
}

#define HEDDLE_OPERANDS(Space) const Space&, const Sequence<Space>&, const Sequence<Space>&, const SequenceOptions&
#define HEDDLE_INSTANTIATE(Space)                              \
  template std::int64_t lcs_length(HEDDLE_OPERANDS(Space));    \
  template std::int64_t edit_distance(HEDDLE_OPERANDS(Space)); \
  template Alignment lcs_alignment(HEDDLE_OPERANDS(Space));    \
  template Alignment edit_alignment(HEDDLE_OPERANDS(Space));
HEDDLE_FOR_EACH_SPACE(HEDDLE_INSTANTIATE)
#undef HEDDLE_INSTANTIATE
#undef HEDDLE_OPERANDS

}  // namespace heddle
