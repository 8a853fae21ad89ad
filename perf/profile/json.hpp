// Stores a struct's fields as JSON. An optional that is empty is left out, and a field that a stored profile lacks
// keeps its default, so fields can be added without a new schema.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include <nlohmann/json.hpp>

#include "heddle/core/error.hpp"

namespace heddle::perf {

using Json = nlohmann::ordered_json;

template <class T>
Json nullable(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

template <class T>
void write(Json& json, const char* key, const T& value) {
  json[key] = value;
}

template <class T>
void write(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

template <class T>
inline constexpr bool is_list = false;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;

/// Throws InputError for a number that an integer T cannot hold, which nlohmann-json would cast without a word.
template <class T>
void require_fit(const Json& stored, const char* key) {
  if constexpr (is_list<T>) {
    for (const Json& item : stored) require_fit<typename T::value_type>(item, key);
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    using Limits = std::numeric_limits<T>;
    const auto number = stored.get<double>();
    const bool fits = stored.is_number_unsigned()
                          ? stored.get<std::uint64_t>() <= std::uint64_t{Limits::max()}
                          : number == std::floor(number) && number >= static_cast<double>(Limits::min()) &&
                                number < std::ldexp(1.0, Limits::digits);
    if (!fits)
      throw InputError(std::string("this is not a whole Heddle profile: \"") + key + "\" cannot be " + stored.dump());
  }
}

template <class T>
void read(const Json& json, const char* key, T& value) {
  if (!json.contains(key)) return;
  require_fit<T>(json.at(key), key);
  json.at(key).get_to(value);
}

template <class T>
void read(const Json& json, const char* key, std::optional<T>& value) {
  if (!json.contains(key) || json.at(key).is_null()) return;
  require_fit<T>(json.at(key), key);
  value = json.at(key).get<T>();
}

}  // namespace heddle::perf

#define HEDDLE_WRITE_FIELD(field) write(json, #field, object.field);
#define HEDDLE_READ_FIELD(field) read(json, #field, object.field);

// nlohmann-json's own macro of this kind takes only its unordered type, and no optionals.
#define HEDDLE_JSON_FIELDS(Type, ...)                                          \
  void to_json(Json& json, const Type& object) {                               \
    json = Json::object();                                                     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HEDDLE_WRITE_FIELD, __VA_ARGS__)) \
  }                                                                            \
  void from_json(const Json& json, Type /* NOLINT */& object) {                \
    json.get_ref<const Json::object_t&>(); /* throws for anything else */      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HEDDLE_READ_FIELD, __VA_ARGS__))  \
  }

#define HEDDLE_DECLARE_JSON(Type)               \
  void to_json(Json& json, const Type& object); \
  void from_json(const Json& json, Type /* NOLINT */& object);
