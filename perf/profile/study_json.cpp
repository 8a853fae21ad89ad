#include "heddle/perf/profile_json.hpp"

namespace heddle::perf {

void to_json(Json& json, const Series& series) {
  json = {{"name", series.name}, {"values", Json::array()}};
  for (const std::optional<double>& value : series.values) json["values"].push_back(nullable(value));
}

void from_json(const Json& json, Series& series) {
  json.at("name").get_to(series.name);
  for (const Json& value : json.at("values"))
    series.values.push_back(value.is_null() ? std::nullopt : std::optional(value.get<double>()));
}

HEDDLE_JSON_FIELDS(Finding, claim, outcome, evidence)
HEDDLE_JSON_FIELDS(Mark, label, category, series)
HEDDLE_JSON_FIELDS(Chart, title, kind, basis, category_title, value_title, logarithmic, categories, series,
                   series_title, marks)
HEDDLE_JSON_FIELDS(Study, title, method, charts, findings)

}  // namespace heddle::perf
