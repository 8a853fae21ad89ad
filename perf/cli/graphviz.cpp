#include "heddle/perf/cli/graphviz.hpp"

#include <fstream>

#include "heddle/core/error.hpp"
#include "heddle/perf/cli/counters.hpp"
#include "heddle/perf/cli/outputs.hpp"

namespace heddle::perf {

std::string Graphviz::operator()(const std::string& graph) {
  const std::string advice =
      "Graphviz's dot, which lays it out, is not on the PATH; Debian's and conda-forge's package is graphviz";
  try {
    find_program("dot");
  } catch (const InputError&) {
    if (!missing_) complain("the page has no flow graph: " + advice);
    missing_ = true;
    throw Error(advice);
  }
  const MemoryFile question;
  const MemoryFile answer;
  const std::string path = "/proc/self/fd/" + std::to_string(question.descriptor());
  std::ofstream(path) << graph;
  const std::string ending = run_process({"dot", "-q", "-Tjson0", path}, {}, answer.descriptor());
  if (!ending.empty()) throw Error("Graphviz's dot " + ending);
  return answer.contents();
}

}  // namespace heddle::perf
