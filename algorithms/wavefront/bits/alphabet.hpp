// Numbers the symbols that two sequences share, so that tables are as small as the input allows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "heddle/algorithms/wavefront/bits/engine.hpp"
#include "heddle/algorithms/wavefront/bits/pair.hpp"

namespace heddle::detail::bits {

template <class Symbol>
class Alphabet {
 public:
  explicit Alphabet(const Pair<Symbol>& pair) {
    std::size_t slots = 256;
    if constexpr (sizeof(Symbol) > 1) {
      Symbol highest = 0;
      for (int row = 0; row < pair.rows; ++row) highest = std::max(highest, pair.down[row]);
      for (int column = 0; column < pair.columns; ++column) highest = std::max(highest, pair.across[column]);
      slots = std::size_t{highest} + 1;
      // A slot for each possible symbol is much faster than a search, if it does not dwarf the input.
      const std::size_t symbols = static_cast<std::size_t>(pair.rows) + pair.columns;
      if (slots > symbols + std::min<std::size_t>(32 * symbols, 1 << 21) + 256) {
        sorted_.assign(pair.across, pair.across + pair.columns);
        std::sort(sorted_.begin(), sorted_.end());
        sorted_.erase(std::unique(sorted_.begin(), sorted_.end()), sorted_.end());
        slots = sorted_.size() + 1;
      }
    }
    codes_.resize(slots);
    std::vector<std::uint32_t> in_rows(slots);
    for (int row = 0; row < pair.rows; ++row) in_rows[slot_of(pair.down[row])] = 1;
    for (int column = 0; column < pair.columns; ++column) codes_[slot_of(pair.across[column])] = 1;
    for (std::size_t slot = 0; slot < slots; ++slot) codes_[slot] = (codes_[slot] & in_rows[slot]) != 0 ? count_++ : 0;
  }

  /// Code 0, for a symbol that matches nothing, included.
  int count() const { return count_; }

  /// The symbols' codes between two margins of zeros.
  template <class Code>
  std::shared_ptr<Code> encode(const Symbol* symbols, int size) const {
    std::shared_ptr<Code> memory = host_memory<Code>(size + 2 * margin);
    Code* const codes = std::fill_n(memory.get(), margin, 0);
    const std::uint32_t* const table = codes_.data();  // which a store of a byte could otherwise have changed
    for (int index = 0; index < size; ++index) codes[index] = static_cast<Code>(table[slot_of(symbols[index])]);
    std::fill_n(codes + size, margin, 0);
    return memory;
  }

 private:
  std::size_t slot_of(Symbol symbol) const {
    if (sizeof(Symbol) == 1 || sorted_.empty()) return symbol;
    const auto found = std::lower_bound(sorted_.begin(), sorted_.end(), symbol);
    return found != sorted_.end() && *found == symbol ? found - sorted_.begin() : sorted_.size();
  }

  std::vector<Symbol> sorted_;
  std::vector<std::uint32_t> codes_;
  int count_ = 1;
};

/// A pair's codes in the memory of one engine.
class CodedPair {
 public:
  template <class Symbol>
  CodedPair(const Engine& engine, Measure measure, const Pair<Symbol>& pair, const Alphabet<Symbol>& alphabet) {
    constexpr int most_in_pairs = 9;      // whose table takes half of a 32 KiB cache
    constexpr int most_in_single = 1024;  // beyond which a strip's own symbols are fewer
    const StripShape shape = engine.shape(measure);
    const int count = alphabet.count();
    codes_.count = count;
    codes_.keying = shape.pairs && count <= most_in_pairs ? Keying::pairs
                    : count <= most_in_single             ? Keying::single
                                                          : Keying::local;
    const std::size_t columns = pair.columns + 2 * margin;
    if (codes_.keying == Keying::pairs) {
      byte_rows_ = alphabet.template encode<std::uint8_t>(pair.down, pair.rows);
    } else {
      rows_ = engine.from_host(alphabet.template encode<std::uint32_t>(pair.down, pair.rows), pair.rows + 2 * margin);
    }
    if (codes_.keying == Keying::local) {
      columns_ = engine.from_host(alphabet.template encode<std::uint32_t>(pair.across, pair.columns), columns);
      return;
    }
    if (codes_.keying == Keying::single) {
      keys_ = engine.from_host(alphabet.template encode<std::uint16_t>(pair.across, pair.columns), columns);
      return;
    }
    const std::shared_ptr<std::uint8_t> singles = alphabet.template encode<std::uint8_t>(pair.across, pair.columns);
    keys_ = host_memory<std::uint16_t>(columns);
    const std::uint8_t* const codes = singles.get();
    std::uint16_t* const keys = keys_.get();
    std::fill_n(keys, shape.skew, 0);
    for (std::size_t column = shape.skew; column < columns; ++column)
      keys[column] = static_cast<std::uint16_t>(codes[column] * count + codes[column - shape.skew]);
  }

  /// With rows and columns counted from the given ones.
  Codes from(int row, int column) const {
    Codes codes = codes_;
    if (byte_rows_) codes.byte_rows = byte_rows_.get() + margin + row;
    if (rows_) codes.rows = rows_.get() + margin + row;
    if (columns_) codes.columns = columns_.get() + margin + column;
    if (keys_) codes.keys = keys_.get() + margin + column;
    return codes;
  }

 private:
  Codes codes_{};
  std::shared_ptr<std::uint8_t> byte_rows_;
  std::shared_ptr<std::uint32_t> rows_;
  std::shared_ptr<std::uint32_t> columns_;
  std::shared_ptr<std::uint16_t> keys_;
};

}  // namespace heddle::detail::bits
