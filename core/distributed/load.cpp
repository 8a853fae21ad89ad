#include "heddle/core/distributed/load.hpp"

#include <utility>

#include "heddle/core/distributed/index_map.hpp"
#include "heddle/core/io/output_file.hpp"

namespace heddle::detail {
namespace {

RowLayout read_partition(const Communicator& ranks, const std::string& path, std::int64_t size) {
  DrawnPair base{};
  EntryRounds rounds =
      deal(ranks, [&](const EntrySink& sink) { base = stream_partition(path, size, ranks.size(), sink); });
  ranks.broadcast(base);
  // Each row's part arrives as a vector's element, beside how many times it was given.
  for (GlobalEntries& round : rounds) {
    for (const GlobalEntry& entry : std::exchange(round, {})) {
      round.push_back({entry.row - base.row, 0, static_cast<double>(entry.column - base.column)});
      round.push_back({entry.row - base.row, 1, 1});
    }
  }
  const RowLayout even = RowLayout::even(ranks, size);
  const HostArray<double> given = collect_vector(std::move(rounds), even, 2);
  std::vector<int> parts(even.count());
  together(ranks, [&] {
    for (std::size_t row = 0; row < parts.size(); ++row) {
      parts[row] = static_cast<int>(given[2 * row]);
      if (given[2 * row + 1] == 1) continue;
      throw InputError(path, "row " + std::to_string(even.first() + base.row + row) +
                                 (given[2 * row + 1] == 0 ? " has no part" : " is given more than once"));
    }
  });
  return RowLayout::partitioned(ranks, size, parts);
}

SpreadMatrix spread_entries(const Communicator& ranks, const SpreadInput& input, const MatrixShape& shape,
                            EntryRounds rounds, bool once) {
  const RowLayout rows = input.partition.empty()
                             ? RowLayout::balanced(ranks, shape.rows, count_by_row(ranks, shape.rows, rounds))
                             : read_partition(ranks, input.partition, shape.rows);
  const RowLayout columns = shape.rows == shape.columns ? rows : RowLayout::even(ranks, shape.columns);
  return {rows, columns, shape.parts, collect_rows(std::move(rounds), rows, columns, shape.parts, once)};
}

// Calls visit(own row, its columns, room for their values) from the host's threads.
template <class Visit>
void for_each_made_row(const Recipe& recipe, const RowLayout& layout, const Visit& visit) {
  HostThreads().run_ranges("heddle::generate::rows", layout.count(), [&](std::int64_t begin, std::int64_t end) {
    auto columns_of = recipe.columns_of;
    Recipe::Columns columns;
    std::vector<double> values;
    for (auto row = static_cast<std::int32_t>(begin); row < end; ++row) {
      columns.clear();
      columns_of(layout.first() + row, columns);
      if (values.size() < columns.size()) values.resize(columns.size());
      visit(row, columns, values.data());
    }
  });
}

RowLayout balance_made_rows(const Communicator& ranks, const Recipe& recipe) {
  const RowLayout even = RowLayout::even(ranks, recipe.rows);
  std::vector<std::int64_t> lengths(even.count());
  for_each_made_row(recipe, even,
                    [&](std::int32_t row, const auto& columns, double*) { lengths[row] = columns.size(); });
  return RowLayout::balanced(ranks, recipe.rows, lengths);
}

// Each rank makes its own rows, and no entry travels.
SpreadMatrix make_rows(const Communicator& ranks, const Recipe& recipe) {
  const RowLayout rows = balance_made_rows(ranks, recipe);
  const std::int32_t count = rows.count();
  const auto is_own = [first = rows.first(), count](std::int64_t column) {
    return column >= first && column < first + count;
  };
  const auto own_offsets = allocate<std::int64_t>("heddle::matrix::row_offsets", count + std::size_t{1});
  const auto halo_offsets = allocate<std::int64_t>("heddle::matrix::row_offsets", count + std::size_t{1});
  own_offsets[0] = halo_offsets[0] = 0;
  for_each_made_row(recipe, rows, [&](std::int32_t row, const auto& columns, double*) {
    own_offsets[row + 1] = std::count_if(columns.begin(), columns.end(), is_own);
    halo_offsets[row + 1] = static_cast<std::int64_t>(columns.size()) - own_offsets[row + 1];
  });
  for (std::int64_t* offsets : {own_offsets.data(), halo_offsets.data()})
    std::partial_sum(offsets, offsets + count + 1, offsets);

  const auto own_indices = allocate<std::int32_t>("heddle::matrix::column_indices", own_offsets[count]);
  const auto halo_indices = allocate<std::int32_t>("heddle::matrix::column_indices", halo_offsets[count]);
  const auto own_values = allocate<double>("heddle::matrix::values", own_indices.size());
  const auto halo_values = allocate<double>("heddle::matrix::values", halo_indices.size());
  std::vector<std::int64_t> far(halo_indices.size());
  for_each_made_row(recipe, rows, [&](std::int32_t row, const auto& columns, double* values) {
    recipe.fill(rows.first() + row, columns, values);
    std::int64_t inside = own_offsets[row];
    std::int64_t outside = halo_offsets[row];
    for (const std::int64_t column : columns) {
      if (is_own(column)) {
        own_indices[inside] = static_cast<std::int32_t>(column - rows.first());
        own_values[inside++] = *values++;
      } else {
        far[outside] = column;
        halo_values[outside++] = *values++;
      }
    }
  });
  far = number_in_order(
      far.size(), [&](std::size_t at) { return far[at]; }, halo_indices.data());
  const HostMatrix own(count, count, own_offsets, own_indices, own_values);
  const HostMatrix halo(count, static_cast<std::int32_t>(far.size()), halo_offsets, halo_indices, halo_values);
  return {rows, rows, 1, {own, halo, to_array("heddle::matrix::halo_columns", far), rows.first()}};
}

void transpose(EntryRounds& rounds, int parts) {
  for (GlobalEntries& round : rounds) {
    for (GlobalEntry& entry : round)
      entry = {entry.column / parts, entry.row * parts + entry.column % parts, entry.value};
  }
}

// An edge list's edges came between codes, whose vertices rank 0 has.
void decode(const Communicator& ranks, const StreamedGraph& graph, EntryRounds& rounds) {
  for (const auto& [end, side] :
       {std::pair{&GlobalEntry::row, &DrawnPair::row}, std::pair{&GlobalEntry::column, &DrawnPair::column}}) {
    IndexMap codes;
    for (const DrawnPair& pair : graph.codes) codes.number_of(pair.*side);
    const auto vertex_of = [&, at = side](std::int64_t code) { return graph.numbers[codes.number_of(code)].*at; };
    for (GlobalEntries& round : rounds) {
      std::vector<std::int64_t> asked(round.size());
      for (std::size_t edge = 0; edge < round.size(); ++edge) asked[edge] = round[edge].*end;
      asked = ask<std::int64_t>(
          ranks, asked, [](std::int64_t) { return 0; }, vertex_of);
      for (std::size_t edge = 0; edge < round.size(); ++edge) round[edge].*end = asked[edge];
    }
  }
}

void add_reverses(EntryRounds& rounds) {
  for (GlobalEntries& round : rounds) {
    const std::size_t edges = round.size();
    round.reserve(2 * edges);
    for (std::size_t edge = 0; edge < edges; ++edge) round.push_back({round[edge].column, round[edge].row, 1});
  }
}

}  // namespace

SpreadMatrix load_spread_matrix(const Communicator& ranks, const SpreadInput& input, bool transposed) {
  const ScopedRegion region("heddle::load_spread_matrix");
  MatrixShape shape;
  EntryRounds rounds;
  if (input.generated) {
    const Recipe recipe = matrix_recipe(input.name, input.seed, size_check_for(ranks));
    if (recipe.columns_of && !transposed && input.partition.empty()) return make_rows(ranks, recipe);
    shape = {recipe.rows, recipe.rows};
    rounds = draw_rounds(ranks, recipe);
  } else {
    rounds = deal(ranks, [&](const EntrySink& sink) { shape = stream_matrix(input.name, sink); });
    ranks.broadcast(shape);
  }
  if (transposed) {
    transpose(rounds, shape.parts);
    std::swap(shape.rows, shape.columns);
  }
  return spread_entries(ranks, input, shape, std::move(rounds), input.generated);
}

SpreadGraph load_spread_graph(const Communicator& ranks, const SpreadInput& input, const ReadOptions& options) {
  const ScopedRegion region("heddle::load_spread_graph");
  StreamedGraph graph;
  EntryRounds rounds;
  if (input.generated) {
    const Recipe recipe = graph_recipe(input.name, input.seed, size_check_for(ranks));
    graph = {recipe.rows, recipe.simple_graph};
    rounds = draw_rounds(ranks, recipe);
  } else {
    rounds = deal(ranks, [&](const EntrySink& sink) { graph = stream_graph(input.name, options, sink); });
    ranks.broadcast(graph.vertices);
    ranks.broadcast(graph.undirected);
    if (ranks.sum(static_cast<std::int64_t>(graph.codes.size())) != 0) decode(ranks, graph, rounds);
    graph.codes = graph.numbers = std::vector<DrawnPair>();
  }
  const bool undirected = graph.undirected || options.undirected;
  undirected ? add_reverses(rounds) : transpose(rounds, 1);
  return {spread_entries(ranks, input, {graph.vertices, graph.vertices}, std::move(rounds), true), undirected,
          graph.remarks, graph.ids, input.generated ? 0 : 1};
}

HostArray<double> load_spread_vector(const std::string& path, const RowLayout& layout, int parts) {
  const auto read = [&](const EntrySink& sink) { stream_vector(path, layout.size(), parts == 2, sink); };
  return collect_vector(deal(layout.ranks(), read), layout, parts);
}

void write_spread_lines(const std::string& path, const RowLayout& layout, const double* values, int parts,
                        const std::function<void(std::string&, std::int64_t, const double*)>& format) {
  constexpr std::int64_t window = 1 << 17;  // the rows that rank 0 holds at a time
  const Communicator& ranks = layout.ranks();
  std::optional<OutputFile> file;
  const auto on_rank_0 = [&](const std::function<void()>& action) {
    together(ranks, [&] {
      if (ranks.rank() == 0) action();
    });
  };
  on_rank_0([&] { file.emplace(path); });
  std::int32_t own = 0;
  for (std::int64_t first = 0; first < layout.size(); first += window) {
    const std::int64_t count = std::min(window, layout.size() - first);
    GlobalEntries entries;
    for (; own < layout.count() && layout.index_of(own) < first + count; ++own) {
      for (int part = 0; part < parts; ++part)
        entries.push_back({layout.index_of(own) - first, part, values[std::int64_t{own} * parts + part]});
    }
    entries = route(ranks, entries, [](const GlobalEntry&) { return 0; });
    on_rank_0([&] {
      std::vector<double> in_order(count * parts);
      for (const GlobalEntry& entry : entries) in_order[entry.row * parts + entry.column] = entry.value;
      std::string text;
      for (std::int64_t row = 0; row < count; ++row) format(text, first + row, &in_order[row * parts]);
      file->write(text);
    });
  }
  on_rank_0([&] { file->close(); });
}

}  // namespace heddle::detail
