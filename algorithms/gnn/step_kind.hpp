// The words that a network's schedule, on the host, shares with the kernels that carry it out.
#pragma once

namespace heddle::detail::gnn {

enum class StepKind {
  copy,            ///< dense rows as they are
  expand,          ///< sparse features as dense rows
  sum,             ///< of the rows in each vertex's list
  max,             ///< of the same
  product,         ///< dense rows times weights
  sparse_product,  ///< sparse features times weights
  sparse_max,      ///< the maximum of the sparse features in each vertex's list, times weights
  library,         ///< a product in BLAS or cuBLAS, which a copy then finishes
};

constexpr bool aggregates(StepKind kind) { return kind == StepKind::sum || kind == StepKind::max; }

enum class Place {
  none,
  caller,  ///< the caller's features or output, whose rows are neither aligned nor padded
  table,   ///< the plan's own, with a row for every vertex
  tile,    ///< a worker's scratch, for rows that the same kernel makes and uses
};

/// A kernel may read this many entries past the end of the last list, to prefetch their rows.
constexpr int list_overrun = 32;

}  // namespace heddle::detail::gnn
