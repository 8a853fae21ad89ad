#include "heddle/perf/distributed/rank_workload.hpp"

#include <algorithm>

#include "heddle/core/io/write_lines.hpp"
#include "heddle/perf/workloads/sparse_product.hpp"

namespace heddle::perf {

detail::SpreadInput spread_input(const Request& request, const Communicator& ranks,
                                 std::initializer_list<const char*> known) {
  for (const auto& option : request.options) {
    const std::string& flag = option.first;
    if (flag != "--partition" && flag != "--gpu-aware" && std::find(known.begin(), known.end(), flag) == known.end())
      throw InputError(flag + " needs one process, without MPI");
  }
  const std::string& name = request.inputs.at(0);
  bool generated = names_generator(name);
  ranks.broadcast(generated);  // only rank 0 need see the file
  return {name, generated, request.seed, request.option("--partition")};
}

RankProblem matrix_problem(const detail::SpreadMatrix& matrix, bool transposed) {
  const auto entries = matrix.entries();
  const auto [rows, columns] = shape_as_given(matrix, transposed);
  return {std::to_string(rows) + " x " + std::to_string(columns) + ", " +
              std::to_string(matrix.rows.ranks().sum(entries)) + (matrix.parts == 2 ? " complex entries" : " entries"),
          matrix.rows.count(), entries};
}

void require_precision(const Request& request, const detail::SpreadMatrix& matrix,
                       const HostArray<const double>& vector) {
  if (request.precision != "f32") return;
  detail::together(matrix.rows.ranks(), [&] {
    for (const auto& values : {matrix.local.own.values(), matrix.local.halo.values(), vector})
      require_in_range<float>(values);
  });
}

void write_spread_vector(const std::string& path, const detail::RowLayout& layout, const double* values, int parts) {
  detail::write_spread_lines(path, layout, values, parts, [=](std::string& text, std::int64_t, const double* value) {
    for (int part = 0; part < parts; ++part) detail::append(text, value[part], part + 1 < parts ? '\t' : '\n');
  });
}

long double sum_over(const Communicator& ranks, long double term) {
  long double sum = 0;
  for (const long double each : ranks.gather_all(term)) sum += each;
  return sum;
}

}  // namespace heddle::perf
