#include "heddle/perf/cli/process.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <system_error>
#include <thread>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heddle/perf/distributed/handover.hpp"

namespace heddle::perf {
namespace {

// A signal handler has no other way to reach these.
volatile std::sig_atomic_t stop_signal = 0;
volatile std::sig_atomic_t running_child = 0;

void pass_on(int signal) {
  stop_signal = signal;
  if (running_child > 0) kill(running_child, signal);
}

[[noreturn]] void become(const std::vector<std::string>& command, const Environment& environment, int output) {
  dup2(output, STDOUT_FILENO);
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  std::fprintf(stderr, "heddle: cannot run %s: %s\n", arguments[0], std::strerror(errno));
  _exit(127);
}

std::set<pid_t> children() {
  std::ifstream file("/proc/thread-self/children");
  return {std::istream_iterator<pid_t>(file), {}};
}

// A script that is stopped leaves its programs running. They become this process's children, as do theirs in turn.
void end_orphans(const std::set<pid_t>& spared) {
  constexpr int polite_naps = 200;
  std::set<pid_t> asked;
  for (int nap = 0; nap < 2 * polite_naps; ++nap) {
    bool found = false;
    for (const pid_t orphan : children()) {
      if (spared.count(orphan) != 0) continue;
      found = true;
      if (waitpid(orphan, nullptr, WNOHANG) != 0) continue;
      if (asked.insert(orphan).second) kill(orphan, SIGTERM);
      if (nap >= polite_naps) kill(orphan, SIGKILL);
    }
    if (!found) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

bool told_to_stop() { return stop_signal != 0; }

void stop_if_told() {
  if (stop_signal != 0) throw Interrupted{stop_signal};
}

void forget_stop_signal() { stop_signal = 0; }

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, pass_on) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
  // A write past `ulimit -f` then fails as on a full disk. Children would inherit SIG_IGN, but not a handler.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("heddle", 0)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::contents() const {
  std::ifstream file("/proc/self/fd/" + std::to_string(descriptor_));
  return {std::istreambuf_iterator<char>(file), {}};
}

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "heddle-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string run_process(const std::vector<std::string>& command, const Environment& environment, int output) {
  stop_if_told();
  std::fflush(nullptr);
  const std::set<pid_t> earlier = children();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command[0]);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    become(command, environment, output);
  }
  running_child = child;
  if (stop_signal != 0) kill(child, stop_signal);
  int status = 0;
  // Orphans that end meanwhile are reaped too.
  for (pid_t ended = 0; ended != child && (ended >= 0 || errno == EINTR);) ended = wait(&status);
  running_child = 0;
  if (stop_signal != 0 || WIFSIGNALED(status)) end_orphans(earlier);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  stop_if_told();
  if (WIFSIGNALED(status)) {
    return "was ended by signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) + ")";
  }
  return WEXITSTATUS(status) == 0 ? "" : "exited with status " + std::to_string(WEXITSTATUS(status));
}

void hand_over(const std::vector<std::string>& command, Environment environment) {
  stop_if_told();
  std::fflush(nullptr);
  std::array<int, 2> ends{};
  const pid_t successor = pipe(ends.data()) == 0 ? fork() : -1;
  if (successor < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command[0]);
  close(ends[successor == 0 ? 1 : 0]);
  if (successor != 0) {
    environment[successor_variable] = std::to_string(successor) + " " + std::to_string(ends[1]);
    become(command, environment, STDOUT_FILENO);
  }
  for (char ignored = 0; ::read(ends[0], &ignored, 1) < 0 && errno == EINTR;) continue;
  close(ends[0]);
  stop_if_told();
}

}  // namespace heddle::perf
