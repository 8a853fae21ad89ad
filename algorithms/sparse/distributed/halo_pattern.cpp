#include "heddle/algorithms/sparse/distributed/halo_pattern.hpp"

#include <string>

namespace heddle::detail {
namespace {

class ColumnOwners {
 public:
  explicit ColumnOwners(const std::vector<OwnColumns>& all) {
    for (int rank = 0; rank < static_cast<int>(all.size()); ++rank) {
      if (all[rank].count != 0) runs_.push_back({all[rank].first, all[rank].first + all[rank].count, rank});
    }
    std::stable_sort(runs_.begin(), runs_.end(), [](const Run& a, const Run& b) { return a.first < b.first; });
    for (std::size_t run = 1; run < runs_.size(); ++run) {
      if (runs_[run].first >= runs_[run - 1].end) continue;
      throw OperandError("column " + std::to_string(runs_[run].first) + " belongs to both rank " +
                         std::to_string(runs_[run - 1].rank) + " and rank " + std::to_string(runs_[run].rank));
    }
  }

  int owner(std::int64_t column) const {
    const auto run = std::partition_point(runs_.begin(), runs_.end(), [=](const Run& at) { return at.end <= column; });
    if (run == runs_.end() || column < run->first)
      throw OperandError("column " + std::to_string(column) + " belongs to no rank");
    return run->rank;
  }

 private:
  struct Run {
    std::int64_t first;
    std::int64_t end;
    int rank;
  };
  std::vector<Run> runs_;
};

void drop_empty_rows(const BlockPattern& halo, HaloPattern& pattern) {
  std::vector<std::int64_t> offsets{0};
  for (std::int32_t row = 0; row < halo.rows; ++row) {
    if (halo.offsets[row + 1] == offsets.back()) continue;
    offsets.push_back(halo.offsets[row + 1]);
    pattern.coupled_rows.push_back(row);
  }
  pattern.remote = {static_cast<std::int32_t>(pattern.coupled_rows.size()), halo.columns,
                    to_array("heddle::distributed::remote_offsets", offsets), halo.indices};
}

void renumber_columns(const std::vector<int>& places, BlockPattern& block) {
  if (std::is_sorted(places.begin(), places.end())) return;
  const auto indices = allocate<std::int32_t>("heddle::distributed::remote_columns", block.indices.size());
  for (std::size_t at = 0; at < indices.size(); ++at) indices[at] = places[block.indices[at]];
  block.indices = indices;
}

}  // namespace

HaloPattern plan_halo(const Communicator& ranks, const BlockPattern& halo, const HostArray<const std::int64_t>& columns,
                      OwnColumns own) {
  const ColumnOwners owners(ranks.gather_all(own));  // alike on every rank, and so is its refusal
  const auto owner_of = [&](std::int64_t column) {
    const int owner = owners.owner(column);
    if (owner != ranks.rank()) return owner;
    throw OperandError("halo_columns holds " + std::to_string(column) + ", which is one of its own columns");
  };
  HaloPattern pattern;
  Parcels<std::int64_t> wanted;
  together(ranks, [&] {
    std::vector<int> places;
    wanted = parcels_of(ranks, std::vector<std::int64_t>(columns.data(), columns.data() + columns.size()), owner_of,
                        &places);
    pattern.received_counts = wanted.counts;
    drop_empty_rows(halo, pattern);
    renumber_columns(places, pattern.remote);
  });
  const Parcels<std::int64_t> asked = exchange(ranks, wanted);
  together(ranks, [&] {
    pattern.sent_counts = asked.counts;
    pattern.sent_columns.reserve(asked.items.size());
    for (const std::int64_t column : asked.items)
      pattern.sent_columns.push_back(static_cast<std::int32_t>(column - own.first));
  });
  return pattern;
}

}  // namespace heddle::detail
