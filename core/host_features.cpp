#include "heddle/core/host_features.hpp"

#include <numeric>

#include "heddle/core/text.hpp"

namespace heddle {
namespace detail {

template <class Scalar>
FeatureTable<Scalar> allocate_features(const std::string& source, double rows, double columns) {
  const std::string shape = fixed(rows, 0) + " rows of " + fixed(columns, 0) + " features";
  if (rows > max_dimension || columns > max_dimension)
    throw InputError(source, shape + " are past the limit of " + std::to_string(max_dimension) + " each way");
  const double needed = rows * columns * sizeof(Scalar);
  const auto available = static_cast<double>(host_memory_bytes());
  if (needed > available) {
    throw InputError(source, shape + " need " + fixed(needed / 1e9, 1) + " GB of memory, and there are " +
                                 fixed(available / 1e9, 1));
  }
  FeatureTable<Scalar> table(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("heddle::features")),
                             static_cast<std::size_t>(rows), static_cast<std::size_t>(columns));
  advise_huge_pages(table.data(), table.size() * sizeof(Scalar));
  return table;
}

namespace {

template <class Scalar>
FeatureTable<Scalar> expand_features(const typename HostFeatures<Scalar>::Sparse& sparse) {
  auto table = allocate_features<Scalar>("the features", sparse.rows(), sparse.columns());
  HostThreads().run_ranges("heddle::features::expand", sparse.rows(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      Scalar* values = table.data() + row * sparse.columns();
      std::fill_n(values, sparse.columns(), Scalar{0});
      for (std::int64_t at = sparse.row_offsets()[row]; at < sparse.row_offsets()[row + 1]; ++at)
        values[sparse.column_indices()[at]] = sparse.values()[at];
    }
  });
  return table;
}

}  // namespace

template FeatureTable<float> allocate_features(const std::string&, double, double);
template FeatureTable<double> allocate_features(const std::string&, double, double);

}  // namespace detail

template <class Scalar>
HostFeatures<Scalar> HostFeatures<Scalar>::compressed_below(double density) const {
  using namespace detail;
  const std::int64_t width = columns();
  const double most = density * rows() * static_cast<double>(width);
  if (sparse) return sparse->entries() < most ? *this : HostFeatures{expand_features<Scalar>(*sparse), {}, remarks};

  const HostThreads threads;
  const auto offsets = allocate<std::int64_t>("heddle::features::offsets", rows() + std::size_t{1});
  offsets[0] = 0;
  threads.run_ranges("heddle::features::count", rows(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row)
      offsets[row + 1] = width - std::count(dense.data() + row * width, dense.data() + (row + 1) * width, Scalar{0});
  });
  std::partial_sum(offsets.data(), offsets.data() + offsets.size(), offsets.data());
  if (offsets[rows()] >= most) return *this;

  const auto indices = allocate<std::int32_t>("heddle::features::columns", offsets[rows()]);
  const auto values = allocate<Scalar>("heddle::features::values", offsets[rows()]);
  threads.run_ranges("heddle::features::compress", rows(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin, at = offsets[begin]; row < end; ++row) {
      for (std::int32_t column = 0; column < width; ++column) {
        if (dense(row, column) == 0) continue;
        indices[at] = column;
        values[at++] = dense(row, column);
      }
    }
  });
  return {{}, Sparse(rows(), columns(), offsets, indices, values), remarks};
}

template struct HostFeatures<float>;
template struct HostFeatures<double>;

}  // namespace heddle
