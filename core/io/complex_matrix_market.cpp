#include "heddle/core/io/complex_matrix_market.hpp"

#include "heddle/core/io/matrix_market_entries.hpp"

namespace heddle {
namespace detail {
namespace {

using Complex = Kokkos::complex<double>;

struct ComplexTriplet {
  std::int32_t row;
  std::int32_t column;
  double parts[2];
};

ComplexHostMatrix join_parts(const HostMatrix& real, const double* imaginary) {
  const auto values = allocate<Complex>("heddle::matrix::values", real.entries());
  HostThreads().run_ranges("heddle::join_parts", real.entries(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at)
      values[at] = Complex(real.values()[at], imaginary != nullptr ? imaginary[at] : 0);
  });
  return {real.rows(), real.columns(), real.row_offsets(), real.column_indices(), values};
}

// Assembly keeps zeros, so the real and the imaginary parts, each assembled alone, get the same pattern.
ComplexHostMatrix read_complex_body(TextSource& source, const MatrixMarketHeader& header) {
  if (!header.complex) return join_parts(read_matrix_body(source, header), nullptr);
  const char* const expected =
      header.array ? "a real and an imaginary part" : "a row, a column, a real and an imaginary part";
  auto batches =
      read_promised_entries<ComplexTriplet>(source, header, [expected](Fields& fields, ComplexTriplet& entry) {
        entry.parts[0] = fields.real("the real part");
        entry.parts[1] = fields.real("the imaginary part");
        fields.finish_line(expected);
      });
  const auto assemble_part = [&](int part, Mirror mirror) {
    EntryBatches<Triplet> triplets(batches.size());
    HostThreads().run("heddle::split_parts", static_cast<int>(batches.size()), [&](int batch) {
      triplets[batch].reserve(batches[batch].size());
      for (const ComplexTriplet& entry : batches[batch])
        triplets[batch].push_back({entry.row, entry.column, entry.parts[part]});
    });
    if (part == 1) batches.clear();
    return assemble(header.rows, header.columns, std::move(triplets), mirror);
  };
  const HostMatrix real = assemble_part(0, header.mirror);
  return join_parts(real, assemble_part(1, header.hermitian ? Mirror::negated : header.mirror).values().data());
}

template <class Scalar>
HostArray<Scalar> read_table(const std::string& path, std::int32_t size, int count) {
  const ScopedRegion region("heddle::read_vectors");
  if (size < 0 || count < 1) throw OperandError("the vectors to read need a size from 0 and a count from 1");
  TextSource source(path, ".mtx");
  const auto per_line = static_cast<std::size_t>(count);
  HostArray<Scalar> table = allocate<Scalar>("heddle::vectors", size * per_line);
  Scalar* out = table.data();
  if (find_banner(source)) {
    const MatrixMarketHeader header = read_vectors_header(source, size, count, is_complex<Scalar>);
    std::fill_n(out, table.size(), Scalar(0));
    if constexpr (is_complex<Scalar>) {
      spread_vectors(read_complex_body(source, header), out);
    } else {
      spread_vectors(read_matrix_body(source, header), out);
    }
    return table;
  }
  const auto read_line = [per_line](Fields& fields) {
    std::vector<double> numbers;
    while (fields.more()) numbers.push_back(fields.real("the value"));
    if (numbers.size() != per_line && !(is_complex<Scalar> && numbers.size() == 2 * per_line)) {
      throw BadLine{"the count of numbers in this line is " + std::to_string(numbers.size()) + ", but must be " +
                    std::to_string(per_line) +
                    (is_complex<Scalar> ? ", or " + std::to_string(2 * per_line) + " with imaginary parts" : "")};
    }
    fields.next_line();
    return numbers;
  };
  for (const auto& batch : read_listed_entries<std::vector<double>>(source, size, "lines", read_line)) {
    for (const std::vector<double>& numbers : batch) {
      if (numbers.size() == per_line) {
        out = std::copy(numbers.begin(), numbers.end(), out);
      } else if constexpr (is_complex<Scalar>) {
        for (std::size_t at = 0; at < numbers.size(); at += 2) *out++ = Complex(numbers[at], numbers[at + 1]);
      }
    }
  }
  return table;
}

}  // namespace
}  // namespace detail

std::variant<HostMatrix, ComplexHostMatrix> read_any_matrix_market(const std::string& path) {
  const detail::ScopedRegion region("heddle::read_matrix_market");
  detail::TextSource source(path, ".mtx");
  detail::require_banner(source);
  const detail::MatrixMarketHeader header = detail::read_header(source, {}, true);
  if (header.complex) return detail::read_complex_body(source, header);
  return detail::read_matrix_body(source, header);
}

ComplexHostMatrix read_complex_matrix_market(const std::string& path) {
  const auto matrix = read_any_matrix_market(path);
  if (const auto* real = std::get_if<HostMatrix>(&matrix)) return detail::join_parts(*real, nullptr);
  return std::get<ComplexHostMatrix>(matrix);
}

HostArray<double> read_vectors(const std::string& path, std::int32_t size, int count) {
  return detail::read_table<double>(path, size, count);
}

HostArray<Kokkos::complex<double>> read_complex_vectors(const std::string& path, std::int32_t size, int count) {
  return detail::read_table<detail::Complex>(path, size, count);
}

}  // namespace heddle
