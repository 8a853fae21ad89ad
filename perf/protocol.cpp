// Messages are CBOR, which unlike JSON text carries a file name that is not UTF-8.
#include "heddle/perf/protocol.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "heddle/core/error.hpp"
#include "heddle/perf/profile_json.hpp"

namespace heddle::perf {

HEDDLE_JSON_FIELDS(ModelOptions, device_file, warp_order, cache_scale, device_scale, l1_scale, l2_scale, keep_hot)
HEDDLE_JSON_FIELDS(Request, action, workload, inputs, options, backend, variants, precision, repeat, seed, shuffle,
                   output, measure_bandwidth, standard_inputs, explain, mic, counters, model, python)
HEDDLE_JSON_FIELDS(OptionInfo, flag, value, help)
HEDDLE_JSON_FIELDS(WorkloadInfo, name, summary, inputs, options, variants, default_variant, compared_variants,
                   default_precision, generators)

namespace {

std::string path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

void append(int descriptor, const Json& message) {
  std::ofstream file(path_of(descriptor), std::ios::binary | std::ios::app);
  Json::to_cbor(message, file);
  if (!file.flush()) throw Error(std::string("cannot pass a message to or from a worker: ") + std::strerror(errno));
}

// A last message that a crash cut short is left out.
std::vector<Json> messages_in(int descriptor) {
  std::ifstream file(path_of(descriptor), std::ios::binary);
  std::vector<Json> messages;
  while (file.peek() != std::ifstream::traits_type::eof()) {
    Json message = Json::from_cbor(file, false, false);
    if (message.is_discarded()) break;
    messages.push_back(std::move(message));
  }
  return messages;
}

}  // namespace

Run blank_run(const Request& request, const std::string& variant) {
  Run run;
  run.workload = request.workload;
  run.inputs = request.inputs;
  run.options.assign(request.options.begin(), request.options.end());
  run.backend = request.backend;
  run.variant = variant;
  run.precision = request.precision;
  run.seed = request.seed;
  return run;
}

void write_request(int descriptor, const Request& request) { append(descriptor, request); }

Request read_request(int descriptor) { return messages_in(descriptor).at(0).get<Request>(); }

void write_replies(int descriptor, const Replies& replies) {
  Json message{
      {"workloads", replies.workloads}, {"runs", replies.runs}, {"cases", replies.cases}, {"loaded", replies.loaded}};
  if (replies.input_error) message["input_error"] = *replies.input_error;
  if (replies.failure) message["failure"] = *replies.failure;
  append(descriptor, message);
}

Replies read_replies(int descriptor) {
  Replies replies;
  for (const Json& message : messages_in(descriptor)) {
    for (const Json& workload : message.at("workloads")) replies.workloads.push_back(workload.get<WorkloadInfo>());
    for (const Json& run : message.at("runs")) replies.runs.push_back(run.get<Run>());
    for (const Json& bench_case : message.at("cases")) replies.cases.push_back(bench_case.get<BenchCase>());
    replies.loaded |= message.at("loaded").get<bool>();
    if (message.contains("input_error")) replies.input_error = message.at("input_error").get<std::string>();
    if (message.contains("failure")) replies.failure = message.at("failure").get<std::string>();
  }
  return replies;
}

Counts parse_counts(const std::string& text) { return Json::parse(text).get<Counts>(); }

}  // namespace heddle::perf
