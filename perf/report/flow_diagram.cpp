#include "heddle/perf/report/flow_diagram.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/ranges.h>

#include "heddle/perf/report/mic_text.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

constexpr std::size_t widest_source = 56;
constexpr std::size_t most_bins_named = 4;

// From white, for a block that hardly counts, to a pale blue on which black is still easy to read.
std::string fill_for(double heat) {
  const auto towards = [heat](int full) {
    return static_cast<int>(255 - (255 - full) * std::sqrt(std::min(heat, 1.0)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", towards(0x9c), towards(0xcb), towards(0xec));
}

// A line of code says most at its start. The cut falls between characters of UTF-8.
std::string start_of(const std::string& text, std::size_t width) {
  if (text.size() <= width) return text;
  for (width -= 2; width > 0 && (static_cast<unsigned char>(text[width]) & 0xC0) == 0x80;) --width;
  return text.substr(0, width) + "..";
}

std::vector<std::string> text_of_loop(const MicLoop& loop, std::size_t number) {
  std::vector<std::string> text{fmt::format("loop {}: {}{}{} trips on average", number + 1, loop.pattern,
                                            loop.pattern.empty() ? "" : ", ",
                                            figure(share_of(loop.trips, loop.entries)))};
  const std::vector<TripBin>& bins = loop.histogram;
  const std::size_t step = (bins.size() + most_bins_named - 1) / most_bins_named;
  std::vector<std::string> parts;
  for (std::size_t first = 0; first < bins.size(); first += step) {
    const std::size_t end = std::min(bins.size(), first + step);
    std::uint64_t entries = 0;
    for (std::size_t bin = first; bin < end; ++bin) entries += bins[bin].entries;
    parts.push_back(fmt::format("{} x{}", range_text(bins[first].least, bins[end - 1].most), compact(entries)));
  }
  if (!parts.empty()) text.push_back(fmt::format("trips {}", fmt::join(parts, ", ")));
  return text;
}

class DiagramMaker {
 public:
  DiagramMaker(const Mic& mic, std::size_t most_blocks)
      : mic_(mic), branches_(mic.blocks.size()), kept_(mic.blocks.size()), frames_(mic.blocks.size()) {
    for (const MicBranch& branch : mic.branches) branches_[branch.block] = &branch;
    for (std::uint32_t block = 0; block < mic.blocks.size(); ++block) {
      if (mic.blocks[block].executions != 0) reached_.push_back(block);
      hottest_ = std::max(hottest_, heat_of(block));
    }
    choose(most_blocks);
  }

  FlowDiagram make() {
    add_frames();
    add_arrows(add_boxes());
    return std::move(diagram_);
  }

 private:
  // Issued lane-instructions on a GPU, idle lanes included.
  double heat_of(std::uint32_t number) const {
    const MicBlock& block = mic_.blocks[number];
    return static_cast<double>(block.instructions) *
           static_cast<double>(mic_.on_gpu() ? 32 * block.warp_visits : block.executions);
  }

  void choose(std::size_t most_blocks) {
    const auto worth = [this](std::uint32_t block) {
      if (block == 0) return HUGE_VAL;
      return heat_of(block) + (branches_[block] != nullptr ? static_cast<double>(branches_[block]->wasted) : 0);
    };
    std::vector<std::uint32_t> ranked = reached_;
    std::stable_sort(ranked.begin(), ranked.end(), [&](auto a, auto b) { return worth(a) > worth(b); });
    ranked.resize(std::min(ranked.size(), most_blocks));
    for (const std::uint32_t block : ranked) kept_[block] = true;
  }

  // A loop has a frame if some block in it has a box.
  void add_frames() {
    const std::vector<MicLoop>& loops = mic_.loops;
    std::vector<bool> shown(loops.size());
    for (std::size_t loop = loops.size(); loop-- > 0;) {
      for (const std::uint32_t block : loops[loop].blocks) shown[loop] = shown[loop] || kept_[block];
      if (shown[loop] && loops[loop].parent) shown[*loops[loop].parent] = true;
    }
    std::vector<std::optional<std::size_t>> frame_of(loops.size());
    for (std::size_t loop = 0; loop < loops.size(); ++loop) {
      if (loops[loop].parent) frame_of[loop] = frame_of[*loops[loop].parent];
      if (shown[loop]) {
        diagram_.frames.push_back({text_of_loop(loops[loop], loop), frame_of[loop]});
        frame_of[loop] = diagram_.frames.size() - 1;
      }
      for (const std::uint32_t block : loops[loop].blocks) frames_[block] = frame_of[loop];
    }
  }

  std::vector<std::string> text_of_block(std::uint32_t number) const {
    const MicBlock& block = mic_.blocks[number];
    std::vector<std::string> text{fmt::format("{}: {} instr., ILP {:.1f}", block_name(number), block.instructions,
                                              share_of(block.instructions, block.chain))};
    if (number != 0 && block.function != mic_.blocks[number - 1].function)
      text.push_back("in " + shortened(mic_.functions[block.function], widest_source));
    text.push_back(mic_.on_gpu() ? fmt::format("{} threads, {} times, {} of lanes", compact(block.threads),
                                               compact(block.executions),
                                               percentage(share_of(block.executions, 32.0 * block.warp_visits)))
                                 : compact(block.executions) + " times");
    for (const std::uint32_t index : block.lines) {
      const std::string name = shortened(line_name(mic_.sources[index]), widest_source / 2);
      text.push_back(name + " " + start_of(mic_.sources[index].text, widest_source - name.size()));
    }
    if (const MicBranch* branch = branches_[number]) {
      text.push_back(fmt::format("branch: {} of {} visits split", compact(branch->splits), compact(branch->visits)) +
                     (branch->wasted == 0 ? "" : ", wasting " + compact(branch->wasted)));
    }
    return text;
  }

  // For each block, the one whose box it is in.
  std::vector<std::uint32_t> fold() const {
    std::vector<std::uint32_t> leaders(mic_.blocks.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader_of = [&leaders](std::uint32_t block) {
      while (leaders[block] != block) block = leaders[block] = leaders[leaders[block]];
      return block;
    };
    for (const MicEdge& edge : mic_.edges) {
      if (edge.traversals == 0 || kept_[edge.from] || kept_[edge.to] || frames_[edge.from] != frames_[edge.to])
        continue;
      const std::uint32_t one = leader_of(edge.from), other = leader_of(edge.to);
      leaders[std::max(one, other)] = std::min(one, other);
    }
    for (std::uint32_t block = 0; block < leaders.size(); ++block) leaders[block] = leader_of(block);
    return leaders;
  }

  std::map<std::uint32_t, std::size_t> add_boxes() {
    const std::vector<std::uint32_t> leaders = fold();
    std::map<std::uint32_t, std::vector<std::uint32_t>> members;
    for (const std::uint32_t block : reached_) members[leaders[block]].push_back(block);
    std::map<std::uint32_t, std::size_t> box_of;
    for (const auto& [leader, blocks] : members) {
      FlowDiagram::Box box{{}, frames_[leader]};
      box.folded = !kept_[leader];
      if (box.folded) {
        box.text = {block_name(blocks[0]) + (blocks.size() > 1 ? fmt::format(" and {} more", blocks.size() - 1) : "")};
        diagram_.folded_blocks += blocks.size();
      } else {
        box.text = text_of_block(leader);
        box.fill = fill_for(share_of(heat_of(leader), hottest_));
        box.splits = branches_[leader] != nullptr && branches_[leader]->splits != 0;
      }
      for (const std::uint32_t block : blocks) box_of[block] = diagram_.boxes.size();
      diagram_.boxes.push_back(std::move(box));
    }
    return box_of;
  }

  // Edges that folding has joined add up their traversals, but their threads may be the same ones.
  void add_arrows(const std::map<std::uint32_t, std::size_t>& box_of) {
    std::map<std::tuple<std::size_t, std::size_t, bool>, std::vector<const MicEdge*>> joined;
    double busiest = 1;
    for (const MicEdge& edge : mic_.edges) {
      if (edge.traversals == 0 || box_of.count(edge.from) == 0 || box_of.count(edge.to) == 0) continue;
      const std::size_t from = box_of.at(edge.from), to = box_of.at(edge.to);
      if (from != to || kept_[edge.from]) joined[{from, to, edge.call}].push_back(&edge);
      busiest = std::max(busiest, static_cast<double>(edge.traversals));
    }
    for (const auto& [ends, edges] : joined) {
      std::uint64_t traversals = 0;
      for (const MicEdge* edge : edges) traversals += edge->traversals;
      std::vector<std::string> text{"x" + compact(traversals)};
      if (mic_.on_gpu() && edges.size() == 1) text.insert(text.begin(), compact(edges[0]->threads) + " thr.");
      const double width = 0.8 + 2.2 * std::sqrt(std::min(1.0, static_cast<double>(traversals) / busiest));
      diagram_.arrows.push_back({std::get<0>(ends), std::get<1>(ends), text, width, std::get<2>(ends)});
    }
  }

  const Mic& mic_;
  std::vector<const MicBranch*> branches_;
  std::vector<bool> kept_;
  std::vector<std::optional<std::size_t>> frames_;
  std::vector<std::uint32_t> reached_;
  double hottest_ = 0;
  FlowDiagram diagram_;
};

}  // namespace

FlowDiagram diagram_of(const Mic& mic, std::size_t most_blocks) { return DiagramMaker(mic, most_blocks).make(); }

}  // namespace heddle::perf
