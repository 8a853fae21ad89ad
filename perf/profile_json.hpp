// Profiles as JSON, for the user and between a worker and the command.
#pragma once

#include <nlohmann/json.hpp>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

using Json = nlohmann::ordered_json;

void to_json(Json& json, const Counts& counts);
void from_json(const Json& json, Counts& counts);
void to_json(Json& json, const Run& run);
void from_json(const Json& json, Run& run);
void to_json(Json& json, const Profile& profile);
/// Throws InputError for a schema newer than this release's.
void from_json(const Json& json, Profile& profile);
void to_json(Json& json, const BenchCase& bench_case);
void from_json(const Json& json, BenchCase& bench_case);

/// Indented text with a final line end. Bytes that are not UTF-8, as a file's name may hold, become U+FFFD.
std::string to_text(const Json& json);

}  // namespace heddle::perf

// nlohmann-json's own macro of this kind takes only its unordered type.
#define HEDDLE_JSON_FIELDS(Type, ...)                                               \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))        \
  }                                                                                 \
  void from_json(const Json& nlohmann_json_j, Type /* NOLINT */& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))      \
  }
