// The source line that each instruction counts for. What is inlined from Kokkos or the toolkit counts for the line that
// called it: a view's operator() would otherwise be the hottest line of every kernel.
#pragma once

#include "heddle/perf/collect/simt/collector.hpp"

namespace heddle::simt {

class SourceLines {
 public:
  using Place = std::pair<std::string, int>;

  // One for each instruction, null without -lineinfo. Equal places have one address, and last as long as this does.
  const std::vector<const Place*>& places_in(const Function& function);
  // Without its indentation, and empty if the file cannot be read.
  const std::string& text_at(const Place& place);

 private:
  ByFunction<std::vector<const Place*>> functions_;
  std::map<Place, std::optional<std::string>> texts_;
};

}  // namespace heddle::simt
