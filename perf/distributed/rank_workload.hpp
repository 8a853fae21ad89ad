// The workloads as each rank runs them. Every call here is collective, but for those that only describe a trial.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>

#include "heddle/algorithms/sparse/distributed/options.hpp"
#include "heddle/core/distributed/load.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {

using detail::Communicator;

/// Its assessment has the whole result, and this rank's own work and mismatch.
class RankTrial : public Trial {
 public:
  virtual HaloShape halo() const = 0;
  virtual Traffic traffic() const = 0;
};

struct RankProblem {
  std::string description;
  std::int64_t rows = 0;  ///< of this rank
  std::int64_t entries = 0;
  /// Plans the request's one variant. Throws Declined.
  std::function<std::unique_ptr<RankTrial>()> plan{};
};

// The request and the communicator must outlive the problem.
RankProblem load_spmv_on_ranks(const Request& request, const Communicator& ranks);
RankProblem load_cg_on_ranks(const Request& request, const Communicator& ranks);
RankProblem load_pagerank_on_ranks(const Request& request, const Communicator& ranks);

/// Loads, runs and checks, and gives rank 0 the merged run.
std::optional<Run> run_on_ranks(const Request& request, const Communicator& ranks);

/// The request's input. Throws InputError if it has an option but `known` and MPI's own.
detail::SpreadInput spread_input(const Request& request, const Communicator& ranks,
                                 std::initializer_list<const char*> known);

/// The rows and columns of the input, of which this may be the transpose.
inline detail::DrawnPair shape_as_given(const detail::SpreadMatrix& matrix, bool transposed) {
  return {(transposed ? matrix.columns : matrix.rows).size(), (transposed ? matrix.rows : matrix.columns).size()};
}

/// A problem that is described as one process would describe its matrix.
RankProblem matrix_problem(const detail::SpreadMatrix& matrix, bool transposed = false);

/// Throws InputError on every rank if the request's precision cannot hold a value of the matrix or the vector.
void require_precision(const Request& request, const detail::SpreadMatrix& matrix,
                       const HostArray<const double>& vector);

/// As write_vector does.
void write_spread_vector(const std::string& path, const detail::RowLayout& layout, const double* values, int parts);

/// In extended precision, whose range holds the square of any double.
long double sum_over(const Communicator& ranks, long double term);

}  // namespace heddle::perf
