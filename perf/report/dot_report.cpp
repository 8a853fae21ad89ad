// Flow diagrams in Graphviz's language.
#include <algorithm>

#include "heddle/perf/analyze/analysis.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/exports.hpp"
#include "heddle/perf/report/flow_diagram.hpp"
#include "heddle/perf/report/mic_text.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

// Graphviz takes minutes from some thousands on.
constexpr std::size_t most_blocks_in_file = 500;
constexpr std::size_t longest_title = 120;

// Of 12-point Courier, in inches. A box gets its size from these, whatever fonts the machine has.
constexpr double letter_width = 0.1, line_height = 15.0 / 72, box_margin = 0.2;

// Lines set flush left. Graphviz reads escapes after a backslash, and HTML's entities after an ampersand.
std::string label_of(const std::vector<std::string>& lines) {
  std::string label = "label=\"";
  for (const std::string& line : lines) {
    for (const char letter : printable(line)) {
      if (letter == '"' || letter == '\\') label += '\\';
      label += letter == '&' ? "&amp;" : std::string(1, letter);
    }
    label += "\\l";
  }
  return label + '"';
}

std::string statement_of(const FlowDiagram::Box& box) {
  std::size_t letters = 0;
  for (const std::string& line : box.text) letters = std::max(letters, line.size());
  return fmt::format("[{}, width={:.2f}, height={:.2f}, fillcolor=\"{}\"{}{}]", label_of(box.text),
                     box_margin + letter_width * letters, box_margin / 2 + line_height * box.text.size(), box.fill,
                     box.splits ? ", color=\"#d55e00\", penwidth=2" : "",
                     box.folded ? ", style=\"filled,dashed\"" : "");
}

std::string body_of(const FlowDiagram& diagram, std::size_t number) {
  std::string top;
  std::vector<std::string> frames(diagram.frames.size());
  for (std::size_t box = 0; box < diagram.boxes.size(); ++box) {
    const std::optional<std::size_t> frame = diagram.boxes[box].frame;
    (frame ? frames[*frame] : top) += fmt::format("k{}b{} {};\n", number, box, statement_of(diagram.boxes[box]));
  }
  for (std::size_t frame = frames.size(); frame-- > 0;) {
    const std::optional<std::size_t> parent = diagram.frames[frame].parent;
    (parent ? frames[*parent] : top) +=
        fmt::format("subgraph cluster_k{}f{} {{\ngraph [{}, style=rounded, color=\"#009e73\"];\n{}}}\n", number, frame,
                    label_of(diagram.frames[frame].text), frames[frame]);
  }
  for (std::size_t index = 0; index < diagram.arrows.size(); ++index) {
    const FlowDiagram::Arrow& arrow = diagram.arrows[index];
    std::vector<std::string> text = arrow.text;
    for (std::string& line : text) line.insert(0, " ");
    top += fmt::format("k{0}b{1} -> k{0}b{2} [id=k{0}a{3}, {4}, penwidth={5:.1f}{6}];\n", number, arrow.from, arrow.to,
                       index, label_of(text), arrow.width, arrow.call ? ", style=dashed" : "");
  }
  return top;
}

}  // namespace

std::string dot_of(const std::vector<std::pair<std::string, FlowDiagram>>& diagrams) {
  std::string text =
      "digraph mic {\n"
      "graph [fontname=Courier, fontsize=12, labeljust=l, newrank=true, nslimit=20, ranksep=0.25];\n"
      "node [fontname=Courier, fontsize=12, shape=box, style=filled, color=\"#566070\"];\n"
      "edge [fontname=Courier, fontsize=12, color=\"#566070\", arrowsize=0.7];\n";
  for (std::size_t number = 0; number < diagrams.size(); ++number) {
    const auto& [title, diagram] = diagrams[number];
    const std::string body = body_of(diagram, number);
    text += title.empty() ? body : fmt::format("subgraph cluster_k{} {{\n{};\n{}}}\n", number, label_of({title}), body);
  }
  // The JSON library turns bytes that are not UTF-8 into U+FFFD.
  return Json::parse(to_text(Json(text + "}\n"))).get<std::string>();
}

std::string dot_report(const Profile& profile, const Analysis& analysis) {
  std::vector<std::pair<std::string, FlowDiagram>> diagrams;
  for (std::size_t index = 0; index < profile.runs.size(); ++index) {
    if (!profile.runs[index].mic) continue;
    for (const Mic& kernel : *profile.runs[index].mic) {
      if (kernel.blocks.empty()) continue;
      diagrams.emplace_back(
          fmt::format("{}, {}: counted at {} level", shortened(kernel.name, longest_title),
                      shortened(analysis.runs[index].title, longest_title), shortened(kernel.level, 16)),
          diagram_of(kernel, most_blocks_in_file));
    }
  }
  return dot_of(diagrams);
}

}  // namespace heddle::perf
