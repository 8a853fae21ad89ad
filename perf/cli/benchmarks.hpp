// The benchmarks, and what each needs.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace heddle::perf {

struct Benchmark {
  std::map<std::string, std::vector<std::string>> workers;  ///< and the workloads of each
  std::string python;  ///< the folder of perf/peers/ whose packages.txt lists its peers in Python, if it has any
};

inline const std::map<std::string, Benchmark> benchmarks{
    {"spmv", {{{"sparse-bench", {"spmv"}}}, ""}},
    {"traversal", {{{"traversal-bench", {"bfs", "sssp", "apsp", "pagerank", "components", "mst"}}}, "graph"}},
    {"combinatorial",
     {{{"combinatorial-bench", {"mis", "color", "match", "cluster"}}, {"flow-bench", {"maxflow"}}}, "graph"}},
    {"gnn", {{{"gnn-bench", {"gnn", "gcn", "sage", "gin"}}}, "gnn"}},
    {"wavefront", {{{"wavefront-bench", {"lcs", "edit"}}}, "wavefront"}},
    {"solver", {{{"solver-bench", {"cg"}}, {"distributed", {"ranks"}}}, ""}}};

}  // namespace heddle::perf
