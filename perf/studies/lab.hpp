// Runs workloads for a study, and keeps every run for its profile.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

class Lab {
 public:
  /// Gives a run for each of the request's variants.
  using Runner = std::function<std::vector<Run>(const Request&)>;
  /// Characterizes a command, to which it adds the name of a file with the given text. Nothing if it is not installed.
  using ProgramRunner = std::function<std::optional<Run>(const std::vector<std::string>&, const std::string&)>;

  Lab(Request asked, std::vector<std::string> backends, bool quick, Runner runner, ProgramRunner program_runner = {});

  const std::vector<std::string>& backends() const { return backends_; }
  bool quick() const { return quick_; }
  std::optional<std::string> users_input() const;

  /// With the seed, repeats and precision that the user asked for. Under simt, the device is shrunk to `scale`, which
  /// the input should be of its full size.
  Request request_for(const std::string& workload, const std::string& input, const std::string& backend,
                      double scale = 1) const;

  /// `setting` tells a sweep's runs from the others in the profile.
  std::vector<Run> run(Request request, const std::vector<std::string>& variants, const std::string& setting = "");

  std::optional<Run> run_program(const std::vector<std::string>& command, const std::string& input);

  const std::vector<Run>& runs() const { return runs_; }

 private:
  Request asked_;
  std::vector<std::string> backends_;
  bool quick_;
  Runner runner_;
  ProgramRunner program_runner_;
  std::vector<Run> runs_;
};

/// For the method of a quick study.
inline constexpr const char* quick_run_note = "This is a quick run on tiny inputs: its findings mean little.";

/// Says how the device was shrunk, for a study's method.
std::string describe_scaling(double scale);

/// The measured or modelled time of a run that was right.
std::optional<double> seconds_of_run(const Run& run);

/// The number before `word` in a problem's description, or 0.
double size_in(const Run& run, const std::string& word);

}  // namespace heddle::perf
