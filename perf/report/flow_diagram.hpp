// A kernel's divergence flow statistics graph, as boxes and arrows with their text, and in Graphviz's language.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

struct FlowDiagram {
  struct Box {
    std::vector<std::string> text;
    std::optional<std::size_t> frame;
    std::string fill = "#ffffff";  ///< the darker, the more of the kernel's instructions it executes
    bool splits = false;           ///< whether warps part at its end
    bool folded = false;           ///< whether it stands for several blocks
  };

  struct Arrow {
    std::size_t from = 0, to = 0;
    std::vector<std::string> text;
    double width = 1;
    bool call = false;
  };

  /// Round a loop.
  struct Frame {
    std::vector<std::string> text;
    std::optional<std::size_t> parent;
  };

  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  std::vector<Frame> frames;
  std::size_t folded_blocks = 0;
};

/// Of the blocks that ran. Beyond `most_blocks`, the hottest and the most wasteful keep their boxes, and the others
/// are folded together with their neighbours.
FlowDiagram diagram_of(const Mic& mic, std::size_t most_blocks);

/// One graph, with a titled cluster for each diagram. The first one's boxes are named k0b0, k0b1 and so on, its frames
/// cluster_k0f0, and its arrows have the ids k0a0.
std::string dot_of(const std::vector<std::pair<std::string, FlowDiagram>>& diagrams);

}  // namespace heddle::perf
