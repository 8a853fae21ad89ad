#include "heddle/perf/profile_json.hpp"

#include <cmath>

#include "heddle/core/error.hpp"
#include "heddle/perf/analyze/rates.hpp"

namespace heddle::perf {
namespace {

Json encode(const ResultValue& value) {
  // JSON has no number for these.
  const auto* real = std::get_if<double>(&value);
  if (real != nullptr && std::isnan(*real)) return "nan";
  if (real != nullptr && std::isinf(*real)) return *real > 0 ? "inf" : "-inf";
  return std::visit([](const auto& held) { return Json(held); }, value);
}

ResultValue decode(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  const bool wraps = json.is_number_unsigned() && json.get<std::int64_t>() < 0;
  if (json.is_number_integer() && !wraps) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

}  // namespace

HEDDLE_JSON_FIELDS(Spread, median, min, max, samples, batch)
HEDDLE_JSON_FIELDS(PeerTime, name, version, path, seconds, plan_seconds, verified, quality)

void to_json(Json& json, const Seconds& seconds) {
  json = seconds.kernel;
  json["load"] = seconds.load;
  json["plan"] = seconds.plan;
  write(json, "transfer", seconds.transfer);
}

void from_json(const Json& json, Seconds& seconds) {
  seconds = {json.get<Spread>(), json.at("load"), json.at("plan")};
  read(json, "transfer", seconds.transfer);
}

void to_json(Json& json, const Platform& platform) {
  json = {{"device", platform.device},           {"threads", platform.threads},
          {"cache_bytes", platform.cache_bytes}, {"bandwidth", nullable(platform.bandwidth)},
          {"heddle", platform.heddle},           {"kokkos", platform.kokkos},
          {"compiler", platform.compiler}};
  write(json, "ceilings", platform.ceilings);
  write(json, "machine", platform.machine);
  write(json, "date", platform.date);
}

void from_json(const Json& json, Platform& platform) {
  read(json, "device", platform.device);
  read(json, "threads", platform.threads);
  read(json, "cache_bytes", platform.cache_bytes);
  read(json, "bandwidth", platform.bandwidth);
  read(json, "heddle", platform.heddle);
  read(json, "kokkos", platform.kokkos);
  read(json, "compiler", platform.compiler);
  read(json, "ceilings", platform.ceilings);
  read(json, "machine", platform.machine);
  read(json, "date", platform.date);
}

void to_json(Json& json, const Run& run) {
  json = {{"schema", profile_schema},
          {"workload", run.workload},
          {"inputs", run.inputs},
          {"options", Json::object()},
          {"backend", run.backend},
          {"variant", run.variant},
          {"precision", run.precision},
          {"seed", run.seed},
          {"verified", nullable(run.verified)},
          {"result", Json::object()},
          {"seconds", nullable(run.seconds)}};
  for (const auto& [name, value] : run.options) json["options"][name] = value;
  for (const auto& [name, value] : run.result) json["result"][name] = encode(value);
  if (run.declined) json["declined"] = *run.declined;
  if (run.failed) json["failed"] = *run.failed;
  if (!run.mismatch.empty()) json["mismatch"] = run.mismatch;
  json["problem"] = run.problem;
  json["chosen"] = nullable(run.chosen);
  json["explanation"] = run.explanation;
  if (run.bytes > 0) {
    json["flops"] = run.flops;
    json["bytes"] = run.bytes;
    json["basis"] = {{"flops", "modelled"}, {"bytes", "modelled"}};
  }
  if (run.platform.bandwidth) json["basis"]["bandwidth"] = "measured";
  json["platform"] = run.platform;
  if (const std::optional<Rates> rates = rates_of(run)) {
    json["rates"] = {
        {"gflops", rates->gflops}, {"gbps", rates->gbps}, {"bandwidth_share", nullable(rates->bandwidth_share)}};
    json["basis"]["seconds"] = "measured";
  }
  if (run.counts) {
    json["counts"] = *run.counts;
    json["basis"]["counts"] = "counted";
    if (run.counts->model) json["basis"]["model"] = "modelled";
  }
  write(json, "set_up", run.set_up);
  write(json, "activity", run.activity);
  write(json, "counters", run.counters);
  write(json, "nsight", run.nsight);
  write(json, "ranks", run.ranks);
  write(json, "source", run.source);
  if (run.platform.ceilings) json["basis"]["ceilings"] = "measured";
  if (run.activity) json["basis"]["activity"] = run.emulated() ? "counted" : "measured";
  if (run.counters) {
    const bool hardware = run.counters->source == "hardware";
    json["basis"]["counters"] = hardware ? "measured" : "counted";
    json["basis"]["misses"] = hardware ? "measured" : "modelled";
  }
  if (run.nsight) json["basis"]["nsight"] = "measured";
  if (run.mic) {
    json["basis"]["mic"] = "counted";
    json["mic"] = Json::array();
    for (const Mic& kernel : *run.mic) {
      Json& stored = json["mic"].emplace_back(kernel);
      if (!kernel.groups.empty()) stored["similarity_matrix"] = similarity_matrix(kernel.groups);
    }
  }
}

void from_json(const Json& json, Run& run) {
  json.at("workload").get_to(run.workload);
  json.at("backend").get_to(run.backend);
  json.at("variant").get_to(run.variant);
  for (const auto& option : json.at("options").items()) run.options.emplace_back(option.key(), option.value());
  for (const auto& field : json.at("result").items()) run.result.emplace_back(field.key(), decode(field.value()));
  read(json, "inputs", run.inputs);
  read(json, "precision", run.precision);
  read(json, "seed", run.seed);
  read(json, "verified", run.verified);
  read(json, "seconds", run.seconds);
  read(json, "declined", run.declined);
  read(json, "failed", run.failed);
  read(json, "mismatch", run.mismatch);
  read(json, "problem", run.problem);
  read(json, "chosen", run.chosen);
  read(json, "explanation", run.explanation);
  read(json, "flops", run.flops);
  read(json, "bytes", run.bytes);
  read(json, "platform", run.platform);
  read(json, "counts", run.counts);
  read(json, "set_up", run.set_up);
  read(json, "activity", run.activity);
  read(json, "counters", run.counters);
  read(json, "nsight", run.nsight);
  read(json, "mic", run.mic);
  read(json, "ranks", run.ranks);
  read(json, "source", run.source);
}

void to_json(Json& json, const Profile& profile) {
  json = {{"schema", profile_schema}, {"runs", profile.runs}};
  if (!profile.cases.empty()) json["cases"] = profile.cases;
  write(json, "study", profile.study);
  for (std::size_t index = 0; index < profile.runs.size(); ++index) {
    json["runs"][index]["speedup"] = nullable(speedup_of(profile.runs[index], profile));
  }
}

void from_json(const Json& json, Profile& profile) {
  require_fit<int>(json.at("schema"), "schema");
  const int schema = json.at("schema");
  if (schema > profile_schema)
    throw InputError("the profile has schema " + std::to_string(schema) + ", from a newer Heddle");
  json.at("runs").get_to(profile.runs);
  read(json, "cases", profile.cases);
  read(json, "study", profile.study);
}

void to_json(Json& json, const BenchCase& bench_case) {
  json = {{"workload", bench_case.workload},
          {"input", bench_case.input},
          {"seconds", bench_case.seconds.median},
          {"peers", Json::object()},
          {"backend", bench_case.backend},
          {"precision", bench_case.precision},
          {"problem", bench_case.problem},
          {"variant", bench_case.variant},
          {"standard", bench_case.standard},
          {"verified", bench_case.verified},
          {"spread", bench_case.seconds},
          {"plan_seconds", bench_case.plan_seconds},
          {"plan_peak_bytes", nullable(bench_case.plan_peak_bytes)},
          {"bytes", bench_case.bytes},
          {"input_bytes", bench_case.input_bytes},
          {"platform", bench_case.platform},
          {"peer_details", bench_case.peers},
          {"basis", {{"seconds", "measured"}, {"bytes", "modelled"}}}};
  write(json, "quality_name", bench_case.quality_name);
  write(json, "quality", bench_case.quality);
  for (const PeerTime& peer : bench_case.peers) {
    if (peer.verified) json["peers"][peer.name] = peer.seconds.median;
  }
}

void from_json(const Json& json, BenchCase& bench_case) {
  read(json, "workload", bench_case.workload);
  read(json, "input", bench_case.input);
  read(json, "backend", bench_case.backend);
  read(json, "precision", bench_case.precision);
  read(json, "problem", bench_case.problem);
  read(json, "variant", bench_case.variant);
  read(json, "standard", bench_case.standard);
  read(json, "verified", bench_case.verified);
  read(json, "spread", bench_case.seconds);
  read(json, "plan_seconds", bench_case.plan_seconds);
  read(json, "plan_peak_bytes", bench_case.plan_peak_bytes);
  read(json, "bytes", bench_case.bytes);
  read(json, "input_bytes", bench_case.input_bytes);
  read(json, "platform", bench_case.platform);
  read(json, "peer_details", bench_case.peers);
  read(json, "quality_name", bench_case.quality_name);
  read(json, "quality", bench_case.quality);
}

std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace heddle::perf
