// Child processes that never outlive the command, and the places where they leave their answers.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace heddle::perf {

using Environment = std::map<std::string, std::string>;

/// Thrown once a child has ended, if the command was told to stop meanwhile.
struct Interrupted {
  int signal;
};

/// From here on, a signal to stop is passed to the running child, and the command unwinds and tidies up.
void catch_stop_signals();

bool told_to_stop();

/// Throws Interrupted if such a signal has come.
void stop_if_told();

/// For a command that has dealt with the signal, and goes on to save what it has.
void forget_stop_signal();

/// An unnamed file in memory that children inherit.
class MemoryFile {
 public:
  MemoryFile();
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  std::string contents() const;

 private:
  int descriptor_;
};

/// A folder that is removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Runs a program, with no shell, with `environment` added to the command's own, and with its standard output sent to
/// `output`. Returns nothing if it succeeded, and otherwise how it ended, as in "exited with status 3".
std::string run_process(const std::vector<std::string>& command, const Environment& environment, int output = 1);

/// Makes this process the distributed worker, so that a launcher's child is the rank itself. The call returns in a
/// forked copy, once the worker has finished or died.
void hand_over(const std::vector<std::string>& command, Environment environment);

}  // namespace heddle::perf
