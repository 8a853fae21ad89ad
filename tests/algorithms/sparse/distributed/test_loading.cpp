#include <map>
#include <set>

#include "heddle/backends/placement.hpp"
#include "heddle/core/distributed/load.hpp"
#include "heddle/core/generators/generate_graph.hpp"
#include "heddle/core/io/matrix_market.hpp"
#include "heddle/core/io/write_graph.hpp"
#include "heddle/core/io/writers.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

using detail::Communicator;
using detail::SpreadInput;
using detail::SpreadMatrix;
using Cells = std::map<std::pair<std::int64_t, std::int64_t>, double>;

// This rank's entries, by the input's own numbers.
Cells cells_of(const SpreadMatrix& matrix) {
  const detail::RowLayout& columns = matrix.columns;
  std::vector<std::int64_t> places;
  for (std::int32_t row = 0; row < matrix.rows.count(); ++row)
    matrix.for_each_entry(row, [&](std::int64_t place, double) { places.push_back(place); });
  const std::vector<std::int64_t> indices = detail::ask<std::int64_t>(
      columns.ranks(), places, [&](std::int64_t place) { return columns.owner(place); },
      [&](std::int64_t place) { return columns.index_of(static_cast<std::int32_t>(place - columns.first())); });
  Cells cells;
  auto index = indices.begin();
  for (std::int32_t row = 0; row < matrix.rows.count(); ++row)
    matrix.for_each_entry(row, [&](std::int64_t, double value) {
      cells[{matrix.rows.index_of(row), *index++}] += value;
    });
  return cells;
}

void check_same(const SpreadMatrix& spread, const HostMatrix& whole) {
  Cells wanted;
  for (std::int32_t own = 0; own < spread.rows.count(); ++own) {
    const std::int64_t row = spread.rows.index_of(own);
    for (std::int64_t at = whole.row_offsets()[row]; at < whole.row_offsets()[row + 1]; ++at)
      wanted[{row, whole.column_indices()[at]}] = whole.values()[at];
  }
  CHECK(spread.rows.size() == whole.rows());
  CHECK(spread.columns.size() == whole.columns());
  CHECK(spread.rows.ranks().sum(spread.entries()) == whole.entries());
  CHECK((cells_of(spread) == wanted));
}

void check_same_graph(const Communicator& ranks, const SpreadInput& input, const HostGraph& whole) {
  INFO(input.name);
  const detail::SpreadGraph spread = load_spread_graph(ranks, input, {});
  CHECK(spread.in.rows.size() == whole.vertices());
  CHECK(spread.undirected == whole.graph.is_undirected());
  CHECK(ranks.sum(spread.in.entries()) == whole.graph.arcs());
  int wrong = 0;
  for (const auto& [cell, value] : cells_of(spread.in))
    wrong += value == 1 && whole.find_arc(static_cast<std::int32_t>(cell.second), static_cast<std::int32_t>(cell.first))
                 ? 0
                 : 1;
  for (std::int32_t vertex = 0; ranks.rank() == 0 && vertex < whole.vertices(); ++vertex)
    wrong +=
        whole.ids[vertex] == (spread.ids ? (*spread.ids)[vertex] : std::to_string(spread.first_id + vertex)) ? 0 : 1;
  CHECK(wrong == 0);
}

// Scattered rows, and none for the last of three ranks or more.
int part_of(std::int64_t row, int ranks) { return static_cast<int>(row * 7 / 3 % (ranks > 2 ? ranks - 1 : ranks)); }

std::string partition_text(std::int64_t rows, int ranks, const std::function<std::string(std::int64_t, int)>& line) {
  std::string text;
  for (std::int64_t row = 0; row < rows; ++row) text += line(row, part_of(row, ranks));
  return text;
}

std::string metis_line(std::int64_t, int part) { return std::to_string(part) + "\n"; }

const detail::RecipeCheck any_size = [](double, double) { return std::nullopt; };

}  // namespace

TEST_CASE("the ranks' shares of a generated matrix are the matrix of one process") {
  const Communicator ranks(MPI_COMM_WORLD);
  const Scratch scratch;
  for (const char* spec : {"stencil9:7", "stencil7:5:constant", "fem:7:2", "banded:90:9:4", "hubs:99:3", "rmat:7",
                           "uniform:6", "banded:1"}) {
    INFO(spec);
    const HostMatrix whole = generate_matrix(spec, 3);
    check_same(load_spread_matrix(ranks, {spec, true, 3}), whole);
    const std::string parts = scratch.write("parts", partition_text(whole.rows(), ranks.size(), metis_line));
    check_same(load_spread_matrix(ranks, {spec, true, 3, parts}), whole);
  }
}

TEST_CASE("and those of a file are too, over several rounds, with about equal entries") {
  const Communicator ranks(MPI_COMM_WORLD);
  const Scratch scratch;
  const HostMatrix lopsided = generate_matrix("hubs:3000:50");
  if (ranks.rank() == 0) write_matrix_market(scratch.path("a.mtx.gz"), lopsided);
  const SpreadMatrix spread = load_spread_matrix(ranks, {scratch.path("a.mtx.gz")});
  check_same(spread, lopsided);
  CHECK(spread.entries() < 1.05 * lopsided.entries() / ranks.size() + 1600);

  for (const char* text : {"coordinate real symmetric\n4 4 5\n1 1 2\n3 1 .1\n3 1 .2\n4 2 0\n3 1 .3\n",
                           "coordinate pattern general\r\n% note\r\n2 9 3\r\n1,9\r\n\r\n2,1\r\n2,5",
                           "array real skew-symmetric\n3 3\n1\n2\n3\n",
                           "array integer general\n3 2\n1\n2\n3\n4\n5\n6\n", "coordinate real general\n0 0 0\n"}) {
    INFO(text);
    const std::string path = scratch.write("b.mtx", std::string("%%MatrixMarket matrix ") + text);
    check_same(load_spread_matrix(ranks, {path}), read_matrix_market(path));
  }
}

TEST_CASE("the ranks' shares of a graph are the graph of one process") {
  const Communicator ranks(MPI_COMM_WORLD);
  const Scratch scratch;
  for (const char* spec : {"rmat:7", "uniform:6:3", "social:200:4", "road:40:9", "grid:1:7", "banded:50:9:3"})
    check_same_graph(ranks, {spec, true, 2}, generate_graph(spec, 2));
  for (const char* name : {"g.graph", "g.gr.gz", "g.mtx", "g.txt"}) {
    write_graph(scratch.path(name), generate_graph("road:9"));
    check_same_graph(ranks, {scratch.path(name)}, read_graph(scratch.path(name)));
  }
  for (const char* text :
       {"from,to\nb,a\nc,b\nb,a\nd,d\n", "7 -3\n99999999999 7\n007 5\n", "% bip unweighted\n1 1\n2 1\n1 3\n"}) {
    const std::string path = scratch.write("edges.txt", text);
    check_same_graph(ranks, {path}, read_graph(path));
  }
}

TEST_CASE("a partition is read in the forms that users save it in") {
  using std::to_string;
  const Communicator ranks(MPI_COMM_WORLD);
  const Scratch scratch;
  const auto text = [&](const auto& line) { return partition_text(9, ranks.size(), line); };
  const auto load = [&](const std::string& contents) {
    return load_spread_matrix(ranks, {"stencil5:3", true, 1, scratch.write("p", contents)}).rows;
  };
  const std::string plain = text(metis_line);
  for (const std::string& contents :
       {plain, "9\n" + plain, "%%MatrixMarket matrix array integer general\n9 1\n" + plain,
        "\xEF\xBB\xBF"
        "3 ways, by METIS\r\n\r\n" +
            text([](auto, int part) { return "\"" + to_string(part) + "\"\r\n\r\n"; }),
        text([](auto, int part) { return to_string(part) + ".000e+00\n"; }),
        "[" + text([](auto row, int part) { return to_string(part) + (row == 8 ? "]" : ", "); }),
        ",0\n" + text([](auto row, int part) { return to_string(row) + "," + to_string(part) + "\n"; }),
        "9\n" + text([&](auto row, int) {
          return to_string(9 - row) + "\t" + to_string(part_of(8 - row, ranks.size())) + "\n";
        })}) {
    INFO(contents);
    const detail::RowLayout rows = load(contents);
    CHECK(rows.size() == 9);
    for (std::int32_t own = 0; own < rows.count(); ++own)
      CHECK(part_of(rows.index_of(own), ranks.size()) == ranks.rank());
  }
  const detail::RowLayout from_one =
      load(text([&](auto row, int) { return to_string(row % ranks.size() + 1) + "\n"; }));
  CHECK(from_one.index_of(0) == ranks.rank());

  for (const auto& [contents, cause] : std::vector<std::pair<std::string, std::string>>{
           {plain + "0\n", "gives the parts of 10 rows, but there are 9"},
           {"", "gives the parts of 0 rows"},
           {"0\n0\n77\n", "p:3: this is part 77"},
           {"%%MatrixMarket matrix array integer general\n9000000000 9000000000\n0\n", "p:2: no file can hold"},
           {"0\n0.5\n", "p:2: "},
           {"0\n-1\n", "p:2: the part is negative"},
           {text([&](auto row, int) { return to_string(row == 4 ? ranks.size() : 0) + "\n"; }),
            "it has the parts 0 to"},
           {text([](auto row, int) { return to_string(row == 4 ? 3 : row) + " 0\n"; }),
            "row 3 is given more than once"}}) {
    INFO(contents);
    const std::string& file = contents;
    CHECK(message_of<InputError>([&] { load(file); }).find(cause) != std::string::npos);
  }
}

TEST_CASE("a fault that rank 0 finds late in a file, or a size past all the ranks, is thrown on all") {
  const Communicator ranks(MPI_COMM_WORLD);
  const Scratch scratch;
  std::string text = "%%MatrixMarket matrix coordinate pattern general\n2 2 200001\n";
  for (int line = 0; line < 200000; ++line) text += "1 2\n";
  const std::string path = scratch.write("a.mtx", text + "1 x\n");
  CHECK(message_of<InputError>([&] { load_spread_matrix(ranks, {path}); }).find("a.mtx:200003: ") != std::string::npos);
  CHECK(message_of<InputError>([&] {
          load_spread_matrix(ranks, {"stencil7:9000", true});
        }).find("past the limit") != std::string::npos);
  CHECK(message_of<InputError>([&] {
          load_spread_matrix(ranks, {"banded:2000000000:900000", true});
        }).find("GB of memory") != std::string::npos);
}

TEST_CASE("files, generators and layouts number rows past 2^32") {
  const Scratch scratch;
  detail::GlobalEntries entries;
  const detail::EntrySink sink{any_size,
                               [&](const auto& more) { entries.insert(entries.end(), more.begin(), more.end()); }};
  const std::string path = scratch.write(
      "a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n9000000000 9000000000 1\n9000000000 4294967298 2.5\n");
  CHECK(detail::stream_matrix(path, sink).rows == 9000000000);
  CHECK((entries.size() == 2 && entries[0].row == 8999999999 && entries[1].row == 4294967297 &&
         entries[1].column == 8999999999));

  for (const char* spec : {"stencil7:2000", "fem:1500"}) {
    detail::Recipe recipe = detail::matrix_recipe(spec, 1, any_size);
    const auto row_of = [&](std::int64_t row) {
      detail::Recipe::Columns columns;
      recipe.columns_of(row, columns);
      std::vector<double> values(columns.size());
      recipe.fill(row, columns, values.data());
      std::map<std::int64_t, double> cells;
      for (std::size_t at = 0; at < columns.size(); ++at) cells[columns[at]] = values[at];
      return cells;
    };
    const std::int64_t row = 7001001000;
    CHECK(row_of(row).size() >= 7);
    for (const auto& [column, value] : row_of(row)) CHECK(row_of(column)[row] == value);
  }
  for (const char* spec : {"rmat:36", "uniform:36"}) {
    const detail::Recipe recipe = detail::graph_recipe(spec, 1, any_size);
    std::set<std::int64_t> tops;
    for (int index = 0; index < 500; ++index)
      tops.insert({recipe.drawn(index).row >> 32, 16 + (recipe.drawn(index).column >> 32)});
    CHECK((tops.size() == 32 && *tops.rbegin() == 31));
  }
  const Communicator ranks(MPI_COMM_WORLD);
  const detail::RowLayout layout = detail::RowLayout::even(ranks, std::int64_t{2000000000} * ranks.size());
  CHECK(layout.index_of(1999999999) == std::int64_t{2000000000} * (ranks.rank() + 1) - 1);
  CHECK(layout.owner(layout.index_of(1999999999)) == ranks.rank());
}

TEST_CASE("a file's entries are dealt out evenly as they are read, even if one row has them all") {
  const Communicator ranks(MPI_COMM_WORLD);
  constexpr int batches = 40;
  constexpr std::size_t batch = 10000;
  const detail::EntryRounds rounds = deal(ranks, [&](const detail::EntrySink& sink) {
    for (int sent = 0; sent < batches; ++sent) sink.take(detail::GlobalEntries(batch, {0, sent, 1}));
  });
  std::size_t held = 0;
  for (const detail::GlobalEntries& round : rounds) {
    CHECK(round.size() * ranks.size() < batches * batch / 4);
    held += round.size();
  }
  CHECK(held <= batches * batch / ranks.size() + rounds.size());
  CHECK(ranks.sum(static_cast<std::int64_t>(held)) == batches * batch);
}

TEST_CASE("each rank takes a GPU of its own, however the launcher shows them") {
  using Gpus = std::vector<detail::SeenGpu>;
  const auto for_each_rank = [](const Gpus& gpus, const auto& number_of) {
    std::vector<int> numbers(gpus.size());
    for (std::size_t rank = 0; rank < gpus.size(); ++rank) numbers[rank] = number_of(gpus, static_cast<int>(rank));
    return numbers;
  };
  const auto of_two = [](const Gpus& firsts, int rank) { return detail::gpu_to_take(firsts, rank, 2); };
  CHECK(for_each_rank({{0, {'a'}}, {0, {'a'}}, {0, {'a'}}}, of_two) == std::vector{0, 1, 0});
  CHECK(for_each_rank({{0, {'a'}}, {0, {'c'}}, {0, {'a'}}, {0, {'c'}}}, of_two) == std::vector{0, 0, 1, 1});
  const auto shown = [](const Gpus& taken, int rank) { return detail::gpu_on_machine(taken, rank); };
  CHECK(for_each_rank({{3, {'d'}}, {1, {'b'}}, {3, {'d'}}}, shown) == std::vector{3, 1, 3});
  CHECK(for_each_rank({{0, {'a'}}, {0, {'b'}}, {0, {'a'}}}, shown) == std::vector{0, 1, 0});
}

TEST_CASE("ranks with the same processors split them") {
  using detail::share_of_processors;
  const std::vector<std::vector<int>> sockets{{0, 1, 2, 3, 4}, {5, 6}, {0, 1, 2, 3, 4}, {7}, {7}};
  CHECK(share_of_processors(sockets, 0).processors == std::vector{0, 1});
  CHECK(share_of_processors(sockets, 2).processors == std::vector{2, 3});
  CHECK(share_of_processors(sockets, 1).threads == 2);
  CHECK(share_of_processors(sockets, 4).threads == 1);
  CHECK(share_of_processors(sockets, 4).processors == std::vector{7});
}

}  // namespace heddle::test
