// heddle generate: writes a generated input to a file.

#include <regex>

#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/outputs.hpp"

namespace heddle::perf {
namespace {

bool has(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern, std::regex::icase));
}

// rmat and uniform name both a matrix and a graph, and give the matrix unless --workload says otherwise.
std::string workload_for(const std::string& spec, const std::string& file) {
  if (has(spec, "^ksat(:|$)")) return "sat";
  if (has(spec, "^(rmf|discs)(:|$)")) return "maxflow";
  if (has(spec, "^(kronecker|social|road|grid)(:|$)")) return "sssp";
  if (has(spec, "^features(:|$)")) return "gnn";
  if (has(spec, "^(dna|protein|letters)(:|$)")) return "edit";
  if (has(spec, "^walk(:|$)")) return "dtw";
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
  const Replies replies = workers.ask(workload_families.at(request.workload), request);
  if (replies.failure) throw Error(*replies.failure);
  output.commit();
  return 0;
}

}  // namespace heddle::perf
