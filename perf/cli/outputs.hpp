// The files that a command writes its profile to. Each appears whole or not at all.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "heddle/perf/cli/arguments.hpp"
#include "heddle/perf/cli/staged_file.hpp"
#include "heddle/perf/profile/json.hpp"

namespace heddle::perf {

class Outputs {
 public:
  /// Throws InputError, before any work is done, if a file cannot be written, is one of `inputs`, or is named twice.
  Outputs(const Arguments& arguments, const std::vector<std::string>& inputs);

  /// That of --output, which a worker writes.
  StagedFile& result() { return result_; }

  /// Where tables go: standard output, unless a file goes there.
  std::FILE* terminal() const { return terminal_; }

  /// Whether `write` has any file to write.
  bool wants_profile() const;

  void write(const Profile& profile);

 private:
  const Arguments& arguments_;
  StagedFile result_;
  StagedFile saved_;
  StagedFile page_;
  StagedFile csv_;
  StagedFile timeline_;
  StagedFile dot_;
  std::FILE* terminal_ = stdout;
};

/// The profile, and its analysis if anything was collected to analyze.
Json document_of(const Profile& profile);

/// Prints on standard error.
void complain(const std::string& message);

/// Complains of each run that failed or was wrong, and gives the exit status.
int status_of(const Profile& profile);

}  // namespace heddle::perf
