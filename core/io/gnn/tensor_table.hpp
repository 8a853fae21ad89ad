// The JSON header of a safetensors file. This is compiled apart from Kokkos, so that nvcc never sees the JSON library.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace heddle::detail {

struct TensorEntry {
  std::string type;
  std::vector<std::uint64_t> shape;
  std::uint64_t begin;  ///< bytes from the end of the header
  std::uint64_t end;
};

/// By name. A tensor that the metadata gives as another's twin, as save_model does with tied weights, has an entry
/// equal to that one's. Throws InputError, naming `file`, unless the tensors follow one another without gap or overlap.
std::map<std::string, TensorEntry> parse_tensor_table(const std::string& file, const std::string& header);

/// As it may be shown in a message, whole unless it is absurdly long.
std::string quoted_tensor(const std::string& name);

}  // namespace heddle::detail
