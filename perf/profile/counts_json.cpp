#include "heddle/core/error.hpp"
#include "heddle/perf/profile_json.hpp"

namespace heddle::perf {

void to_json(Json& json, const InstructionVector& vector) {
  json = Json::object();
  for (std::size_t kind = 0; kind < vector.counts.size(); ++kind)
    json[instruction_class_names[kind]] = vector.counts[kind];
}

void from_json(const Json& json, InstructionVector& vector) {
  for (std::size_t kind = 0; kind < vector.counts.size(); ++kind)
    read(json, instruction_class_names[kind], vector.counts[kind]);
}

HEDDLE_JSON_FIELDS(MicLine, file, line, text, caller)
HEDDLE_JSON_FIELDS(MicBlock, function, instructions, chain, conditional, executions, threads, warp_visits, lines)
HEDDLE_JSON_FIELDS(MicEdge, from, to, traversals, threads, call)
HEDDLE_JSON_FIELDS(MicBranch, block, visits, splits, wasted, source)
HEDDLE_JSON_FIELDS(MicAccess, block, instruction, requests, sectors, wasted, source)
HEDDLE_JSON_FIELDS(TripBin, least, most, entries)
HEDDLE_JSON_FIELDS(MicLoop, header, parent, depth, blocks, entries, trips, instructions, pattern, histogram, source)
HEDDLE_JSON_FIELDS(ThreadGroup, threads, launch, thread, block_vector, instruction_vector)
HEDDLE_JSON_FIELDS(ParetoPoint, code, executed)
HEDDLE_JSON_FIELDS(MicSummary, instructions, instructions_per_thread, branch_ratio, conditional_branch_ratio, ilp,
                   static_blocks, static_instructions, reached_blocks, reached_instructions, block_size,
                   executed_block_size, pareto_share, reached_pareto_share, loops, loop_depth, loop_share, similarity)

#define HEDDLE_MIC_FIELDS                                                                                   \
  name, level, launches, threads, summary, mix, least_instructions, median_instructions, most_instructions, \
      warp_instructions, wasted, branches, accesses, loops, pareto, functions, sources, blocks, edges,      \
      sampled_threads, groups

void to_json(Json& json, const Mic& object) {
  json = Json::object();
  // An ordered object that grows copies all that it holds.
  json.get_ref<Json::object_t&>().reserve(32);
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HEDDLE_WRITE_FIELD, HEDDLE_MIC_FIELDS))
}

void from_json(const Json& json, Mic& object) {
  json.get_ref<const Json::object_t&>();
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HEDDLE_READ_FIELD, HEDDLE_MIC_FIELDS))
  const std::size_t blocks = object.blocks.size();
  bool whole = object.groups.size() <= most_thread_groups;
  for (const MicBlock& block : object.blocks) {
    whole &= block.function < object.functions.size();
    for (const std::uint32_t line : block.lines) whole &= line < object.sources.size();
  }
  for (const MicEdge& edge : object.edges) whole &= edge.from < blocks && edge.to < blocks;
  for (const MicBranch& branch : object.branches) whole &= branch.block < blocks;
  for (const ThreadGroup& group : object.groups) whole &= group.block_vector.size() == blocks;
  for (std::size_t index = 0; index < object.loops.size(); ++index) {
    const MicLoop& loop = object.loops[index];
    whole &= !loop.parent || *loop.parent < index;
    for (const std::uint32_t block : loop.blocks) whole &= blocks == 0 || block < blocks;
  }
  if (!whole)
    throw InputError("this is not a whole Heddle profile: the MiC figures of " + object.name + " do not agree");
}

HEDDLE_JSON_FIELDS(SourceLine, file, line, text, warp_instructions, lane_instructions, global_sectors)
HEDDLE_JSON_FIELDS(Imbalance, multiprocessors, blocks, warps)
HEDDLE_JSON_FIELDS(KernelDetail, blocks, warps, block_threads, registers, shared_bytes, constant_bytes, f32_operations,
                   f64_operations, branches, divergent_branches, load_requests, load_sectors, requested_bytes,
                   atomic_lanes, atomic_conflicts, shared_requests, bank_conflicts, constant_requests, local_requests,
                   imbalance, lines)
HEDDLE_JSON_FIELDS(Limit, resource, seconds)
HEDDLE_JSON_FIELDS(KernelModel, occupancy, occupancy_limit, l1_lookups, l1_hits, l2_lookups, l2_hits, dram_read_bytes,
                   dram_written_bytes, seconds, limits, stalls)
HEDDLE_JSON_FIELDS(KernelCounts, name, launches, warp_instructions, lane_instructions, global_requests, global_sectors,
                   detail, model)
HEDDLE_JSON_FIELDS(CopyCounts, to_device, to_host, bytes_to_device, bytes_to_host)
HEDDLE_JSON_FIELDS(DeviceModel, product, warp_order, cache_scale, device_scale, calibrated, multiprocessors, l1_bytes,
                   l2_bytes, bandwidth, l2_bandwidth, instruction_rate, f32_flops, f64_flops, launch_seconds, copy_rate,
                   synchronizations, synchronization_seconds, copy_seconds, device_copy_seconds, seconds)
HEDDLE_JSON_FIELDS(Counts, device, ptx_architecture, warnings, copies, kernels, model, mic)

std::string to_line(const Counts& counts) { return Json(counts).dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace heddle::perf
