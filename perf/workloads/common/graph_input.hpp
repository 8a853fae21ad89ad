// A request's graph: its loading, the options for that, and the vertices that other options name.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/core/io/read_graph.hpp"
#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

/// --undirected, --format, --header, --columns, --names and --contrast.
std::vector<OptionInfo> graph_input_options(const ReadOptions& needs);

/// `options`, as those of the request change them.
ReadOptions reading_of(const Request& request, ReadOptions options);

/// The file or generator `input`, as a workload `needs` it and as the request's options, seed and precision say.
HostGraph load_graph(const Request& request, const std::string& input, const ReadOptions& needs);

/// Such as "7115 vertices, 103689 directed edges, weighted".
std::string describe_graph(const HostGraph& graph);
std::string describe_graph(std::int64_t vertices, std::int64_t edges, bool undirected, const std::string& remarks);

/// The vertex with this id, or in an image the pixel X,Y. Throws InputError, naming `flag`, if there is none.
std::int32_t find_vertex(const HostGraph& graph, const std::string& flag, const std::string& id);

/// --source, or the source that the file names, or the first of the vertices with the most edges out.
std::int32_t source_of(const Request& request, const HostGraph& graph);

}  // namespace heddle::perf
