// A converted format's values in the smallest exact form: nothing if all are equal, a byte each if a dictionary holds
// them, or as they are. The form is chosen afresh whenever values are loaded. Kernels see it as a reader type.
#pragma once

#include <cstdint>
#include <string>

#include "heddle/algorithms/sparse/format.hpp"
#include "heddle/algorithms/sparse/value_dictionary.hpp"

namespace heddle::detail {

// A reader's `streams` says whether the matrix may be too large for the cache, and so worth prefetching.
template <class Scalar, bool from_memory>
struct PlainValues {
  static constexpr bool streams = from_memory;
  const Scalar* values;

  KOKKOS_FORCEINLINE_FUNCTION Scalar one(std::int64_t at) const { return values[at]; }
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Lanes pack(std::int64_t at) const {
    return Lanes::load(values + at);
  }
  KOKKOS_FORCEINLINE_FUNCTION void fetch(std::int64_t at) const {
    if constexpr (streams) prefetch(values + at, 4096);
  }
};

template <class Scalar>
struct CodedValues {
  static constexpr bool streams = true;
  const std::uint8_t* codes;
  const Scalar* table;

  KOKKOS_FORCEINLINE_FUNCTION Scalar one(std::int64_t at) const { return table[codes[at]]; }
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Lanes pack(std::int64_t at) const {
    return Lanes::gather(table, codes + at);
  }
  KOKKOS_FORCEINLINE_FUNCTION void fetch(std::int64_t) const {}
};

template <class Scalar>
struct ConstantValue {
  static constexpr bool streams = true;
  Scalar value;

  KOKKOS_FORCEINLINE_FUNCTION Scalar one(std::int64_t) const { return value; }
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Lanes pack(std::int64_t) const {
    return Lanes::all(value);
  }
  KOKKOS_FORCEINLINE_FUNCTION void fetch(std::int64_t) const {}
};

template <class Space, class Scalar>
class ValueStore {
 public:
  /// arrange(out, encode) must fill `slots` elements of out: encode(k) for the matrix's entry k, and zero for padding.
  /// No values at all stand for ones.
  template <class Arrange>
  void load(const Space& space, const Planning& planning, const Array<const Scalar, Space>& values, std::int64_t slots,
            const Arrange& arrange) {
    *this = {};
    const HostArray<const Scalar> on_host = to_host(space, values);
    const Scalar* source = on_host.data();
    // Decoding costs a load, which pays only where the values would otherwise come from memory.
    const bool spills = bytes_of(values) > planning.traits.cache_bytes / 2;
    streams_ = bytes_of(values) > planning.traits.near_cache_bytes * planning.traits.workers;
    const auto dictionary = ValueDictionary<Scalar>::of(planning.threads, source, on_host.size(),
                                                        spills ? ValueDictionary<Scalar>::capacity : 1);
    if (!dictionary) {
      const auto plain = allocate<Scalar>("heddle::spmv::values", slots);
      arrange(plain.data(), [source](std::int64_t at) { return source[at]; });
      plain_ = to_device(space, plain);
    } else if (dictionary->values().size() > 1) {
      const auto codes = allocate<std::uint8_t>("heddle::spmv::value_codes", slots);
      arrange(codes.data(), [source, &dictionary](std::int64_t at) { return dictionary->code_of(source[at]); });
      codes_ = to_device(space, codes);
      table_ = to_device(space, to_array("heddle::spmv::value_table", dictionary->values()));
    } else if (!dictionary->values().empty()) {
      constant_ = dictionary->values()[0];
    }
  }

  /// Calls use(reader) with the reader of the form in use.
  template <class Use>
  void with_reader(const Use& use) const {
    if (plain_.size() != 0 && streams_) {
      use(PlainValues<Scalar, !is_gpu<Space>>{plain_.data()});
    } else if (plain_.size() != 0) {
      use(PlainValues<Scalar, false>{plain_.data()});
    } else if (codes_.size() != 0) {
      use(CodedValues<Scalar>{codes_.data(), table_.data()});
    } else {
      use(ConstantValue<Scalar>{constant_});
    }
  }

  std::size_t bytes() const { return bytes_of(plain_, codes_, table_); }

  std::string describe() const {
    if (plain_.size() != 0) return "plain values";
    return codes_.size() != 0 ? "a dictionary of " + std::to_string(table_.size()) + " values" : "one value for all";
  }

 private:
  Array<Scalar, Space> plain_;
  Array<std::uint8_t, Space> codes_;
  Array<Scalar, Space> table_;
  Scalar constant_ = 1;
  bool streams_ = false;
};

}  // namespace heddle::detail
