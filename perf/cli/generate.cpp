// heddle generate: writes a generated input to a file.

#include <regex>

#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/outputs.hpp"

namespace heddle::perf {
namespace {

bool has(const std::string& text, const std::string& pattern) {
  return std::regex_search(text, std::regex(pattern, std::regex::icase));
}

struct Generators {
  const char* workload;
  const char* names;
};

// Those that make something other than a matrix.
constexpr Generators other_generators[] = {{"sssp", "kronecker, social, road, grid"},
                                           {"maxflow", "rmf, discs"},
                                           {"sat", "ksat"},
                                           {"gnn", "features"},
                                           {"edit", "dna, protein, letters"},
                                           {"dtw", "walk"}};

// rmat and uniform name both a matrix and a graph, and give the matrix unless --workload says otherwise.
std::string workload_for(const std::string& spec, const std::string& file) {
  for (const Generators& generators : other_generators) {
    if (has(spec, "^(" + std::regex_replace(generators.names, std::regex(", "), "|") + ")(:|$)"))
      return generators.workload;
  }
  if (has(spec, "^(rmat|uniform):") && has(file, R"(\.(el|wel|edges|tsv|csv|graph|metis|gr|col)(\.\w+)?$)"))
    complain("writing the matrix " + spec + " as Matrix Market; for the graph, add --workload sssp");
  return "spmv";
}

}  // namespace

int generate_command(const Arguments& arguments, Workers& workers) {
  StagedFile output(arguments.output, {});
  Request request = arguments.request;
  request.action = "generate";
  if (request.workload.empty()) request.workload = workload_for(request.inputs[0], arguments.output);
  request.output = output.path();
  try {
    const Replies replies = workers.ask(workload_families.at(request.workload), request);
    if (replies.failure) throw Error(*replies.failure);
  } catch (const InputError& error) {
    std::string message = error.what();
    if (!arguments.request.workload.empty() || !has(message, "no such generator; there are")) throw;
    for (const Generators& generators : other_generators) message.append(", ").append(generators.names);
    throw InputError(message);
  }
  output.commit();
  return 0;
}

}  // namespace heddle::perf
