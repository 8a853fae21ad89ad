#include "heddle/tests/algorithms/sparse/fixtures.hpp"

#include <numeric>

namespace heddle::test {
namespace {

std::vector<int> range(int first, int count, int stride = 1) {
  std::vector<int> columns(count);
  for (int index = 0; index < count; ++index) columns[index] = first + index * stride;
  return columns;
}

std::vector<int> drawn(std::mt19937& random, int count, int columns) {
  std::vector<int> result(count);
  for (int& column : result) column = static_cast<int>(random() % columns);
  return result;
}

double symmetric(int row, int column) { return varied(std::min(row, column), std::max(row, column)); }

}  // namespace

HostMatrix make_matrix(int rows, int columns, const std::function<std::vector<int>(int)>& columns_of,
                       const std::function<double(int, int)>& value_of) {
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int32_t> indices;
  Numbers values;
  for (int row = 0; row < rows; ++row) {
    for (const int column : columns_of(row)) {
      indices.push_back(column);
      values.push_back(value_of(row, column));
    }
    offsets.push_back(static_cast<std::int64_t>(indices.size()));
  }
  return {rows, columns, detail::to_array("heddle::test", offsets), detail::to_array("heddle::test", indices),
          detail::to_array("heddle::test", values)};
}

HostMatrix with_values(const HostMatrix& pattern, const std::function<double(int, int)>& value_of) {
  const std::int32_t* indices = pattern.column_indices().data();
  const auto columns_of = [&](int row) {
    return std::vector<int>(indices + pattern.row_offsets()[row], indices + pattern.row_offsets()[row + 1]);
  };
  return make_matrix(pattern.rows(), pattern.columns(), columns_of, value_of);
}

double varied(int row, int column) { return ((row * 37 + column * 101) % 301 - 150) / 8.0; }

const std::vector<Shape>& named_shapes() {
  static std::vector<Shape> shapes;
  if (!shapes.empty()) return shapes;
  Kokkos::push_finalize_hook([] { shapes.clear(); });
  std::mt19937 random(1);
  const auto add = [](const char* name, int rows, int columns, const std::function<std::vector<int>(int)>& columns_of) {
    shapes.push_back({name, make_matrix(rows, columns, columns_of, varied)});
  };
  const auto none = [](int) { return std::vector<int>(); };
  add("no rows or columns", 0, 0, none);
  add("no rows", 0, 5, none);
  add("no columns", 5, 0, none);
  add("no entries", 40, 40, none);
  add("one entry", 1, 1, [](int) { return range(0, 1); });
  add("one column", 70, 1, [](int) { return range(0, 1); });
  add("one dense row", 1, 13000, [](int) { return range(0, 13000); });
  add("dense", 33, 65, [](int) { return range(0, 65); });
  add("arrow", 2500, 2500, [](int row) { return row == 0 ? range(0, 2500) : range(0, 2, row); });
  add("mostly empty rows", 3000, 50, [&](int row) { return drawn(random, row % 700 == 699 ? 30 : 0, 50); });
  add("long rows in each window", 2100, 9000,
      [&](int row) { return drawn(random, row % 1000 == 7 ? 4500 : row % 3, 9000); });
  add("rows of every length", 300, 400, [&](int row) { return drawn(random, row, 400); });
  add("columns too far apart for 16 bits", 200, 200000, [&](int row) { return drawn(random, 3 + row % 4, 200000); });
  add("falling columns on diagonals", 100, 120, [](int row) { return range(row + 12, 5, -3); });
  add("repeated columns", 64, 64, [](int row) { return range(row, 4, 0); });
  add("rectangular band", 90, 300, [](int row) { return range(row, 6, 40); });
  shapes.push_back({"symmetric stencil", with_values(generate_matrix("stencil27:11"), symmetric)});
  shapes.push_back({"unsymmetric stencil", with_values(generate_matrix("stencil7:13"), varied)});
  shapes.push_back({"symmetric but for one entry", with_values(generate_matrix("stencil5:30"), [](int row, int column) {
                      return row == 871 && column == 870 ? 99 : symmetric(row, column);
                    })});
  shapes.push_back({"constant stencil", generate_matrix("stencil9:37:constant")});
  shapes.push_back({"blocks", with_values(generate_matrix("fem:5"), varied)});
  shapes.push_back({"few values", with_values(generate_matrix("rmat:10"),
                                              [](int row, int column) { return (row + column) % 9 - 4; })});
  shapes.push_back({"one value", generate_matrix("rmat:10:4:constant")});
  return shapes;
}

HostMatrix random_shape(unsigned seed) {
  std::mt19937 random(seed);
  const int rows = 1 + static_cast<int>(random() % (seed % 3 == 0 ? 2500 : 100));
  const int columns = 1 + static_cast<int>(random() % (seed % 4 == 0 ? 100000 : 300));
  const int usual = 1 + static_cast<int>(random() % 16);
  const int block = 1 + static_cast<int>(random() % 3);
  const auto columns_of = [&](int) {
    const int length = static_cast<int>(random() % (random() % 50 == 0 ? 400 : usual + 1));
    std::vector<int> row;
    for (const int first : drawn(random, length, columns)) {
      for (int step = 0; step < block; ++step) row.push_back((first + step) % columns);
    }
    if (seed % 2 == 0) std::sort(row.begin(), row.end());
    return row;
  };
  return make_matrix(rows, columns, columns_of, varied);
}

Numbers small_integers(int size, unsigned seed) {
  std::mt19937 random(seed);
  Numbers numbers(size);
  for (double& number : numbers) number = (random() % 2 == 0 ? 1 : -1) * static_cast<double>(1 + random() % 3);
  return numbers;
}

Numbers reference_product(const HostMatrix& matrix, double alpha, const Numbers& x, double beta, Numbers y) {
  for (int row = 0; row < matrix.rows(); ++row) {
    double sum = 0;
    for (std::int64_t at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      sum += matrix.values()[at] * x[matrix.column_indices()[at]];
    }
    y[row] = alpha * sum + (beta == 0 ? 0 : beta * y[row]);
  }
  return y;
}

std::string difference(const Numbers& got, const Numbers& expected) {
  if (got.size() != expected.size()) return "the sizes differ";
  for (std::size_t row = 0; row < got.size(); ++row) {
    if (got[row] == expected[row] || (std::isnan(got[row]) && std::isnan(expected[row]))) continue;
    return "row " + std::to_string(row) + " is " + std::to_string(got[row]) + ", not " + std::to_string(expected[row]);
  }
  return "";
}

}  // namespace heddle::test
