// Each question and each reply is one JSON text, sent as one packet.
#include "heddle/perf/peers/common/python_peers.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/profile/json.hpp"

namespace heddle::perf {
namespace {

std::string file_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

int start(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  // OpenMP has bound this thread to one core. The command, which has no OpenMP, still has the job's whole set.
  cpu_set_t cores;
  const bool known = sched_getaffinity(getppid(), sizeof cores, &cores) == 0;
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (known) sched_setaffinity(0, sizeof cores, &cores);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execvp(arguments[0], arguments.data());
  _exit(127);
}

// This process's threads spin for a while after their work too, and a peer must have the cores to itself.
void wait_until_idle() {
  constexpr int most_naps = 50;
  for (int nap = 0; nap < most_naps; ++nap) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (std::clock() - before < CLOCKS_PER_SEC / 4000) return;
  }
}

}  // namespace

PythonPeers::PythonPeers(const Request& request, const Platform& platform, const std::string& module) {
  if (request.python.empty()) return;
  int ends[2];
  arrays_ = memfd_create("heddle", 0);
  if (arrays_ < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
    throw Error(std::string("cannot start the Python peers: ") + std::strerror(errno));
  socket_ = ends[0];
  const std::string folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string threads = request.backend == "cuda" ? "" : "OMP_NUM_THREADS=" + std::to_string(platform.threads);
  std::vector<std::string> command{"env", "PYTHONPATH=" + folder};
  if (!threads.empty()) command.push_back(threads);
  command.insert(command.end(),
                 {request.python, "-B", "-m", "peers.common.serve", module, std::to_string(ends[1]), file_of(arrays_)});
  process_ = start(command);
  close(ends[1]);
  if (process_ < 0) throw Error(std::string("cannot start the Python peers: ") + std::strerror(errno));
}

PythonPeers::~PythonPeers() {
  if (process_ <= 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  close(socket_);
  close(arrays_);
}

std::string PythonPeers::ask(const std::string& question) {
  std::string reply(std::size_t{1} << 16, '\0');
  kill(process_, SIGCONT);
  const bool sent = ::send(socket_, question.data(), question.size(), MSG_NOSIGNAL) >= 0;
  const ssize_t size = sent ? recv(socket_, reply.data(), reply.size(), 0) : 0;
  if (size <= 0) throw Error("the Python peers stopped; the reason is above");
  // Some OpenMP runtimes spin for 200 ms after their work, which would take cores from the next entrant.
  kill(process_, SIGSTOP);
  reply.resize(size);
  return reply;
}

void PythonPeers::clear() {
  if (process_ != 0) ask(Json::array({"clear"}).dump());
}

void PythonPeers::send_number(const std::string& name, double value) {
  if (process_ != 0) ask(Json::array({"number", name, value}).dump());
}

void PythonPeers::send_bytes(const std::string& name, const std::string& type, const void* data, std::size_t bytes) {
  if (process_ == 0) return;
  std::ofstream file(file_of(arrays_), std::ios::binary);
  if (!file.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes)).flush())
    throw Error("there is no memory to pass " + name + " to the Python peers");
  ask(Json::array({"array", name, type}).dump());
}

std::vector<double> PythonPeers::answer_of(std::size_t entrant) {
  std::vector<double> answer(Json::parse(ask(Json::array({"answer", entrant}).dump())).get<std::size_t>());
  std::ifstream(file_of(arrays_), std::ios::binary)
      .read(reinterpret_cast<char*>(answer.data()), static_cast<std::streamsize>(answer.size() * sizeof(double)));
  return answer;
}

std::vector<Entrant> PythonPeers::entrants(const std::string& workload, const Judge& judge) {
  std::vector<Entrant> entrants;
  if (process_ == 0) return entrants;
  for (const Json& peer : Json::parse(ask(Json::array({"prepare", workload}).dump()))) {
    const std::size_t index = entrants.size();
    const auto run = [this, index](int times) {
      wait_until_idle();
      return Json::parse(ask(Json::array({"run", index, times}).dump())).get<double>();
    };
    entrants.push_back({peer.at("name"), peer.at("version"), peer.at("path"), peer.at("seconds"), run,
                        [this, index, judge] { return judge(answer_of(index)); }});
  }
  return entrants;
}

}  // namespace heddle::perf
