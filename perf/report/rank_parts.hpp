// The ranks of a distributed run, as parts for the CSV file and the page.
#pragma once

#include <string>
#include <vector>

#include "heddle/perf/report/figures.hpp"

namespace heddle::perf {

inline void add_rank_parts(std::vector<Part>& parts, const Ranks& ranks) {
  parts[0].add("ranks", ranks.each.size(), "", Basis::counted);
  parts[0].add("rank_entry_imbalance", ranks.entry_imbalance(), "", Basis::counted);
  parts[0].add("rank_work_imbalance", ranks.work_imbalance(), "", Basis::measured);
  for (std::size_t index = 0; index < ranks.each.size(); ++index) {
    const RankFigures& rank = ranks.each[index];
    Part& part = parts.emplace_back(Part{"rank", std::to_string(index), rank.machine});
    part.add("rows", rank.rows, "", Basis::counted);
    part.add("entries", rank.entries, "", Basis::counted);
    part.add("halo_entries", rank.halo_entries, "", Basis::counted);
    part.add("neighbors", rank.neighbors, "", Basis::counted);
    part.add("messages", rank.messages, "", Basis::counted);
    part.add("bytes_sent", rank.bytes_sent, "B", Basis::counted);
    part.add("bytes_received", rank.bytes_received, "B", Basis::counted);
    part.add("reductions", rank.reductions, "", Basis::counted);
    part.add("warp_instructions", rank.warp_instructions, "", Basis::counted);
    part.add("work_seconds", rank.work_seconds, "s", Basis::measured);
    part.add("halo_seconds", rank.halo_seconds, "s", Basis::measured);
    part.add("reduction_seconds", rank.reduction_seconds, "s", Basis::measured);
    part.add("peak_bytes", rank.peak_bytes, "B", Basis::measured);
  }
}

}  // namespace heddle::perf
