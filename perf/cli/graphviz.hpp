// Lays graphs out with Graphviz's dot. It is a process of its own, so that Heddle builds and runs without it.
#pragma once

#include <string>

namespace heddle::perf {

/// A GraphLayout. If dot is not installed, it says so on standard error, once.
class Graphviz {
 public:
  std::string operator()(const std::string& graph);

 private:
  bool missing_ = false;
};

}  // namespace heddle::perf
