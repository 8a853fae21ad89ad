#include "heddle/perf/report/mic_exports.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "heddle/core/error.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/flow_diagram.hpp"
#include "heddle/perf/report/mic_names.hpp"
#include "heddle/perf/report/mic_text.hpp"
#include "heddle/perf/report/mic_waste.hpp"

namespace heddle::perf {
namespace {

constexpr std::size_t mic_kernels_shown = 24;   // of each run
constexpr std::size_t mic_rows_shown = 12;      // branches, accesses and loops of each kernel
constexpr std::size_t most_drawn_kernels = 96;  // with a heat map and a graph, on the whole page
constexpr std::size_t most_blocks_drawn = 48;

// The positions of the first `most` by descending weight.
template <class Item, class Weight>
std::vector<std::size_t> heaviest(const std::vector<Item>& items, std::size_t most, Weight weight) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return weight(items[a]) > weight(items[b]); });
  order.resize(std::min(order.size(), most));
  return order;
}

std::uint64_t instructions_of(const ThreadGroup& group) {
  const auto& counts = group.instruction_vector.counts;
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

// The groups with the fewest instructions first, and the matrix below its diagonal in thousandths.
Json heat_map_data(const Mic& mic) {
  std::vector<ThreadGroup> groups = mic.groups;
  std::stable_sort(groups.begin(), groups.end(),
                   [](auto& a, auto& b) { return instructions_of(a) < instructions_of(b); });
  Json rows = Json::array();
  for (std::size_t row = 0; row < groups.size(); ++row) {
    std::vector<long> cells;
    for (std::size_t column = 0; column < row; ++column)
      cells.push_back(std::lround(1000 * similarity(groups[row], groups[column])));
    const ThreadGroup& group = groups[row];
    rows.push_back({{"threads", group.threads},
                    {"launch", group.launch},
                    {"thread", group.thread},
                    {"instructions", instructions_of(group)},
                    {"cells", cells}});
  }
  return rows;
}

// The diagram, with the places that Graphviz gives its parts, in Graphviz's own notation.
Json graph_data(const Mic& mic, const GraphLayout& lay_out) {
  const FlowDiagram diagram = diagram_of(mic, most_blocks_drawn);
  Json layout = Json::parse(lay_out(dot_of({{"", diagram}})));
  std::map<std::string, Json> placed;
  for (const Json& object : layout["objects"]) placed[object.at("name")] = object;
  for (const Json& edge : layout["edges"]) placed[edge.at("id")] = edge;
  Json boxes = Json::array(), arrows = Json::array(), frames = Json::array();
  for (const FlowDiagram::Box& box : diagram.boxes) {
    const Json& place = placed[fmt::format("k0b{}", boxes.size())];
    boxes.push_back({{"text", box.text},
                     {"fill", box.fill},
                     {"splits", box.splits},
                     {"folded", box.folded},
                     {"centre", place.at("pos")},
                     {"inches", Json::array({place.at("width"), place.at("height")})}});
  }
  for (const FlowDiagram::Arrow& arrow : diagram.arrows) {
    const Json& place = placed[fmt::format("k0a{}", arrows.size())];
    arrows.push_back({{"text", arrow.text},
                      {"width", arrow.width},
                      {"call", arrow.call},
                      {"spline", place.at("pos")},
                      {"centre", place.at("lp")}});
  }
  for (const FlowDiagram::Frame& frame : diagram.frames)
    frames.push_back({{"text", frame.text}, {"corners", placed[fmt::format("cluster_k0f{}", frames.size())].at("bb")}});
  return {{"corners", layout.at("bb")},
          {"boxes", boxes},
          {"arrows", arrows},
          {"frames", frames},
          {"folded_blocks", diagram.folded_blocks}};
}

Json mic_data(const Mic& mic) {
  Mic brief{mic.name, mic.level, mic.launches, mic.threads, mic.mix, mic.summary, mic.pareto};
  brief.least_instructions = mic.least_instructions;
  brief.most_instructions = mic.most_instructions;
  brief.warp_instructions = mic.warp_instructions;
  brief.wasted = mic.wasted;
  brief.sampled_threads = mic.sampled_threads;
  std::vector<std::size_t> loops =
      heaviest(mic.loops, mic_rows_shown, [](const MicLoop& loop) { return loop.instructions; });
  std::sort(loops.begin(), loops.end());
  for (const std::size_t loop : loops) brief.loops.emplace_back(mic.loops[loop]).blocks.clear();
  const std::vector<Copies<MicBranch>> branches = wasteful_branches(mic);
  const std::vector<Copies<MicAccess>> accesses = wasteful_accesses(mic);
  brief.branches.assign(branches.begin(), branches.begin() + std::min(branches.size(), mic_rows_shown));
  brief.accesses.assign(accesses.begin(), accesses.begin() + std::min(accesses.size(), mic_rows_shown));
  Json data = brief;
  for (std::size_t row = 0; row < brief.branches.size(); ++row) {
    data["branches"][row]["copies"] = branches[row].copies;
    data["branches"][row]["callee"] = callee_at(mic, branches[row].block);
  }
  for (std::size_t row = 0; row < brief.accesses.size(); ++row) {
    data["accesses"][row]["copies"] = accesses[row].copies;
    data["accesses"][row]["callee"] = callee_at(mic, accesses[row].block);
    data["accesses"][row]["instruction"] = opcode_of(accesses[row]);
  }
  for (std::size_t row = 0; row < loops.size(); ++row) {
    data["loops"][row]["number"] = loops[row] + 1;
    data["loops"][row]["callee"] = callee_at(mic, brief.loops[row].header);
  }
  return data;
}

void add_drawings(Json& data, const Mic& mic, const GraphLayout& lay_out) {
  data["groups"] = heat_map_data(mic);
  try {
    data["graph"] = graph_data(mic, lay_out);
  } catch (const Error& error) {
    data["no_graph"] = error.what();
  } catch (const Json::exception&) {
    data["no_graph"] = "Graphviz left a part of it without a place";
  }
}

Part part_at(const char* kind, const Mic& mic, std::uint32_t block, const std::optional<MicLine>& source) {
  return {kind, block_name(block) + (source ? fmt::format(" {}:{}", source->file, source->line) : ""), mic.name,
          source ? source->text : ""};
}

void count_in(Part& part, const char* unit, std::initializer_list<std::pair<const char*, double>> figures) {
  for (const auto& [name, value] : figures) part.add(name, value, unit, Basis::counted);
}

Part summary_part(const Mic& mic) {
  const MicSummary& summary = mic.summary;
  Part part{"mic", mic.name, mic.level};
  count_in(part, "",
           {{"threads", mic.threads},
            {"instructions", summary.instructions},
            {"instructions_per_thread", summary.instructions_per_thread},
            {"ilp", summary.ilp},
            {"static_blocks", summary.static_blocks},
            {"reached_blocks", summary.reached_blocks},
            {"block_size", summary.block_size},
            {"executed_block_size", summary.executed_block_size},
            {"loops", summary.loops},
            {"loop_depth", summary.loop_depth}});
  count_in(part, "share",
           {{"branch_ratio", summary.branch_ratio},
            {"conditional_branch_ratio", summary.conditional_branch_ratio},
            {"pareto_share", summary.pareto_share},
            {"reached_pareto_share", summary.reached_pareto_share},
            {"loop_share", summary.loop_share}});
  if (mic.on_gpu()) count_in(part, "", {{"wasted", mic.wasted}, {"sampled_threads", mic.sampled_threads}});
  part.add("similarity", summary.similarity, "share", Basis::counted);
  for (std::size_t kind = 0; kind < mic.mix.counts.size(); ++kind)
    part.add(std::string("mix_") + instruction_class_names[kind], mic.mix.counts[kind], "", Basis::counted);
  return part;
}

}  // namespace

// Every run's main kernel is drawn before any run's second.
std::vector<Json> mic_page_data(const Profile& profile, const GraphLayout& lay_out) {
  std::vector<Json> runs(profile.runs.size());
  const std::map<std::string, std::string> names = brief_names(profile);
  std::multimap<std::size_t, std::pair<std::size_t, const Mic*>> by_rank;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const std::optional<std::vector<Mic>>& kernels = profile.runs[index].mic;
    if (!kernels) continue;
    Json shown = Json::array();
    const auto work = [](const Mic& mic) { return std::pair(mic.warp_instructions, mic.summary.instructions); };
    for (const std::size_t kernel : heaviest(*kernels, mic_kernels_shown, work)) {
      const Mic& mic = (*kernels)[kernel];
      if (mic.on_gpu() && !mic.blocks.empty()) by_rank.insert({shown.size(), {index, &mic}});
      shown.emplace_back(mic_data(mic))["brief"] = names.at(mic.name);
    }
    runs[index] = {{"count", kernels->size()}, {"shown", std::move(shown)}};
  }
  std::size_t drawn = 0;
  for (const auto& [rank, owner] : by_rank) {
    if (++drawn <= most_drawn_kernels) add_drawings(runs[owner.first]["shown"][rank], *owner.second, lay_out);
  }
  return runs;
}

std::vector<Part> mic_parts(const Run& run) {
  std::vector<Part> parts;
  if (!run.mic) return parts;
  for (const Mic& mic : *run.mic) {
    parts.push_back(summary_part(mic));
    for (const MicBranch& branch : mic.branches) {
      count_in(parts.emplace_back(part_at("branch", mic, branch.block, branch.source)), "",
               {{"visits", branch.visits}, {"splits", branch.splits}, {"wasted", branch.wasted}});
    }
    for (const MicLoop& loop : mic.loops) {
      Part& part = parts.emplace_back(part_at("loop", mic, loop.header, loop.source));
      part.text = loop.pattern;
      count_in(part, "",
               {{"depth", loop.depth},
                {"entries", loop.entries},
                {"trips", loop.trips},
                {"instructions", loop.instructions}});
    }
    for (const MicAccess& access : mic.accesses) {
      Part& part = parts.emplace_back(part_at("access", mic, access.block, access.source));
      part.text = access.instruction;
      count_in(part, "", {{"requests", access.requests}, {"sectors", access.sectors}, {"wasted", access.wasted}});
    }
  }
  return parts;
}

}  // namespace heddle::perf
