// Models trained with PyTorch Geometric, from files, in Heddle::gnn_readers.
#pragma once

#include <string>

#include "heddle/core/gnn_model.hpp"

namespace heddle {

/// Reads a state dict of GCNConv, SAGEConv and GINConv layers saved with safetensors; plain, compressed or in an
/// archive. The layers' kinds and order follow from the tensors' names and shapes. A state dict does not say how SAGE
/// aggregates, so `aggregation` does. Throws InputError, which names any tensor that is not understood and both sizes
/// of a mismatch.
GnnModel read_gnn_model(const std::string& path, Aggregation aggregation = Aggregation::mean);

}  // namespace heddle
