// A rank's rows as an ordinary matrix, for the verifiers of one process. It fetches the other ranks' elements by asking
// for each, and so shares nothing with the halo exchange that it checks.
#pragma once

#include <vector>

#include "heddle/core/csr_matrix.hpp"
#include "heddle/core/distributed/load.hpp"

namespace heddle::perf {

class Reference {
 public:
  /// The matrix must outlive it.
  explicit Reference(const detail::SpreadMatrix& spread);

  /// Its columns are the rank's own and then the others that it uses. A complex one has two for each.
  const HostMatrix& matrix() const { return matrix_; }

  /// A vector for those columns, from the rank's own part of it. Collective.
  std::vector<double> extended(const double* own) const;

  /// The entries of all ranks in each of this rank's own columns. Collective.
  std::vector<std::int64_t> column_counts() const;

 private:
  HostMatrix compact();

  const detail::SpreadMatrix& spread_;
  std::vector<std::int64_t> others_;
  HostMatrix matrix_;
};

}  // namespace heddle::perf
