#include "heddle/core/io/gnn/tensor_table.hpp"

#include <algorithm>
#include <tuple>

#include <nlohmann/json.hpp>

#include "heddle/core/error.hpp"

namespace heddle::detail {
namespace {

using Json = nlohmann::json;

bool holds_sizes(const Json& entry, const char* key) {
  const auto list = entry.find(key);
  return list != entry.end() && list->is_array() &&
         std::all_of(list->begin(), list->end(), [](const Json& size) { return size.is_number_unsigned(); });
}

// The search for a name's layer takes the square of its length.
const std::string& checked_name(const std::string& file, const std::string& name) {
  constexpr std::size_t longest = 1000;
  if (name.size() <= longest) return name;
  throw InputError(file, "the name of tensor " + quoted_tensor(name) + " is past the limit of 1,000 bytes");
}

TensorEntry entry_of(const std::string& file, const std::string& name, const Json& entry) {
  if (!holds_sizes(entry, "shape") || !holds_sizes(entry, "data_offsets") || entry["data_offsets"].size() != 2 ||
      !entry.contains("dtype") || !entry["dtype"].is_string()) {
    throw InputError(file, "tensor " + quoted_tensor(name) + " lacks a proper dtype, shape or data_offsets");
  }
  return {entry["dtype"].get<std::string>(), entry["shape"].get<std::vector<std::uint64_t>>(),
          entry["data_offsets"][0].get<std::uint64_t>(), entry["data_offsets"][1].get<std::uint64_t>()};
}

// This also shows up a name that is given twice, since JSON keeps only the second.
void check_offsets(const std::string& file, const std::map<std::string, TensorEntry>& table) {
  std::vector<std::tuple<std::uint64_t, std::uint64_t, std::string>> ranges;
  ranges.reserve(table.size());
  for (const auto& [name, entry] : table) ranges.emplace_back(entry.begin, entry.end, name);
  std::sort(ranges.begin(), ranges.end());
  std::uint64_t reached = 0;
  for (const auto& [begin, end, name] : ranges) {
    if (begin != reached || end < begin) {
      throw InputError(file, "tensor " + quoted_tensor(name) + " claims the bytes from " + std::to_string(begin) +
                                 " to " + std::to_string(end) + ", but those before it end at " +
                                 std::to_string(reached));
    }
    reached = end;
  }
}

}  // namespace

std::string quoted_tensor(const std::string& name) {
  constexpr std::size_t longest = 200;
  std::string shown = name.substr(0, longest);
  for (char& c : shown) c = c >= ' ' && c <= '~' ? c : '?';
  return "'" + shown + (name.size() > longest ? "...'" : "'");
}

std::map<std::string, TensorEntry> parse_tensor_table(const std::string& file, const std::string& header) {
  const Json document = Json::parse(header, nullptr, false);
  if (!document.is_object()) throw InputError(file, "its header is damaged: it is not a JSON object");
  std::map<std::string, TensorEntry> table;
  for (const auto& item : document.items()) {
    if (item.key() != "__metadata__") table[checked_name(file, item.key())] = entry_of(file, item.key(), item.value());
  }
  check_offsets(file, table);
  const auto metadata = document.find("__metadata__");
  if (metadata == document.end() || !metadata->is_object()) return table;
  for (const auto& item : metadata->items()) {
    const auto twin = item.value().is_string() ? table.find(item.value().get<std::string>()) : table.end();
    if (twin != table.end()) table.emplace(checked_name(file, item.key()), twin->second);
  }
  return table;
}

}  // namespace heddle::detail
