// The heddle command. It holds no Kokkos: each backend runs in a worker, since a CUDA build cannot start without a GPU
// and an OpenMP runtime here would hand its binding to the workers.
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/ranks.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

int run_words(const std::vector<std::string>& words) try {
  const std::map<std::string, int (*)(const Arguments&, Workers&)> commands{
      {"run", run_command},           {"compare", run_command},   {"bench", bench_command},
      {"profile", profile_command},   {"report", report_command}, {"study", study_command},
      {"generate", generate_command}, {"list", list_command},     {"trace", trace_command}};
  take_place_in_launch(words);
  Workers workers;
  const std::optional<Arguments> arguments = parse_arguments(words, workers);
  const int status = arguments ? commands.at(arguments->command)(*arguments, workers) : 0;
  if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
  return status;
} catch (const std::exception&) {
  stop_if_told();  // a write to a closed pipe both fails and brings a signal
  throw;
}

}  // namespace
}  // namespace heddle::perf

int main(int argc, char** argv) {
  using namespace heddle::perf;
  try {
    catch_stop_signals();
    return run_words({argv + 1, argv + argc});
  } catch (const Interrupted& interrupted) {
    if (interrupted.signal != SIGPIPE && speaks_for_all())
      std::fprintf(stderr, "heddle: stopped by signal %d (%s)\n", interrupted.signal, strsignal(interrupted.signal));
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
    return 1;
  } catch (const std::exception& error) {
    if (!speaks_for_all()) return leave_after_first_rank(error);
    std::fprintf(stderr, "heddle: %s\n", printable(error.what()).c_str());
    return dynamic_cast<const heddle::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
