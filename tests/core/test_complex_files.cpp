// Complex Matrix Market files, and files of several vectors.
#include "heddle/core/io/complex_matrix_market.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

// Real and imaginary parts in turn.
using Parts = std::vector<double>;

// Row by row.
Parts dense_parts(const std::string& text) {
  const Scratch scratch;
  const ComplexHostMatrix matrix = read_complex_matrix_market(scratch.write("z.mtx", "%%MatrixMarket matrix " + text));
  Parts parts(std::size_t{2} * matrix.rows() * matrix.columns());
  for (std::size_t row = 0; row + 1 < matrix.row_offsets().size(); ++row) {
    for (std::int64_t at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      const std::size_t place = 2 * (row * matrix.columns() + matrix.column_indices()[at]);
      parts[place] = matrix.values()[at].real();
      parts[place + 1] = matrix.values()[at].imag();
    }
  }
  return parts;
}

Parts vector_parts(const std::string& text, int size, int count) {
  const Scratch scratch;
  const auto read = read_complex_vectors(scratch.write("x.txt", text), size, count);
  const auto* parts = reinterpret_cast<const double*>(read.data());
  return {parts, parts + 2 * read.size()};
}

}  // namespace

TEST_CASE("each symmetry mirrors a complex entry in its own way, and keeps the diagonal as written", "[files]") {
  const std::string entries = "\n2 2 2\n1 1 5 6\n2 1 1 -2\n";
  CHECK(dense_parts("coordinate complex general" + entries) == Parts{5, 6, 0, 0, 1, -2, 0, 0});
  CHECK(dense_parts("coordinate complex symmetric" + entries) == Parts{5, 6, 1, -2, 1, -2, 0, 0});
  CHECK(dense_parts("coordinate complex skew-symmetric" + entries) == Parts{5, 6, -1, 2, 1, -2, 0, 0});
  CHECK(dense_parts("coordinate complex hermitian" + entries) == Parts{5, 6, 1, 2, 1, -2, 0, 0});
  CHECK(dense_parts("array complex hermitian\n2 2\n5 0\n1 -2\n7 0\n") == Parts{5, 0, 1, 2, 1, -2, 7, 0});
  CHECK(dense_parts("array complex skew-symmetric\n2 2\n1 -2\n") == Parts{0, 0, -1, 2, 1, -2, 0, 0});
  CHECK(dense_parts("coordinate real general\n1 2 1\n1 2 3\n") == Parts{0, 0, 3, 0});
}

TEST_CASE("an untidy complex file gives the clean one's matrix, and a bad one its line", "[files]") {
  CHECK(dense_parts("COORDINATE Complex General\r\n% c\r\n\r\n1 1 2\r\n 1,1,1.5D0,0\r\n1\t1\t0\t-2 % c") ==
        Parts{1.5, -2});
  const auto refusal = [](const std::string& line) {
    return message_of<InputError>([&] { dense_parts("coordinate complex general\n2 2 1\n" + line); });
  };
  CHECK_THAT(refusal("1 1 3\n"), contains(":3:") && contains("imaginary part"));
  CHECK_THAT(refusal("1 1 3 4 5\n"), contains(":3:"));
  CHECK_THAT(refusal("1 1 3 4i\n"), contains(":3:") && contains("4i"));
  CHECK_THAT(refusal("3 1 3 4\n"), contains(":3:"));
}

TEST_CASE("vectors come in columns, with or without imaginary parts", "[files]") {
  CHECK(vector_parts("1 2\n3\n", 2, 1) == Parts{1, 2, 3, 0});
  CHECK(vector_parts("1 2\n3 4 5 6\n", 2, 2) == Parts{1, 0, 2, 0, 3, 4, 5, 6});
  CHECK(vector_parts("%%MatrixMarket matrix array complex general\n2 2\n1 2\n3 4\n5 6\n7 8\n", 2, 2) ==
        Parts{1, 2, 5, 6, 3, 4, 7, 8});
  CHECK_THAT(message_of<InputError>([] { vector_parts("1 2\n1 2 3\n", 2, 2); }), contains(":2: the count of numbers"));
  CHECK_THROWS_AS(vector_parts("1\n", 2, 1), InputError);
}

}  // namespace heddle::test
