// Saved profiles, through to every report. Changed bytes are seldom JSON, so inputs are changed a value at a time.
#include <algorithm>
#include <random>

#include "heddle/core/error.hpp"
#include "heddle/perf/analyze/analysis_json.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/exports.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/tests/fuzz/fuzz.hpp"

namespace heddle::fuzz {
namespace {

using perf::Json;

void profile(const Input& input) {
  perf::Profile profile;
  try {
    Json::parse(input.all()).get_to(profile);
  } catch (const Json::exception& refusal) {
    throw InputError(refusal.what());
  }
  const perf::Analysis analysis = perf::analyze(profile);
  perf::to_text(perf::analysis_json(analysis));
  perf::profile_report(profile);
  perf::csv_report(profile, analysis);
  perf::perfetto_timeline(profile, analysis);
  perf::dot_report(profile, analysis);
  perf::html_report(profile, analysis, [](const std::string&) -> std::string { throw Error("no layout"); });
}

void list_values(Json& json, std::vector<Json*>& values) {
  if (!json.is_structured()) return;
  for (Json& inner : json) {
    values.push_back(&inner);
    list_values(inner, values);
  }
}

void change(Json& value, std::mt19937& random) {
  static const Json numbers = Json::parse(
      "[0, 0, 0, 1, 2, -1, 0.5, 1e-320, 1e18, 1e308, -1e308, 2147483647, -2147483648, 4294967295,"
      " 9223372036854775807, 18446744073709551615]");
  static const Json texts = {"", "simt:", "cuda", "serial", "hardware", "::", "{}", "\n\"\\<", "\u00e9\u4e2d"};
  if (value.is_number() || value.is_null()) {
    value = numbers[random() % numbers.size()];
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_string()) {
    value = random() % 4 == 0 ? Json(std::string(random() % 200, 'x')) : texts[random() % texts.size()];
  } else if (value.empty() || random() % 4 == 0) {
    value.clear();
  } else if (const auto some = std::next(value.begin(), random() % value.size()); value.is_array() && random() % 2) {
    value.push_back(Json(*some));
  } else {
    value.erase(some);
  }
}

}  // namespace

Targets targets() { return {{"profile", profile}}; }

extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t room, unsigned seed) {
  Json json = Json::parse(bytes, bytes + size, nullptr, false);
  std::mt19937 random(seed);
  std::vector<Json*> values;
  list_values(json, values);
  // From the last, since a change moves only what is listed after it.
  const std::size_t odds = 1 + values.size() / (1 + random() % 8);
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    if (random() % odds == 0) change(**value, random);
  }
  const std::string text = json.dump();
  return text.size() <= room ? text.copy(bytes, room) : size;
}

}  // namespace heddle::fuzz
