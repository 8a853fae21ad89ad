// Device files, and what Callgrind and Nsight Compute write.
#include <sstream>

#include "heddle/core/error.hpp"
#include "heddle/perf/collect/cpu_mic/executed.hpp"
#include "heddle/perf/collect/external_tools.hpp"
#include "heddle/perf/collect/simt/device_file.hpp"
#include "heddle/tests/fuzz/fuzz.hpp"

namespace heddle::fuzz {
namespace {

void callgrind(const Input& input) {
  std::istringstream dump{std::string(input.all())};
  perf::Executed executed;
  perf::read_dump_header(dump);
  perf::add_dump_body(dump, executed);
  perf::drop_launch_machinery(executed);
}

void nsight(const Input& input) {
  std::istringstream log{std::string(input.all())};
  try {
    perf::read_nsight(log);
  } catch (const Error& refusal) {
    throw InputError(refusal.what());
  }
}

}  // namespace

Targets targets() {
  return {{"callgrind", callgrind}, {"nsight", nsight}, {"device", [](const Input& input) {
                                                           perf::read_device_file(as_file(input.all()));
                                                         }}};
}

}  // namespace heddle::fuzz
