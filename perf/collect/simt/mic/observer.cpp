// MiC's observer. It counts each running warp's lanes through the flow graph, and folds them into the kernel's figures
// when their thread block ends, so its memory follows the resident warps and not the grid.
#include <algorithm>

#include "heddle/perf/analyze/mic.hpp"
#include "heddle/perf/collect/simt/mic/idle_lanes.hpp"
#include "heddle/perf/collect/simt/mic/thread_groups.hpp"
#include "heddle/perf/collect/simt/mic/trips.hpp"

namespace heddle::simt {
namespace {

template <class Item>
void rank_by_waste(std::vector<Item>& items) {
  std::stable_sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.wasted > b.wasted; });
}

class MicObserver final : public Collector {
 public:
  void launch_began(const LaunchEvent& launch) override {
    Totals& kernel = kernels_.select(launch.name);
    launch_ = kernel.graph.mic.launches++;
    for (LoopTrips& loop : kernel.loops) loop.next_launch();
    function_ = nullptr;
    block_threads_ = launch.block.count();
    warps_per_block_ = launch.warps_per_block();
  }

  void block_began(const BlockPlace& block) override {
    warps_.resize(std::max(warps_.size(), (block.slot + 1) * warps_per_block_));
    for (int number = 0; number < static_cast<int>(warps_per_block_); ++number) {
      WarpState& warp = state_of({block, number});
      const std::uint64_t first = std::uint64_t{warp_size} * number;
      warp.threads = all_lanes >> (warp_size - std::min<std::uint64_t>(warp_size, block_threads_ - first));
      warp.launch = launch_;
      warp.first_thread = block.index * block_threads_ + first;
      warp.idle.start(warp.threads);
    }
  }

  void basic_block(const BasicBlockEvent& event) override {
    Totals& kernel = kernels_.running();
    perf::Mic& mic = kernel.graph.mic;
    const FlowGraph::Piece& piece = tables_of(event.function).pieces[number_of(event)];
    WarpState& warp = state_of(event.place);
    mic.warp_instructions += event.block.size;
    mic.wasted += std::uint64_t{event.block.size} * __builtin_popcount(warp.threads & ~event.lanes);
    warp.idle.run(event.lanes, event.block.size, kernel.branches);
    if (piece.starts) {
      ++mic.blocks[piece.block].warp_visits;
      mic.blocks[piece.block].executions += __builtin_popcount(event.lanes);
      warp.blocks.count(piece.block, event.lanes, warp.threads);
      if (const std::uint32_t loop = kernel.graph.blocks[piece.block].heads; loop != nowhere)
        warp.trips.trip(loop, event.lanes);
    }
    if (piece.always_calls) traverse(warp, piece.call_edge, event.lanes);
    traverse(warp, piece.only_edge, event.lanes);
  }

  void branch(const BranchEvent& event) override {
    const FlowGraph::Tables& tables = tables_of(event.function);
    const FlowGraph::Piece& piece = tables.pieces[event.instruction.block];
    if (piece.only_edge != nowhere) return;
    if (event.targets != nullptr) return branch_by_table(event, tables);
    WarpState& warp = two_ways(event, piece);
    traverse(warp, piece.taken_edge, event.taken);
  }

  void guard(const BranchEvent& event) override {
    const FlowGraph& graph = kernels_.running().graph;
    const FlowGraph::Piece& piece = tables_of(event.function).pieces[event.instruction.block];
    traverse(state_of(event.place), piece.call_edge, event.taken);
    if (piece.untaken_edge == nowhere) return;
    WarpState& warp = two_ways(event, piece);
    if (event.instruction.control == Control::branch_table) return;
    for (std::uint32_t loop = graph.blocks[piece.block].loop; loop != nowhere;
         loop = graph.mic.loops[loop].parent.value_or(nowhere))
      warp.trips.leave(loop, event.taken, kernels_.running().loops[loop]);
  }

  void memory_request(const MemoryRequest& request) override {
    const std::uint32_t site = tables_of(request.function).accesses[number_of(request)];
    if (site == nowhere) return;
    perf::Mic& mic = kernels_.running().graph.mic;
    const std::uint64_t lanes = __builtin_popcount(request.lanes);
    if (request.space == Space::global) {
      const std::uint64_t sectors = request.footprint().sector_count;
      perf::MicAccess& access = mic.accesses[site];
      ++access.requests;
      access.sectors += sectors;
      access.wasted += sectors - std::min(sectors, (lanes * request.bytes + sector_bytes - 1) / sector_bytes);
    } else if (const Access access = request.instruction.access; access == Access::load || access == Access::store) {
      const perf::InstructionClass kind = class_of_access(access, request.space);
      WarpState& warp = state_of(request.place);
      warp.generic.count(static_cast<std::uint32_t>(kind), request.lanes, warp.threads);
      reclassify(mic.mix, kind, lanes);  // wraps round, until the blocks' own instructions are added
    }
  }

  void block_ended(const BlockPlace& block) override {
    for (int number = 0; number < static_cast<int>(warps_per_block_); ++number) finish(state_of({block, number}));
  }

  void report(perf::Counts& counts) override {
    for (WarpState& warp : warps_) finish(warp);
    counts.mic.emplace(kernels_.all().size());
    kernels_.report(counts, [&](const perf::KernelCounts& named, Totals& kernel) {
      describe(kernel);
      kernel.graph.mic.name = named.name;
      (*counts.mic)[&named - counts.kernels.data()] = std::move(kernel.graph.mic);
    });
  }

 private:
  struct Totals {
    FlowGraph graph;
    IdleLanes::Branches branches;
    std::vector<LoopTrips> loops;
    ThreadGroups groups;
  };

  // Free while it has no threads.
  struct WarpState : WarpVectors {
    Sparse<Mask> travellers;  // the lanes that each edge has had
    WarpTrips trips;
    IdleLanes idle;
  };

  WarpState& state_of(const WarpPlace& place) { return warps_[place.block.slot * warps_per_block_ + place.warp]; }

  // Events come in long runs from one function.
  const FlowGraph::Tables& tables_of(const Function& function) {
    if (&function != function_) select(function);
    return *tables_;
  }

  [[gnu::noinline]] void select(const Function& function) {
    Totals& kernel = kernels_.running();
    function_ = &function;
    tables_ = &kernel.graph.tables_of(function, sources_);
    kernel.branches.resize(kernel.graph.blocks.size());
    kernel.loops.resize(kernel.graph.mic.loops.size());
  }

  [[gnu::always_inline]] void traverse(WarpState& warp, std::uint32_t edge, Mask lanes) {
    if (edge == nowhere || lanes == 0) return;
    Totals& kernel = kernels_.running();
    kernel.graph.mic.edges[edge].traversals += __builtin_popcount(lanes);
    warp.travellers[edge] |= lanes;
    for (const std::uint32_t loop : kernel.graph.crossings[edge].leaves)
      warp.trips.leave(loop, lanes, kernel.loops[loop]);
    for (const std::uint32_t loop : kernel.graph.crossings[edge].enters) warp.trips.enter(loop, lanes);
  }

  // Counts the visit, and sends on the lanes that are not taken.
  WarpState& two_ways(const BranchEvent& event, const FlowGraph::Piece& piece) {
    WarpState& warp = state_of(event.place);
    perf::MicBranch& counted = kernels_.running().branches[piece.block];
    const Mask others = event.lanes & ~event.taken;
    ++counted.visits;
    if (event.taken != 0 && others != 0) {
      ++counted.splits;
      warp.idle.part(piece.block, event.taken, others);
    }
    traverse(warp, piece.untaken_edge, others);
    return warp;
  }

  void branch_by_table(const BranchEvent& event, const FlowGraph::Tables& tables) {
    Totals& kernel = kernels_.running();
    WarpState& warp = state_of(event.place);
    const std::uint32_t block = tables.pieces[event.instruction.block].block;
    int ways = 0;
    for (Mask rest = event.lanes; rest != 0; ++ways) {
      const std::uint32_t target = event.targets[__builtin_ctz(rest)];
      Mask alike = 0;
      for (int lane = 0; lane < warp_size; ++lane) alike |= Mask{event.targets[lane] == target} << lane & rest;
      rest &= ~alike;
      if (rest != 0) warp.idle.part(block, alike, rest);
      traverse(warp, kernel.graph.edge_between(block, tables.pieces[event.function.code[target].block].block), alike);
    }
    ++kernel.branches[block].visits;
    if (ways > 1) ++kernel.branches[block].splits;
  }

  void finish(WarpState& warp) {
    if (warp.threads == 0) return;
    Totals& kernel = kernels_.running();
    perf::Mic& mic = kernel.graph.mic;
    mic.threads += __builtin_popcount(warp.threads);
    warp.blocks.of_keys(
        [&mic](std::uint32_t block, Mask lanes) { mic.blocks[block].threads += __builtin_popcount(lanes); });
    for (const auto& [edge, lanes] : warp.travellers) mic.edges[edge].threads += __builtin_popcount(lanes);
    warp.idle.charge(kernel.branches);
    warp.trips.finish(kernel.loops);
    kernel.groups.add(warp, kernel.graph);
    warp.travellers.clear();
    warp.blocks.clear();
    warp.generic.clear();
    warp.threads = 0;
  }

  std::optional<perf::MicLine> line_at(SourceLines::Site site) {
    if (site.line == nullptr) return std::nullopt;
    return perf::MicLine{site.line->first, site.line->second, sources_.text_at(*site.line),
                         site.caller == nullptr ? "" : site.caller->first + ":" + std::to_string(site.caller->second)};
  }

  void describe_blocks(Totals& kernel) {
    perf::Mic& mic = kernel.graph.mic;
    std::map<const SourceLines::Place*, std::uint32_t> listed;
    for (std::uint32_t number = 0; number < mic.blocks.size(); ++number) {
      perf::MicBlock& block = mic.blocks[number];
      const FlowGraph::Block& facts = kernel.graph.blocks[number];
      if (block.executions == 0) continue;
      for (std::size_t kind = 0; kind < mic.mix.counts.size(); ++kind)
        mic.mix.counts[kind] += block.executions * facts.mix.counts[kind];
      for (const SourceLines::Place* place : facts.lines) {
        const auto [entry, fresh] = listed.try_emplace(place, mic.sources.size());
        if (fresh) mic.sources.push_back({place->first, place->second, sources_.text_at(*place)});
        block.lines.push_back(entry->second);
      }
      if (kernel.branches[number].visits == 0) continue;
      perf::MicBranch& counted = mic.branches.emplace_back(kernel.branches[number]);
      counted.block = number;
      counted.source = line_at(facts.last_line);
    }
    rank_by_waste(mic.branches);
  }

  void describe_accesses(FlowGraph& graph) {
    std::vector<perf::MicAccess> wasteful;
    for (std::size_t site = 0; site < graph.mic.accesses.size(); ++site) {
      if (graph.mic.accesses[site].wasted == 0) continue;
      wasteful.emplace_back(std::move(graph.mic.accesses[site])).source = line_at(graph.access_lines[site]);
    }
    rank_by_waste(wasteful);
    graph.mic.accesses = std::move(wasteful);
  }

  void describe(Totals& kernel) {
    FlowGraph& graph = kernel.graph;
    perf::Mic& mic = graph.mic;
    mic.level = "ptx";
    describe_blocks(kernel);
    describe_accesses(graph);
    kernel.groups.describe(mic);
    // A loop's last test has the line of its `for` or `while`, where its header has that of its first statement.
    std::vector<SourceLines::Site> tests(mic.loops.size());
    for (std::size_t edge = 0; edge < mic.edges.size(); ++edge) {
      const FlowGraph::Block& from = graph.blocks[mic.edges[edge].from];
      if (!graph.crossings[edge].leaves.empty()) tests[from.loop] = from.last_line;
    }
    perf::summarize(mic);
    for (perf::MicLoop& loop : mic.loops) {
      const std::uint32_t number = graph.blocks[loop.header].heads;
      kernel.loops[number].describe(loop);
      if (tests[number].line != nullptr) loop.source = line_at(tests[number]);
    }
  }

  ByKernel<Totals> kernels_;
  SourceLines sources_;
  std::vector<WarpState> warps_;
  const Function* function_ = nullptr;  // of the last event in this launch
  const FlowGraph::Tables* tables_ = nullptr;
  std::uint64_t launch_ = 0;
  std::uint64_t block_threads_ = 0;
  std::size_t warps_per_block_ = 0;
};

}  // namespace

std::unique_ptr<Collector> make_mic_observer() { return std::make_unique<MicObserver>(); }

}  // namespace heddle::simt
