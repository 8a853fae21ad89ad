#include "heddle/perf/profile_json.hpp"

namespace heddle::perf {

HEDDLE_JSON_FIELDS(RankFigures, machine, threads, gpu, rows, entries, halo_entries, neighbors, messages, bytes_sent,
                   bytes_received, reductions, work_seconds, halo_seconds, reduction_seconds, warp_instructions,
                   peak_bytes)
HEDDLE_JSON_FIELDS(PartOverRanks, name, least, mean, most, slowest)

void to_json(Json& json, const Ranks& ranks) {
  json = {
      {"count", ranks.each.size()},
      {"division", ranks.division},
      {"gpu_aware", ranks.gpu_aware},
      {"imbalance", {{"entries", ranks.entry_imbalance()}, {"work_seconds", nullable(ranks.work_imbalance())}}},
      {"each", ranks.each},
      {"parts", ranks.parts},
      {"basis", {{"sizes", "counted"}, {"traffic", "counted"}, {"seconds", "measured"}, {"peak_bytes", "measured"}}}};
}

void from_json(const Json& json, Ranks& ranks) {
  read(json, "division", ranks.division);
  read(json, "gpu_aware", ranks.gpu_aware);
  read(json, "each", ranks.each);
  read(json, "parts", ranks.parts);
}

}  // namespace heddle::perf
