// Tells a kernel's code from the code that launches it, by the graph of calls. A small kernel runs fewer basic blocks
// than its launch does, and a GPU's figures have no such part.
#include <algorithm>
#include <filesystem>
#include <set>

#include "heddle/perf/collect/cpu_mic/executed.hpp"

namespace heddle::perf {
namespace {

using Routine = std::pair<std::uint32_t, std::uint32_t>;  // an object and a function
using Routines = std::set<Routine>;

bool mentions(const std::string& text, std::initializer_list<const char*> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return text.find(word) != std::string::npos; });
}

class CallGraph {
 public:
  explicit CallGraph(const Executed& executed) : executed_(executed) {
    for (const auto& [site, instruction] : executed.instructions) {
      Routines& called = callees_[{site.object, instruction.function}];
      for (const auto& call : instruction.calls) {
        const auto target = executed.instructions.find(call.first);
        if (target != executed.instructions.end()) called.emplace(call.first.object, target->second.function);
      }
    }
  }

  Routines kernel() const {
    Routines machinery, bodies;
    for (const auto& [routine, called] : callees_) {
      if (is_machinery(routine)) machinery.insert(routine);
      for (const Routine& callee : called) {
        if (is_openmp(routine) && !is_machinery(callee) && !lies_in(callee, {"libc.", "libc-", "libpthread", "???"}))
          bodies.insert(callee);
      }
    }
    if (!bodies.empty()) return reached_from(bodies);
    const Routines served = reached_from(machinery);
    for (const auto& each : callees_) {
      if (served.count(each.first) == 0) bodies.insert(each.first);
    }
    return reached_from(bodies);
  }

 private:
  bool lies_in(const Routine& routine, std::initializer_list<const char*> libraries) const {
    return mentions(std::filesystem::path(executed_.objects[routine.first]).filename(), libraries);
  }

  bool is_openmp(const Routine& routine) const { return lies_in(routine, {"libgomp", "libomp", "libiomp"}); }

  bool is_machinery(const Routine& routine) const {
    return is_openmp(routine) || lies_in(routine, {"ld-linux", "libheddle_tools"}) ||
           mentions(executed_.functions[routine.second],
                    {"Kokkos::Tools::begin", "Kokkos::Tools::end", "Kokkos::Tools::Experimental::",
                     "Kokkos::Profiling::", "heddle::perf::Recorder::", "::on_kernel", "::mark_kernel"});
  }

  // The calls are not followed into machinery.
  Routines reached_from(Routines reached) const {
    for (std::vector<Routine> open(reached.begin(), reached.end()); !open.empty();) {
      const Routines& called = callees_.at(open.back());
      open.pop_back();
      for (const Routine& callee : called) {
        if (!is_machinery(callee) && reached.insert(callee).second) open.push_back(callee);
      }
    }
    return reached;
  }

  const Executed& executed_;
  std::map<Routine, Routines> callees_;
};

}  // namespace

void drop_launch_machinery(Executed& executed) {
  const Routines kernel = CallGraph(executed).kernel();
  for (auto each = executed.instructions.begin(); each != executed.instructions.end();) {
    const bool kept = kernel.count({each->first.object, each->second.function}) != 0;
    each = kept ? std::next(each) : executed.instructions.erase(each);
  }
}

}  // namespace heddle::perf
