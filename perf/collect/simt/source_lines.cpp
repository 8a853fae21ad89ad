#include "heddle/perf/collect/simt/source_lines.hpp"

#include <filesystem>
#include <fstream>

namespace heddle::simt {
namespace {

constexpr std::size_t longest_text = 200;

bool is_library_file(std::string_view path) {
  for (const char* part : {"/Kokkos_", "/desul/", "/mdspan/", "/__p0009_bits/", "/usr/include/", "/include/c++/",
                           "-linux/include/", "/include/crt/", "/include/sm_", "/include/device_atomic_",
                           "/include/device_functions", "/include/cuda/", "/include/cuda_fp16", "/include/cuda_bf16",
                           "/include/cooperative_groups", "/cub/", "/thrust/", "/cccl/", "/heddle/backends/"}) {
    if (path.find(part) != std::string_view::npos) return true;
  }
  return false;
}

// The first that is no library's, of a line and those that it was inlined at.
const SourceLine* own_line_from(const Function& function, int source) {
  for (int caller = source; caller >= 0; caller = function.sources[caller].inlined_at) {
    const SourceLine& line = function.sources[caller];
    if (line.line != 0 && !is_library_file(line.file)) return &line;
  }
  return nullptr;
}

// Null without -lineinfo.
const SourceLine* line_to_blame(const Function& function, int source) {
  // The compiler gives line 0 to what it cannot place; the nearest line before is the best guess.
  while (source > 0 && function.sources[source].line == 0) --source;
  if (source < 0) return nullptr;
  if (const SourceLine* own = own_line_from(function, source)) return own;
  return function.sources[source].line == 0 ? nullptr : &function.sources[source];
}

std::string text_of_line(const std::string& path, int number) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return "";
  std::ifstream file(path);
  std::string text;
  for (int line = 0; line < number; ++line) {
    if (!std::getline(file, text)) return "";
  }
  text.erase(text.find_last_not_of(" \t\r") + 1);
  return text.erase(0, text.find_first_not_of(" \t")).substr(0, longest_text);
}

}  // namespace

// The name is copied now, since the library that holds it may be unloaded before the report.
const SourceLines::Place* SourceLines::place_of(const SourceLine* line) {
  return line == nullptr ? nullptr : &texts_.try_emplace(Place(line->file, static_cast<int>(line->line))).first->first;
}

const std::vector<SourceLines::Site>& SourceLines::sites_in(const Function& function) {
  return functions_.of(function, [this](const Function& fresh) {
    std::vector<Site> sites;
    std::map<int, Site> known;
    for (const Description& description : fresh.descriptions) {
      const auto [entry, first] = known.try_emplace(description.source);
      if (const SourceLine* line = first ? line_to_blame(fresh, description.source) : nullptr)
        entry->second = {place_of(line), place_of(own_line_from(fresh, line->inlined_at))};
      sites.push_back(entry->second);
    }
    return sites;
  });
}

const std::string& SourceLines::text_at(const Place& place) {
  std::optional<std::string>& text = texts_[place];
  if (!text) text = text_of_line(place.first, place.second);
  return *text;
}

}  // namespace heddle::simt
