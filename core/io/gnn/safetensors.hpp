// A safetensors file: the length of a JSON header in eight bytes, the header, and the tensors end to end.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "heddle/core/io/gnn/tensor_table.hpp"
#include "heddle/core/io/input_file.hpp"

namespace heddle::detail {

using TensorTable = std::map<std::string, TensorEntry>;

/// Throws InputError.
TensorTable read_tensor_table(InputFile& file);

/// The rest of the file, by name. Throws InputError for a tensor that is not F64, F32, F16 or BF16, is not finite, or
/// does not fill its bytes.
std::map<std::string, std::vector<double>> read_tensor_values(InputFile& file, const TensorTable& table);

/// Such as "[16, 1433]".
std::string shape_text(const TensorEntry& entry);

}  // namespace heddle::detail
