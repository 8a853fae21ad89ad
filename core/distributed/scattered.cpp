#include "heddle/core/distributed/scattered.hpp"

#include <utility>

#include "heddle/backends/placement.hpp"
#include "heddle/core/assemble.hpp"
#include "heddle/core/distributed/index_map.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

// The entries of a round, over all ranks. One rank may have to hold them all: rank 0, or the owner of their rows.
std::int64_t round_size(const Communicator& ranks) {
  return std::clamp<std::int64_t>(std::int64_t{4096} * ranks.size(), 1 << 16, 1 << 22);
}

// Rank 0 deals out its entries, and with none says that the last round is over.
bool deal_round(const Communicator& ranks, GlobalEntries& entries, EntryRounds& rounds) {
  rounds.emplace_back().reserve(entries.size() / ranks.size() + 1);  // so that rank 0 cannot fail once it has spoken
  auto count = static_cast<std::int64_t>(entries.size());
  ranks.broadcast(count);
  const RankRuns runs = RankRuns::even(ranks.size(), count);
  std::vector<int> counts(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) counts[rank] = static_cast<int>(runs.length(rank));
  rounds.back().resize(counts[ranks.rank()]);
  ranks.scatter(entries.data(), counts, rounds.back().data(), sizeof(GlobalEntry));
  entries.clear();
  return count != 0;
}

// Turns an end of each entry from an index into a place, less the part that it has within an element.
void place_ends(GlobalEntries& entries, std::int64_t GlobalEntry::*end, const RowLayout& layout, int parts = 1) {
  if (!layout.renumbered()) return;
  std::vector<std::int64_t> indices(entries.size());
  for (std::size_t at = 0; at < entries.size(); ++at) indices[at] = entries[at].*end / parts;
  layout.to_places(indices.data(), indices.size());
  for (std::size_t at = 0; at < entries.size(); ++at) entries[at].*end = indices[at] * parts + entries[at].*end % parts;
}

GlobalEntries send_to_owners(GlobalEntries entries, const RowLayout& rows) {
  place_ends(entries, &GlobalEntry::row, rows);
  return route(rows.ranks(), entries, [&](const GlobalEntry& entry) { return rows.owner(entry.row); });
}

}  // namespace

RecipeCheck size_check_for(const Communicator& ranks) {
  const auto bytes = memory_per_rank(Communicator(ranks.handle(), Communicator::Part::this_machine));
  const auto available = static_cast<double>(ranks.least(static_cast<std::int64_t>(bytes)));
  return [available, count = ranks.size()](double rows, double entries) -> std::optional<std::string> {
    constexpr double bytes_per_row = 56;    // offsets, vectors and a plan's share
    constexpr double bytes_per_entry = 36;  // while it is assembled
    const std::string size = fixed(rows, 0) + " rows with " + fixed(entries, 0) + " entries ";
    if (rows / count > max_dimension) return size + "are past the limit of " + fixed(max_dimension, 0) + " rows a rank";
    const double needed = (rows * bytes_per_row + entries * bytes_per_entry) / count;
    if (needed <= available) return std::nullopt;
    return size + "need about " + fixed(needed / 1e9, 1) + " GB of memory for each rank, and there are " +
           fixed(available / 1e9, 1);
  };
}

EntryRounds deal(const Communicator& ranks, const std::function<void(const EntrySink&)>& read) {
  const RecipeCheck check = size_check_for(ranks);
  EntryRounds rounds;
  GlobalEntries waiting;
  const auto take = [&](const GlobalEntries& entries) {
    waiting.insert(waiting.end(), entries.begin(), entries.end());
    if (static_cast<std::int64_t>(waiting.size()) >= round_size(ranks)) deal_round(ranks, waiting, rounds);
  };
  std::exception_ptr fault;
  try {
    if (ranks.rank() == 0) read({check, take});
  } catch (...) {
    fault = std::current_exception();
  }
  while (deal_round(ranks, waiting, rounds)) continue;
  share_fault(ranks, fault);
  return rounds;
}

EntryRounds draw_rounds(const Communicator& ranks, const Recipe& recipe) {
  const bool by_rows = static_cast<bool>(recipe.columns_of);
  const std::int64_t items = by_rows ? recipe.rows : recipe.draws;
  const std::int64_t each = round_size(ranks) / (by_rows ? 16 : 1);
  EntryRounds rounds((items + each - 1) / each);
  HostThreads().run_greedily("heddle::generate::entries", static_cast<int>(rounds.size()), [&](int round) {
    // In turn, not in runs, since long rows may stand together.
    const std::int64_t end = std::min(items, (round + 1) * each);
    auto columns_of = recipe.columns_of;
    Recipe::Columns columns;
    std::vector<double> values;
    GlobalEntries entries;
    for (std::int64_t item = round * each + ranks.rank(); item < end; item += ranks.size()) {
      const DrawnPair pair = by_rows ? DrawnPair{item, 0} : recipe.drawn(item);
      columns.assign(by_rows ? 0 : 1, pair.column);
      if (by_rows) columns_of(item, columns);
      values.assign(columns.size(), 1);
      if (recipe.fill) recipe.fill(pair.row, columns, values.data());
      for (std::size_t at = 0; at < columns.size(); ++at) {
        if (!recipe.simple_graph || columns[at] != pair.row) entries.push_back({pair.row, columns[at], values[at]});
      }
    }
    rounds[round].assign(entries.begin(), entries.end());
  });
  return rounds;
}

std::vector<std::int64_t> count_by_row(const Communicator& ranks, std::int64_t rows, const EntryRounds& rounds) {
  const RankRuns runs = RankRuns::even(ranks.size(), rows);
  std::vector<std::int64_t> counts(runs.length(ranks.rank()));
  for (const GlobalEntries& entries : rounds) {
    std::vector<std::int64_t> indices(entries.size());
    for (std::size_t at = 0; at < entries.size(); ++at) indices[at] = entries[at].row;
    for (const std::int64_t row : route(ranks, indices, [&](std::int64_t index) { return runs.owner(index); }))
      ++counts[row - runs.first(ranks.rank())];
  }
  return counts;
}

LocalRows collect_rows(EntryRounds rounds, const RowLayout& rows, const RowLayout& columns, int parts, bool once) {
  const std::int64_t first = columns.first() * parts;
  const std::int64_t own = std::int64_t{columns.count()} * parts;
  together(rows.ranks(), [&] {
    if (own > max_dimension) throw InputError("a rank has too many complex columns; use more ranks");
  });
  const int shift = parts - 1;
  IndexMap others;
  std::vector<std::vector<Triplet>> inside;
  std::vector<std::vector<Triplet>> outside;
  for (GlobalEntries& round : rounds) {
    place_ends(round, &GlobalEntry::column, columns, parts);
    std::vector<Triplet> near;
    std::vector<Triplet> far;
    for (const auto& [row, column, value] : send_to_owners(std::exchange(round, {}), rows)) {
      const auto local = static_cast<std::int32_t>(row - rows.first());
      if (column >= first && column < first + own) {
        near.push_back({local, static_cast<std::int32_t>(column - first), value});
      } else {
        const std::int32_t number = others.number_of(column >> shift, max_dimension / parts);
        far.push_back({local, number * parts + static_cast<std::int32_t>(column & shift), value});
      }
    }
    inside.emplace_back(near.begin(), near.end());
    outside.emplace_back(far.begin(), far.end());
  }
  const IndexMap::Sorted halo = others.sorted();
  for (std::vector<Triplet>& batch : outside) {
    for (Triplet& entry : batch) entry.column = halo.places[entry.column >> shift] * parts + (entry.column & shift);
  }
  return {assemble(rows.count(), static_cast<std::int32_t>(own), std::move(inside), Mirror::none, once),
          assemble(rows.count(), others.size() * parts, std::move(outside), Mirror::none, once),
          to_array("heddle::matrix::halo_columns", halo.indices), columns.first()};
}

HostArray<double> collect_vector(EntryRounds rounds, const RowLayout& layout, int parts) {
  HostArray<double> vector("heddle::vector", std::size_t{1} * layout.count() * parts);
  for (GlobalEntries& round : rounds) {
    for (const GlobalEntry& entry : send_to_owners(std::exchange(round, {}), layout))
      vector[(entry.row - layout.first()) * parts + entry.column] += entry.value;
  }
  return vector;
}

}  // namespace heddle::detail
