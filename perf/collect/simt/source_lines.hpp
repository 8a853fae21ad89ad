// The source line that each instruction counts for. What is inlined from Kokkos, the toolkit or Heddle's backends
// counts for the line that called it: a view's operator() would otherwise be the hottest line of every kernel.
#pragma once

#include "heddle/perf/collect/simt/collector.hpp"

namespace heddle::simt {

class SourceLines {
 public:
  using Place = std::pair<std::string, int>;

  // Null without -lineinfo, or where nothing was inlined. Equal places have one address, and last as long as this does.
  struct Site {
    const Place* line = nullptr;
    const Place* caller = nullptr;
  };

  // One for each instruction.
  const std::vector<Site>& sites_in(const Function& function);
  // Without its indentation, and empty if the file cannot be read.
  const std::string& text_at(const Place& place);

 private:
  const Place* place_of(const SourceLine* line);

  ByFunction<std::vector<Site>> functions_;
  std::map<Place, std::optional<std::string>> texts_;
};

}  // namespace heddle::simt
