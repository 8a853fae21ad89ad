// A request's graph, features and model, loaded and checked against one another.
#pragma once

#include <string>
#include <vector>

#include "heddle/core/gnn_model.hpp"
#include "heddle/core/host_features.hpp"
#include "heddle/core/host_graph.hpp"
#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

template <class Scalar>
struct Network {
  HostGraph graph;  ///< with each repeat of an edge, and with its `in` lists
  HostFeatures<Scalar> features;
  GnnModel model;
};

/// --aggregate, --model, --widths, and those of any graph.
std::vector<OptionInfo> network_options();

/// The request's inputs are the graph, perhaps the features, and perhaps the weights. Features that are mostly zeros
/// come back sparse, whatever their file. Throws InputError.
template <class Scalar>
Network<Scalar> load_network(const Request& request);

/// The kinds of its layers, such as "gcn" or "sage+gin".
std::string kinds_of(const GnnModel& model);

template <class Scalar>
std::string describe_network(const Network<Scalar>& network);

}  // namespace heddle::perf
