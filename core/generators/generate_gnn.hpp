// Seeded features and weights for graph neural networks. Both depend on their arguments alone, and are exact in f32.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/core/generators/generate.hpp"
#include "heddle/core/gnn_model.hpp"
#include "heddle/core/host_features.hpp"

namespace heddle {

GeneratorUsage feature_generator();

/// "features:602" is dense, from -1 to 1, and "features:1433:18" has 18 entries in each row, from 0 to 1. A third
/// number is the rows, which must equal `rows` if that is given. Throws InputError for a malformed spec, or one too
/// large for memory.
template <class Scalar>
HostFeatures<Scalar> generate_features(const std::string& spec, std::optional<std::int32_t> rows,
                                       std::uint64_t seed = 1);

/// A layer between each width and the next, shaped as in PyTorch Geometric's models, with Glorot's uniform weights.
/// Throws InputError for fewer than two widths, one below 1, or a model too large for memory.
GnnModel generate_gnn_model(GnnKind kind, const std::vector<std::int32_t>& widths, std::uint64_t seed = 1);

}  // namespace heddle
