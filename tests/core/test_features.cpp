// Features from .npy, Matrix Market and tables, and generated ones.
#include <cmath>
#include <numeric>

#include "heddle/core/generators/generate_gnn.hpp"
#include "heddle/core/generators/generate_graph.hpp"
#include "heddle/core/io/read_features.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/core/binary_files.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

using Floats = std::vector<float>;

Floats values_of(const HostFeatures<float>& features) {
  const auto dense = features.compressed_below(0).dense;
  return {dense.data(), dense.data() + dense.size()};
}

// For a graph of the vertices 1, 2 and 3.
HostFeatures<float> features_in(const std::string& name, const std::string& bytes) {
  const VertexIds vertices(1, 3);
  return read_features<float>(Scratch().write(name, bytes), &vertices);
}

TEST_CASE("features read the same however they were saved") {
  const auto [name, bytes] = GENERATE(table<std::string, std::string>({
      {"a.npy", npy("<f4", false, "(3, 2)", raw<float>({1.5, 0, -2, 4, 0, 1}))},
      {"a", npy("<f8", true, "(3L, 2L)", raw<double>({1.5, -2, 0, 0, 4, 1}))},
      {"a.npy", npy(">f2", false, "(3,2)", raw<std::uint16_t>({0x3E, 0, 0xC0, 0x44, 0, 0x3C}))},
      {"a.mtx", "%%MatrixMarket matrix array real general\n3 2\n1.5\n-2\n0\n\n0\n4\n1\n"},
      {"a.txt", "%%MatrixMarket matrix coordinate real general\n3 2 4\n3 2 1\n1 1 1.5\n2 2 4\n2 1 -2\n"},
      {"a.csv", "1.5,0\n-2,4\n0,1"},
      {"a.csv", "\xEF\xBB\xBFMy features\r\n\r\nmass,charge\r\n\"1.5\", \"0\"\r\n,\r\n-2, +4\r\n0,1e0\r\n"},
      {"a.csv", "a;b\n1,5;0\n-2;4\n0;1\n"},
      {"a.tsv", "# from savetxt\n1.5\tFalse\t\n-2\t4\t\n0\tTrue\t\n"},
      {"a.txt", "  1.5   0\n -2 \t 4\n  0   1\n"},
      {"a.csv", ",,a,b\n,,1.5,0\n,,-2,4\n,,0,1\n"},
      {"pandas.csv", ",0,1\n0,1.5,0\n1,-2,4\n2,0,1\n"},
      {"pandas.csv", "0,1\n1.5,0\n-2,4\n0,1\n"},
      {"r.txt", "\"a\" \"b\"\n\"1\" 1.5 0\n\"2\" -2 4\n\"3\" 0 1\n"},
      {"ids.csv", "a,id,b\n0,3,1\n1.5,1,0\n-2,2,4\n"},
      {"ids.csv", "Node ID,a,b\n3,0,1\n1,1.5,0\n02,-2,4\n"},
  }));
  CAPTURE(name, bytes);
  CHECK(values_of(features_in(name, bytes)) == Floats{1.5, 0, -2, 4, 0, 1});
}

TEST_CASE("whole numbers and single columns are features") {
  CHECK(values_of(features_in("a.npy", npy("<i2", false, "(3,)", raw<std::int16_t>({-3, 0, 300})))) ==
        Floats{-3, 0, 300});
  CHECK(values_of(features_in("a.npy", npy("|b1", false, "(3, 1)", {1, 0, 1}))) == Floats{1, 0, 1});
  CHECK(values_of(features_in("a.csv", "mass\n7\n8\n9\n")) == Floats{7, 8, 9});
  CHECK(values_of(features_in("a.csv", "0,1\n1,0\n0,1\n")) == Floats{0, 1, 1, 0, 0, 1});
}

TEST_CASE("named rows go to their vertices") {
  detail::Texts names;
  for (const char* name : {"New York", "Rome"}) names.push_back(name);
  const VertexIds vertices(names, false);
  CHECK(values_of(read_features<float>(Scratch().write("a.csv", "Rome,1,2\nNew York,3,4\n"), &vertices)) ==
        Floats{3, 4, 1, 2});
}

TEST_CASE("bad features are refused with the place and the cause") {
  const std::string three = raw<float>({1, 2, 3});
  const auto [name, bytes, cause] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"a.npy", npy("<f4", false, "(1, 3)", three),
       "1 rows of features, but the graph has 3 vertices; it may be transposed"},
      {"a.npy", npy("<f4", false, "(3, 2)", three), "ends after 3 of the 6 numbers"},
      {"a.npy", npy("<f4", false, "(3, 1)", three + "x"), "bytes after the array"},
      {"a.npy", npy("<f4", false, "(3, 1, 1)", three), "3 dimensions"},
      {"a.npy", npy("<f4", false, "(3, 99999999999)", three), "past the limit"},
      {"a.npy", npy("<f4", false, "(3, -1)", three), "no proper 'shape'"},
      {"a.npy", npy("<c8", false, "(3,)", three + three), "'<c8' is not a real"},
      {"a.npy", npy("<f4", false, "(3,)", raw<float>({1, NAN, 3})), "[1, 0] is not finite"},
      {"a.npy", npy("<f8", false, "(3,)", raw<double>({1, 2, 1e300})), "too large for f32"},
      {"a.npy", "1,2\n", "numpy.save"},
      {"a.mtx", "%%MatrixMarket matrix coordinate real general\n4 2 0\n",
       "4 rows of features, but the graph has 3 vertices; if some have no edges, save the graph as Matrix Market"},
      {"a.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 1\n3 2 inf\n", "row 3 and column 2 is not finite"},
      {"a.mtx", "%%MatrixMarket matrix array real general\n3 1\n1\n2\n", "promises 3 values, but it has 2"},
      {"a.csv", "", "no features"},
      {"a.csv", "just words\n", "not .npy, Matrix Market or a table"},
      {"a.csv", "1,2\n3,4\n", "2 rows of features, but the graph has 3"},
      {"a.csv", "1,2\n3\n5,6\n", ":2: this row ends with column 1, but the table has 2"},
      {"a.csv", "id,a,b\n1,5,\n2,5,\n3,5,\n", ":2: this row ends with column 2, but the table has 3"},
      {"a.csv", "1,x,3\n1,2,3\n1,2,3\n", ":1: column 2, 'x', is not a number"},
      {"a.csv", "1,2,3\n1,,3\n1,2,3\n", ":2: column 2 is empty"},
      {"a.csv", "1,2\n3,4\n5,NaN\n", ":3: column 2, 'NaN', is not finite"},
      {"a.csv", "1,234;2\n3;4\n5;6\n", "'1,234', is not a number"},
      {"a.csv", "id,a\n1,5\n3,5\n3,5\n", "the id '3' is no vertex of the graph, or comes twice"},
  }));
  CHECK_THAT(message_of<InputError>([name = name, bytes = bytes] { features_in(name, bytes); }), contains(cause));
}

TEST_CASE("a long table keeps its order") {
  Floats expected(300'000);
  std::iota(expected.begin(), expected.end(), 1);
  std::string text;
  for (std::size_t at = 1; at <= expected.size(); ++at) text += std::to_string(at) + (at % 3 == 0 ? "\n" : ",");
  CHECK((values_of(read_features<float>(Scratch().write("a.csv", text))) == expected));
}

TEST_CASE("generated features have their entries, change layout without loss, and read back") {
  const HostFeatures<float> sparse = generate_features<float>("features:50:4", 30, 2);
  REQUIRE(sparse.sparse);
  const Floats values = values_of(sparse);
  CHECK(std::count(values.begin(), values.end(), 0) == 30 * 46);
  CHECK(values != values_of(generate_features<float>("features:50:4", 30, 3)));
  const HostFeatures<float> dense = sparse.compressed_below(0.07);
  CHECK((!dense.sparse && !dense.compressed_below(0.07).sparse && dense.compressed_below(0.09).sparse));
  CHECK(values_of(dense.compressed_below(0.09)) == values);
  const Scratch scratch;
  for (const std::string name : {"a.npy", "a.npy.gz", "a.mtx.xz"}) {
    write_features(scratch.path(name), sparse);
    const HostFeatures<float> read = read_features<float>(scratch.path(name));
    CHECK(values_of(read) == values);
    CHECK(read.sparse.has_value() == (name == "a.mtx.xz"));
  }
  CHECK(generate_features<double>("features:5", 3).dense(2, 4) ==
        generate_features<float>("features:5:5:3", {}).dense(2, 4));
  for (const char* spec : {"features", "features:3:4", "features:3:3:9", "features:2000000000", "other:3"})
    CHECK_THROWS_AS(generate_features<float>(spec, 100'000), InputError);
}

TEST_CASE("a social graph has its size and a long tail of degrees") {
  const HostGraph graph = generate_graph("social:20011:20:constant");
  REQUIRE(graph.vertices() == 20011);
  std::vector<std::int64_t> degrees(graph.vertices());
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) degrees[vertex] = graph.degree(vertex);
  std::sort(degrees.begin(), degrees.end());
  CHECK(std::abs(graph.graph.arcs() / 20011.0 - 20) < 0.2);
  CHECK((degrees[10000] < 15 && degrees.back() > 30 * 20 && degrees.back() < 46 * 20));
}

}  // namespace
}  // namespace heddle::test
