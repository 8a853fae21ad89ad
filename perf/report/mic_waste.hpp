// A kernel's branches and accesses, ranked by waste as a programmer would mend them: the copies that unrolling has made
// of one source line count together.
#pragma once

#include <algorithm>
#include <map>
#include <tuple>

#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

/// The most wasteful of the copies, with the sums of them all.
template <class Item>
struct Copies : Item {
  std::size_t copies = 1;
};

/// Such as ld.global.f32, without any guard or operand.
inline std::string opcode_of(const MicAccess& access) {
  const std::string& text = access.instruction;
  const std::size_t start = text.rfind('@', 0) == 0 ? text.find(' ') + 1 : 0;
  return text.substr(start, text.find(' ', start) - start);
}

template <class Item, class Kind, class Add>
std::vector<Copies<Item>> ranked_by_line(const std::vector<Item>& items, Kind kind_of, Add add) {
  std::vector<Copies<Item>> ranked;
  std::map<std::tuple<std::string, int, std::string, std::string>, std::size_t> places;
  for (const Item& item : items) {
    const std::optional<MicLine>& source = item.source;
    const std::size_t place =
        source ? places.try_emplace({source->file, source->line, source->caller, kind_of(item)}, ranked.size())
                     .first->second
               : ranked.size();
    if (place == ranked.size()) {
      ranked.push_back({item});
      continue;
    }
    ++ranked[place].copies;
    ranked[place].wasted += item.wasted;
    add(ranked[place], item);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const Item& a, const Item& b) { return a.wasted > b.wasted; });
  while (!ranked.empty() && ranked.back().wasted == 0) ranked.pop_back();
  return ranked;
}

inline std::vector<Copies<MicBranch>> wasteful_branches(const Mic& mic) {
  const auto add = [](MicBranch& sum, const MicBranch& branch) {
    sum.visits += branch.visits;
    sum.splits += branch.splits;
  };
  return ranked_by_line(
      mic.branches, [](const MicBranch&) { return ""; }, add);
}

inline std::vector<Copies<MicAccess>> wasteful_accesses(const Mic& mic) {
  const auto add = [](MicAccess& sum, const MicAccess& access) {
    sum.requests += access.requests;
    sum.sectors += access.sectors;
  };
  return ranked_by_line(mic.accesses, opcode_of, add);
}

}  // namespace heddle::perf
