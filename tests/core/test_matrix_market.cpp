#include <cmath>
#include <cstring>
#include <vector>

#include "heddle/core/generators/generate.hpp"
#include "heddle/core/io/matrix_market.hpp"
#include "heddle/core/io/writers.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/core/same_matrix.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

using Dense = std::vector<std::vector<double>>;

const std::string banner = "%%MatrixMarket matrix ";
const std::string general = banner + "coordinate real general\n";
const std::string clean = general + "2 2 3\n1 1 150\n2 1 -0.25\n2 2 4\n";
const Dense clean_dense{{150, 0}, {-0.25, 4}};

Dense dense_of(const HostMatrix& matrix) {
  Dense dense(matrix.rows(), std::vector<double>(matrix.columns()));
  for (int row = 0; row < matrix.rows(); ++row) {
    for (auto at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      dense[row][matrix.column_indices()[at]] = matrix.values()[at];
    }
  }
  return dense;
}

HostMatrix parse(const std::string& text) { return read_matrix_market(Scratch().write("a.mtx", text)); }
Dense read(const std::string& text) { return dense_of(parse(text)); }
std::string refusal(const std::string& text) {
  return message_of<InputError>([&] { parse(text); });
}

std::vector<double> vector_in(const std::string& text, int size) {
  const HostArray<double> vector = read_vector(Scratch().write("x.txt", text), size);
  return {vector.data(), vector.data() + size};
}

}  // namespace

TEST_CASE("every format, field and symmetry is read") {
  CHECK(read(clean) == clean_dense);
  CHECK(read(banner + "coordinate integer symmetric\n2 2 2\n1 1 3\n2 1 5\n") == Dense{{3, 5}, {5, 0}});
  CHECK(read(banner + "coordinate real hermitian\n2 2 1\n1 2 5\n") == Dense{{0, 5}, {5, 0}});
  CHECK(read(banner + "coordinate real skew-symmetric\n2 2 2\n2 1 5\n2 2 7\n") == Dense{{0, -5}, {5, 7}});
  CHECK(read(banner + "coordinate pattern general\n1 3 2\n1 3\n1 1\n") == Dense{{1, 0, 1}});
  CHECK(read(banner + "array real general\n2 3\n1\n2\n3\n4\n5\n6\n") == Dense{{1, 3, 5}, {2, 4, 6}});
  CHECK(read(banner + "array integer symmetric\n2 2\n1\n2\n3\n") == Dense{{1, 2}, {2, 3}});
  CHECK(read(banner + "array real skew-symmetric\n3 3\n1\n2\n3\n") == Dense{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}});
  CHECK(read(banner + "array real general\n2 0\n") == Dense{{}, {}});
  CHECK(read(general + "0 0 0\n").empty());
}

TEST_CASE("repeated entries are summed in the file's order, and stored zeros are kept") {
  const HostMatrix matrix = parse(general + "1 3 5\n1 3 1e30\n1 1 0\n1 3 1\n1 3 -1e30\n1 3 2\n");
  CHECK(matrix.entries() == 2);
  CHECK(dense_of(matrix) == Dense{{0, 0, 2}});
}

TEST_CASE("a file as people save it gives the same matrix") {
  const std::string text = GENERATE(
      as<std::string>{},
      "\xEF\xBB\xBF%%MATRIXMARKET Matrix Coordinate REAL General\r\n% note\r\n\r\n 2\t2  3\r\n1 1 1.5D+02\r\n\r\n2 1 "
      "-.25\r\n2 2 +4",
      banner + "coordinate real general\r2 2 3\r1 1 150\r2 1 -0.25\r2 2 4\r",
      "2024 bridge model\n\n" + clean + "\n\n% the end\n",
      "%%MatrixMarket,matrix,coordinate,real,general\n2,2,3,,\n1,1,150,,\n,,,,\n2,1,-0.25,,\n2,2,4,,\n",
      general + "2;2;3\n\"1\";\"1\";\"150\"\n2;1;-0.25 % damper\n2;2;4.\n",
      general + "2 2 3\n1.000e+00 1.000e+00 1.5e2\n2.0 1.0 -2.5E-1\n02 02 4\n");
  INFO(text);
  CHECK(read(text) == clean_dense);
}

TEST_CASE("infinities and NaN are read") {
  const Dense dense = read(banner + "array real general\n1 4\ninf\n-Infinity\nNaN\n1e999\n");
  CHECK(dense[0][0] == INFINITY);
  CHECK(dense[0][1] == -INFINITY);
  CHECK(std::isnan(dense[0][2]));
  CHECK(dense[0][3] == INFINITY);
}

TEST_CASE("a bad file is refused with its line and cause") {
  CHECK_THAT(refusal(""), contains("a.mtx:1: the file is empty"));
  CHECK_THAT(refusal("2 2 1\n1 1 1\n"), contains("a.mtx:1: there is no banner"));
  CHECK_THAT(refusal(std::string("\xFF\xFE%\0%\0", 6)), contains(":1: this is not plain text; if it is UTF-16"));
  CHECK_THAT(refusal(banner + "coordinate real\n"), contains(":1: the banner's symmetry is missing"));
  CHECK_THAT(refusal(banner + "sparse real general\n"), contains(":1: the banner's format is 'sparse'"));
  CHECK_THAT(refusal(banner + "coordinate complex general\n"), contains(":1: complex"));
  CHECK_THAT(refusal(banner + "array pattern general\n"), contains(":1: an array lists values"));
  CHECK_THAT(refusal(general + "% only this\n"), contains(":2: the file ends before the line of sizes"));
  CHECK_THAT(refusal(general + "2 2\n"), contains(":2: the number of entries is missing"));
  CHECK_THAT(refusal(general + "2 -2 1\n"), contains(":2: the number of columns is negative"));
  CHECK_THAT(refusal(banner + "coordinate real symmetric\n2 3 0\n"), contains(":2: a symmetric matrix must be square"));
  CHECK_THAT(refusal(general + "2 2 1\n\n3 1 1\n"), contains(":4: the row 3 is outside 1 to 2"));
  CHECK_THAT(refusal(general + "2 2 1\n1 0 1\n"),
             contains(":3: the column 0 is outside 1 to 2 (Matrix Market counts from 1)"));
  CHECK_THAT(refusal(general + "2 2 1\n1.5 1 1\n"), contains(":3: the row '1.5' is not a whole number"));
  CHECK_THAT(refusal(general + "2 2 1\n18446744073709551617 1 1\n"), contains("is too large"));
  CHECK_THAT(refusal(general + "2 2 1\n1 1\n"), contains(":3: the value is missing"));
  CHECK_THAT(refusal(general + "2 2 1\n1 1 1.#INF\n"), contains("'1.#INF' is not a number"));
  CHECK_THAT(refusal(general + "2 2 1\n1 1 1.2.3\n"), contains(":3: the value '1.2.3' is not a number"));
  CHECK_THAT(refusal(general + "2 2 1\n1 1 \x1B[2J\n"), contains("'?[2J'"));
  CHECK_THAT(refusal(general + "2 2 1\n1 1 1,5\n"), contains("decimal point"));
  CHECK_THAT(refusal(banner + "coordinate pattern general\n2 2 1\n1 1 5\n"), contains(":3: unexpected '5'"));
  CHECK_THAT(refusal(general + "2 2 2\n1 1 1\n"), contains(":3: the file ends after 1 of the 2 entries"));
  CHECK_THAT(refusal(general + "2 2 1\n1 1 1\n\n2 2 1\nnonsense\n"), contains(":5: there are more entries than the 1"));
  CHECK_THAT(refusal(general + "2 2 1\n" + std::string(40 << 20, '1')), contains(":3: the line is longer than 16 MiB"));
  CHECK_THAT(message_of<InputError>([] { read_matrix_market("/no/such.mtx"); }), contains("No such file"));
  CHECK_THAT(message_of<InputError>([] { read_matrix_market("/"); }), contains("folder"));
}

TEST_CASE("a header that promises too much is refused at its own line") {
  CHECK_THAT(refusal(general + "9 9 900000000000000\n"),
             contains(":2: a matrix of 9 rows and 9 columns with 900000000000000 entries needs"));
  CHECK_THAT(refusal(general + "3000000000 1 0\n"),
             contains(":2: a matrix of 3000000000 rows and 1 columns is past the limit"));
  CHECK_THAT(refusal(banner + "array real general\n2000000000 2000000000\n"), contains("GB of memory"));
}

TEST_CASE("a file of many blocks is read exactly, and its lines are counted") {
  const Scratch scratch;
  const HostMatrix matrix = generate_matrix("rmat:15:12");
  write_matrix_market(scratch.path("a.mtx"), matrix);
  CHECK(same_matrix(read_matrix_market(scratch.path("a.mtx")), matrix));
  REQUIRE(scratch.shell("sed 's/$/\\r/; 300001s/ / x/' a.mtx > bad.mtx") == 0);
  CHECK_THAT(message_of<InputError>([&] { read_matrix_market(scratch.path("bad.mtx")); }),
             contains(":300001: the column 'x"));
}

TEST_CASE("a line end split between blocks counts once") {
  for (int padding = 0; padding < 7; ++padding) {
    std::string text = general + "1 1 20000" + std::string(padding, ' ') + "\r\n";
    for (int entry = 1; entry < 20000; ++entry) text += "1 1 1\r\n";
    CHECK_THAT(refusal(text + "2 1 1\r\n"), contains(":20002: the row 2"));
  }
}

TEST_CASE("compressed files are written and read") {
  const Scratch scratch;
  const HostMatrix matrix = generate_matrix("stencil7:12");
  write_matrix_market(scratch.path("plain"), matrix);
  const std::string path = scratch.path(GENERATE("a.mtx.gz", "a.mtx.bz2", "a.mtx.xz", "a.mtx.zst"));
  write_matrix_market(path, matrix);
  CHECK(2 * contents_of(path).size() < contents_of(scratch.path("plain")).size());
  CHECK(same_matrix(read_matrix_market(path), matrix));
  std::filesystem::resize_file(path, contents_of(path).size() / 2);
  CHECK_THROWS_AS(read_matrix_market(path), InputError);
}

TEST_CASE("gzip data that fails its checksum is refused") {
  const Scratch scratch;
  scratch.write("a/a.mtx", clean);
  REQUIRE(scratch.shell(
              GENERATE("gzip <a/a.mtx >packed", "head -c 900000 /dev/zero >more && tar czf packed a/a.mtx more")) == 0);
  CHECK(dense_of(read_matrix_market(scratch.path("packed"))) == clean_dense);
  std::string packed = contents_of(scratch.path("packed"));
  packed[packed.size() - 8] ^= 1;
  CHECK_THAT(message_of<InputError>([&] { read_matrix_market(scratch.write("packed", packed)); }), contains("damaged"));
}

TEST_CASE("an archive gives the matrix named like its folder, or its only one") {
  const Scratch scratch;
  scratch.write("bus/bus.mtx", clean);
  scratch.write("bus/bus_b.mtx", banner + "array real general\n1 1\n7\n");
  scratch.write("bus/other.mtx", "nonsense");
  scratch.write("bus/notes.txt", "notes");
  const auto packed = [&](const std::string& members) {
    REQUIRE(scratch.shell("tar czf a.tar.gz " + members) == 0);
    return dense_of(read_matrix_market(scratch.path("a.tar.gz")));
  };
  CHECK(packed("bus/bus_b.mtx bus/notes.txt bus/bus.mtx") == clean_dense);
  CHECK(packed("bus/notes.txt bus/bus_b.mtx") == Dense{{7}});
  CHECK_THAT(message_of<InputError>([&] { packed("bus/bus_b.mtx bus/other.mtx"); }), contains("several .mtx files"));
  CHECK_THAT(message_of<InputError>([&] { packed("bus/notes.txt"); }), contains("no .mtx file"));
  CHECK_THAT(message_of<InputError>([&] { packed("bus/other.mtx"); }), contains("a.tar.gz(bus/other.mtx):1:"));
}

TEST_CASE("a vector is a number a line, or a Matrix Market row or column") {
  const std::vector<double> expected{1.5, 0, -2};
  CHECK(vector_in("1.5\n0\n-2", 3) == expected);
  CHECK(vector_in("\xEF\xBB\xBFLoad vector\r\nx\r\n1.5,\r\n\r\n0,\r\n-2,\r\n", 3) == expected);
  CHECK(vector_in(banner + "array real general\n3 1\n1.5\n0\n-2\n", 3) == expected);
  CHECK(vector_in(general + "1 3 2\n1 3 -2\n1 1 1.5\n", 3) == expected);
  CHECK(vector_in("", 0).empty());
  const auto refused = [](const std::string& text) { return message_of<InputError>([&] { vector_in(text, 3); }); };
  CHECK_THAT(refused("1\n2\n"), contains("x.txt:2: the file ends after 2 of the 3 numbers"));
  CHECK_THAT(refused("1\n2\n3\n4\n"), contains(":4: there are more entries than the 3"));
  CHECK_THAT(refused("1,5\n2,5\n3,5\n"), contains(":1: unexpected '5'"));
  CHECK_THAT(refused(clean), contains(":2: this is 2 by 2, but a row or column of 3 is needed"));
}

TEST_CASE("a list of unknown length loses no number as a title or a comment") {
  const Scratch scratch;
  const auto series = [&](const std::string& text) {
    const HostArray<double> numbers = read_vector(scratch.write("x.txt", text));
    return std::vector<double>(numbers.data(), numbers.data() + numbers.size());
  };
  const auto refused = [&](const std::string& text) { return message_of<InputError>([&] { series(text); }); };
  CHECK(series("2024 prices\n\"\"\n# 5min\nclose\n1.5\n\n#note\n-2\n") == std::vector<double>{1.5, -2});
  for (const std::string lost : {"n/a", "NULL", "-", "(2.25)", "2.25-", "1.5kg", "#DIV/0!", "#N/A", "\"\""}) {
    INFO(lost);
    CHECK_THAT(refused("close\n" + lost + "\n1\n2\n"), contains("x.txt:2: the value"));
    CHECK_THAT(refused("close\n1\n" + lost + "\r\n2\n"), contains("x.txt:3: the value"));
  }
  CHECK_THAT(refused("2024-01-01,1.5\n2024-01-02,2\n"), contains("no line holds a number and nothing else"));
}

TEST_CASE("text copied from a web page is read, or refused with the cause") {
  const std::string minus = "\u2212";
  CHECK(vector_in(minus + "2.25\n5e" + minus + "1\n", 2) == std::vector<double>{-2.25, 0.5});
  CHECK(read(general + "1 1 1\n1 1 " + minus + "3\n") == Dense{{-3}});
  CHECK_THAT(refusal("%%MatrixMarket\u00A0matrix coordinate real general\n1 1 0\n"), contains("no-break space"));
}

TEST_CASE("a written vector reads back exactly, and a failed write is reported") {
  const Scratch scratch;
  const std::vector<double> numbers{0.1, 1 / 3.0, -5e-324, 1.7976931348623157e308, INFINITY};
  write_vector(scratch.path("y.tsv"), detail::to_array("numbers", numbers));
  CHECK(vector_in(contents_of(scratch.path("y.tsv")), 5) == numbers);
  CHECK_THAT(message_of<Error>([&] { write_vector("/dev/full", detail::to_array("numbers", numbers)); }),
             contains("No space left"));
}

}  // namespace heddle::test
