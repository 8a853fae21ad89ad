// Vertex features from files, in Heddle::gnn_readers. This needs Kokkos to be initialized, and uses its host threads.
#pragma once

#include <string>

#include "heddle/core/host_features.hpp"
#include "heddle/core/vertex_ids.hpp"

namespace heddle {

/// Reads NumPy's .npy, Matrix Market, or a table such as CSV; plain, compressed or in an archive. Only a Matrix Market
/// coordinate file comes back sparse. Given a graph's `vertices`, there must be a row for each, and a table with a
/// column of ids is put in their order. Scalar is float or double. Throws InputError with the file, the place and the
/// cause.
template <class Scalar>
HostFeatures<Scalar> read_features(const std::string& path, const VertexIds* vertices = nullptr);

/// Writes .npy, or Matrix Market if the name says .mtx, compressed if it also ends in .gz, .bz2, .xz or .zst. Throws
/// InputError for another name, and Error if the writing fails.
void write_features(const std::string& path, const HostFeatures<float>& features);

}  // namespace heddle
