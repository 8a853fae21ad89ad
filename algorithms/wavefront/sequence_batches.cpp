// Many pairs at once. Short ones go a pair to a lane; long ones are compared as single pairs are.
#include <algorithm>
#include <vector>

#include "heddle/algorithms/wavefront/bits/short_pairs.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle {
namespace detail::bits {
namespace {

template <class Memory>
struct SymbolAt {
  SequenceIn<Memory> symbols;
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator()(std::int64_t index) const { return symbols[index]; }
};

template <class Memory>
struct WidenSymbol {
  SequenceIn<Memory> symbols;
  std::uint32_t* wide;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const { wide[index] = symbols[index]; }
};

/// One side of a batch, checked.
template <class Space>
struct Side {
  Sequence<Space> symbols;
  HostArray<const std::int64_t> offsets;
  Array<std::uint32_t, Space> widened{};

  Side(const Space& space, const std::string& name, const SequenceBatch<Space>& batch, std::size_t count)
      : symbols(batch.symbols), offsets(to_host(space, batch.offsets)) {
    if (offsets.size() != count + 1 && (count != 0 || offsets.size() != 0)) {
      throw OperandError(name + " have " + std::to_string(offsets.size()) + " offsets, but " + std::to_string(count) +
                         " results need " + std::to_string(count + 1));
    }
    for (std::size_t index = 0; index < count; ++index) {
      const std::int64_t begin = offsets[index];
      const std::int64_t end = offsets[index + 1];
      if (begin >= 0 && begin <= end && end <= symbols.size && end - begin <= most_symbols) continue;
      throw OperandError(name + ": number " + std::to_string(index) + " runs from " + std::to_string(begin) + " to " +
                         std::to_string(end) + ", which is no run of at most " + std::to_string(most_symbols) +
                         " of the " + std::to_string(symbols.size) + " symbols");
    }
  }

  Sequence<Space> operator[](std::int64_t index) const {
    Sequence<Space> one = symbols;
    one.data = static_cast<const char*>(symbols.data) + offsets[index] * symbols.symbol_bytes;
    one.size = offsets[index + 1] - offsets[index];
    return one;
  }

  /// Makes the symbols 32 bits wide, and returns how many of those bits they use.
  int widen(const Space& space) {
    using Memory = typename Space::memory_space;
    if (symbols.symbol_bytes != 4) {
      widened = allocate<std::uint32_t, Space>("heddle::sequences::widened", symbols.size);
      for_each_index(space, "heddle::sequences::widen", {symbols.size}, WidenSymbol<Memory>{symbols, widened.data()});
      symbols = widened;
    }
    return bit_width(Reducer<Space, std::uint32_t>().reduce(space, "heddle::sequences::highest", symbols.size, 0U,
                                                            SymbolAt<Memory>{symbols}, Greatest{}));
  }
};

template <Measure measure, class Space>
void compare_batches(const Space& space, const SequenceBatch<Space>& firsts, const SequenceBatch<Space>& seconds,
                     const Array<std::int32_t, Space>& results) {
  const std::string name = measure == Measure::lcs ? "heddle::lcs_lengths" : "heddle::edit_distances";
  const ScopedRegion region(name.c_str());
  fence(space, "heddle::sequences::wait");  // the host reads the offsets
  Side<Space> down(space, name + ": the first sequences", firsts, results.size());
  Side<Space> across(space, name + ": the second sequences", seconds, results.size());
  const auto count = static_cast<std::int64_t>(results.size());
  if (count == 0) return;

  // From about this length, one pair has work for all of a CPU's threads.
  const std::int64_t aside = is_gpu<Space> ? lane_columns : 32768;
  std::vector<std::int64_t> long_pairs;
  std::int64_t longest = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    const std::int64_t length = std::max(down[index].size, across[index].size);
    if (length > aside) long_pairs.push_back(index);
    if (length <= aside) longest = std::max(longest, length);
  }
  const int columns = static_cast<int>(std::min<std::int64_t>(longest, lane_columns));
  if (down.symbols.symbol_bytes == 1 && across.symbols.symbol_bytes == 1) {
    using Symbol = std::uint8_t;
    run_pairs<measure>(space, Pairs<Symbol>{static_cast<const Symbol*>(down.symbols.data),
                                            static_cast<const Symbol*>(across.symbols.data), firsts.offsets.data(),
                                            seconds.offsets.data(), results.data(), count, 8, columns, aside});
  } else {
    using Symbol = std::uint32_t;
    const int bits = std::max(down.widen(space), across.widen(space));
    run_pairs<measure>(space, Pairs<Symbol>{static_cast<const Symbol*>(down.symbols.data),
                                            static_cast<const Symbol*>(across.symbols.data), firsts.offsets.data(),
                                            seconds.offsets.data(), results.data(), count, bits, columns, aside});
  }
  for (const std::int64_t index : long_pairs) {
    const auto score =
        static_cast<std::int32_t>(measure == Measure::lcs ? lcs_length(space, down[index], across[index])
                                                          : edit_distance(space, down[index], across[index]));
    engine_on(space)->copy_in(results.data() + index, &score, sizeof(score));
  }
}

}  // namespace
}  // namespace detail::bits

template <class Space>
void lcs_lengths(const Space& space, const SequenceBatch<Space>& firsts, const SequenceBatch<Space>& seconds,
                 const Array<std::int32_t, Space>& results) {
  detail::bits::compare_batches<detail::bits::Measure::lcs>(space, firsts, seconds, results);
}

template <class Space>
void edit_distances(const Space& space, const SequenceBatch<Space>& firsts, const SequenceBatch<Space>& seconds,
                    const Array<std::int32_t, Space>& results) {
  detail::bits::compare_batches<detail::bits::Measure::edit>(space, firsts, seconds, results);
}

#define HEDDLE_OPERANDS(Space) \
  const Space&, const SequenceBatch<Space>&, const SequenceBatch<Space>&, const Array<std::int32_t, Space>&
#define HEDDLE_INSTANTIATE(Space)                    \
  template void lcs_lengths(HEDDLE_OPERANDS(Space)); \
  template void edit_distances(HEDDLE_OPERANDS(Space));
HEDDLE_FOR_EACH_SPACE(HEDDLE_INSTANTIATE)
#undef HEDDLE_INSTANTIATE
#undef HEDDLE_OPERANDS

}  // namespace heddle
