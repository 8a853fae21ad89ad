// Shows on standard error how far a long run has come.
#pragma once

#include <functional>
#include <string>

namespace heddle::perf {

/// A callback for the share of one run that is done. It is silent for `quiet_seconds`. Then on a terminal it keeps one
/// line up to date, which goes when the callback does, and elsewhere it adds a line every ten seconds.
std::function<void(double)> progress_meter(const std::string& name, double quiet_seconds = 2);

}  // namespace heddle::perf
