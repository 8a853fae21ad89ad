// The studies, each of which redoes a paper's experiment and judges its claims by the figures.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "heddle/perf/studies/lab.hpp"

namespace heddle::perf {

Study study_spmv(Lab& lab);
Study study_graph(Lab& lab);
Study study_gnn(Lab& lab);
Study study_mic(Lab& lab);
Study study_tiling(Lab& lab);

struct StudyEntry {
  Study (*conduct)(Lab&);
  std::vector<std::string> backends;  ///< unless the user names others
};

inline const std::map<std::string, StudyEntry> studies{
    {"spmv", {study_spmv, {"openmp", "simt:k40", "simt:v100", "simt:h100"}}},
    {"gnn", {study_gnn, {"openmp", "simt:v100"}}},
    {"tiling", {study_tiling, {"serial", "openmp", "simt:v100"}}},
    {"mic", {study_mic, {"openmp", "simt:v100"}}},
    {"graph", {study_graph, {"openmp", "simt:v100"}}}};

}  // namespace heddle::perf
