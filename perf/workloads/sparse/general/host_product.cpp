#include "heddle/perf/workloads/sparse/general/host_product.hpp"

#include <cmath>
#include <limits>
#include <sstream>

#include "heddle/core/io/complex_matrix_market.hpp"
#include "heddle/core/io/write_lines.hpp"
#include "heddle/core/text.hpp"

namespace heddle::perf {
namespace {

// One real or imaginary part of an element of y, as first_mismatch in sparse_product.hpp judges a row.
struct ExpectedSum {
  long double sum = 0;
  double size = 0;
  double terms = 2;

  void add(long double product) {
    sum += product;
    if (std::isfinite(product)) size += static_cast<double>(std::abs(product));
    ++terms;
  }

  template <class Real>
  bool allows(double got) const {
    using Limits = std::numeric_limits<Real>;
    if (!std::isfinite(got)) return size > Limits::max() || got == sum || (std::isnan(got) && std::isnan(sum));
    return std::abs(got - sum) <= terms * (static_cast<long double>(Limits::epsilon()) * size + Limits::denorm_min());
  }
};

}  // namespace

HostProduct::HostProduct(const AnyMatrix& any, SpmvOperation applied, int count,
                         const std::optional<std::string>& x_file)
    : matrix(any), operation(applied), vectors(count), parts(any.index() == 0 ? 1 : 2) {
  std::visit(
      [this](const auto& held) {
        rows = held.rows();
        columns = held.columns();
        offsets = held.row_offsets();
        indices = held.column_indices();
        values = HostArray<const double>(reinterpret_cast<const double*>(held.values().data()), held.entries() * parts);
      },
      matrix);
  constexpr double copies = 3;  // as read or checked, as laid out, and on a CPU backend
  const double needed = copies * sizeof(double) * parts * vectors * (1.0 * rows + columns);
  if (needed > static_cast<double>(detail::host_memory_bytes())) {
    throw InputError("--vectors " + std::to_string(vectors) + " needs about " + detail::fixed(needed / 1e9, 1) +
                     " GB of memory, which is more than there is");
  }
  x.resize(x_size() * vectors * parts);
  const auto size = static_cast<std::int32_t>(x_size());
  if (x_file && parts == 2) {
    const auto read = read_complex_vectors(*x_file, size, vectors);
    std::copy_n(reinterpret_cast<const double*>(read.data()), x.size(), x.data());
  } else if (x_file) {
    const auto read = read_vectors(*x_file, size, vectors);
    std::copy_n(read.data(), x.size(), x.data());
  } else {
    for (std::int64_t at = 0; at < x_size() * vectors; ++at)
      x[at * parts] = static_cast<double>(1 + (at / vectors + at % vectors) % 7);
  }
}

std::optional<std::string> HostProduct::first_mismatch(const std::vector<double>& y, bool single) const {
  const auto rounded = [single](double value) -> long double { return single ? static_cast<float>(value) : value; };
  const bool plain = operation == SpmvOperation::plain;
  const long double sign = operation == SpmvOperation::conjugate_transposed ? -1 : 1;
  for (int vector = 0; vector < vectors && !y.empty(); ++vector) {
    std::vector<ExpectedSum> expected(y_size() * parts);
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t at = offsets[row]; at < offsets[row + 1]; ++at) {
        const double* value = values.data() + at * parts;
        const double* factor = &x[((plain ? indices[at] : row) * vectors + vector) * parts];
        ExpectedSum* sums = &expected[(plain ? row : indices[at]) * parts];
        sums[0].add(rounded(value[0]) * rounded(factor[0]));
        if (parts == 1) continue;
        sums[0].add(-sign * rounded(value[1]) * rounded(factor[1]));
        sums[1].add(rounded(value[0]) * rounded(factor[1]));
        sums[1].add(sign * rounded(value[1]) * rounded(factor[0]));
      }
    }
    for (std::size_t at = 0; at < expected.size(); ++at) {
      const double got = y[(at / parts * vectors + vector) * parts + at % parts];
      if (single ? expected[at].allows<float>(got) : expected[at].allows<double>(got)) continue;
      std::ostringstream text;
      text.precision(single ? 9 : 17);
      if (parts == 2) text << (at % 2 == 0 ? "the real" : "the imaginary") << " part of ";
      text << "y[" << at / parts << "]" << (vectors > 1 ? " in vector " + std::to_string(vector) : "") << " is " << got
           << ", not " << expected[at].sum;
      return text.str();
    }
  }
  return std::nullopt;
}

void HostProduct::write(const std::string& path, const std::vector<double>& y) const {
  const std::int64_t width = std::int64_t{vectors} * parts;
  detail::write_lines(path, "", y_size() * width, [&](std::string& text, std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) detail::append(text, y[at], (at + 1) % width == 0 ? '\n' : '\t');
  });
}

std::string HostProduct::describe() const {
  using std::to_string;
  return to_string(rows) + " x " + to_string(columns) + ", " + to_string(entries()) +
         (parts == 2 ? " complex entries" : " entries") +
         (operation == SpmvOperation::plain        ? ""
          : operation == SpmvOperation::transposed ? ", transposed"
                                                   : ", conjugated and transposed") +
         (vectors > 1 ? ", " + to_string(vectors) + " vectors" : "");
}

}  // namespace heddle::perf
