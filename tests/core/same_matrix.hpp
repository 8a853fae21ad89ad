#pragma once

#include <algorithm>

#include "heddle/core/csr_matrix.hpp"

namespace heddle::test {

inline bool same_matrix(const HostMatrix& a, const HostMatrix& b) {
  const auto same = [](const auto& first, const auto& second) {
    return std::equal(first.data(), first.data() + first.size(), second.data(), second.data() + second.size());
  };
  return a.columns() == b.columns() && same(a.row_offsets(), b.row_offsets()) &&
         same(a.column_indices(), b.column_indices()) && same(a.values(), b.values());
}

}  // namespace heddle::test
