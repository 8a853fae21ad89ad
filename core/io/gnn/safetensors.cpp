#include "heddle/core/io/gnn/safetensors.hpp"

#include <algorithm>
#include <cmath>

#include "heddle/backends/host_machine.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/io/gnn/stored_numbers.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

NumberType tensor_type(const InputFile& file, const std::string& name, const TensorEntry& entry) {
  const std::map<std::string, NumberType> types{
      {"F64", {'f', 8}}, {"F32", {'f', 4}}, {"F16", {'f', 2}}, {"BF16", {'B', 2}}};
  const auto type = types.find(entry.type);
  if (type == types.end()) {
    throw InputError(file.name(), "tensor " + quoted_tensor(name) + " is of type " + in_quotes(entry.type) +
                                      ", not F64, F32, F16 or BF16");
  }
  double bytes = type->second.bytes;
  for (const std::uint64_t size : entry.shape) bytes *= static_cast<double>(size);
  if (bytes != static_cast<double>(entry.end - entry.begin)) {
    throw InputError(file.name(), "tensor " + quoted_tensor(name) + " of shape " + shape_text(entry) + " needs " +
                                      fixed(bytes, 0) + " bytes, but has " + std::to_string(entry.end - entry.begin));
  }
  return type->second;
}

std::vector<double> read_tensor(InputFile& file, const std::string& name, const TensorEntry& entry) {
  const NumberType type = tensor_type(file, name, entry);
  const std::uint64_t count = (entry.end - entry.begin) / type.bytes;
  std::vector<double> values;
  const auto append = [&](const double* numbers, std::size_t size) {
    values.insert(values.end(), numbers, numbers + size);
  };
  if (read_numbers(file, type, count, append) < count)
    throw InputError(file.name(), "the file is cut short within tensor " + quoted_tensor(name));
  if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); }))
    throw InputError(file.name(), "tensor " + quoted_tensor(name) + " holds a NaN or an infinity");
  return values;
}

}  // namespace

std::string shape_text(const TensorEntry& entry) {
  constexpr std::size_t most_shown = 8;
  std::string text;
  for (std::size_t axis = 0; axis < std::min(entry.shape.size(), most_shown); ++axis)
    text += (axis == 0 ? "" : ", ") + std::to_string(entry.shape[axis]);
  return "[" + text + (entry.shape.size() > most_shown ? ", ...]" : "]");
}

TensorTable read_tensor_table(InputFile& file) {
  constexpr std::uint64_t longest_header = 1 << 24;
  const std::string_view start = file.peek(9);
  if (start.size() < 9 || start[8] != '{')
    throw InputError(file.name(),
                     "this is not a safetensors file; save the state dict with safetensors.torch.save_file");
  const std::uint64_t size = stored_bits(start.data(), 8);
  if (size > longest_header)
    throw InputError(file.name(), "its header claims " + std::to_string(size) + " bytes, past the limit of 16 MiB");
  std::string header(8 + size, '\0');
  if (file.read(header.data(), header.size()) < header.size())
    throw InputError(file.name(), "the file is cut short within its header");
  return parse_tensor_table(file.name(), header.substr(8));
}

std::map<std::string, std::vector<double>> read_tensor_values(InputFile& file, const TensorTable& table) {
  constexpr double bytes_per_weight = 24;  // the model's, a plan's and a verifier's
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<std::string>> names_in_order;
  double weights = 0;
  for (const auto& [name, entry] : table) {
    weights += static_cast<double>(entry.end - entry.begin) / tensor_type(file, name, entry).bytes;
    names_in_order[{entry.begin, entry.end}].push_back(name);
  }
  if (weights * bytes_per_weight > static_cast<double>(host_memory_bytes()))
    throw InputError(file.name(), "its " + fixed(weights, 0) + " weights do not fit in memory");

  std::map<std::string, std::vector<double>> values;
  for (const auto& [range, names] : names_in_order) {
    const std::vector<double> tensor = read_tensor(file, names[0], table.at(names[0]));
    for (const std::string& name : names) values[name] = tensor;
  }
  if (!has_ended(file)) throw InputError(file.name(), "there are bytes after the last tensor");
  return values;
}

}  // namespace heddle::detail
