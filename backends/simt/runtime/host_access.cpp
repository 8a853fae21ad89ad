// Device addresses are never mapped, so a host that follows one gets a segmentation fault, which is explained here. The
// handler does what a signal handler must not, in general; but this signal comes from the thread's own access, outside
// the allocator, and the process is about to end.
#include <csignal>

#include <dlfcn.h>
#include <execinfo.h>

#include "heddle/backends/simt/runtime/runtime.hpp"

namespace heddle::simt {
namespace {

struct sigaction earlier_handler;

// As "file+offset", which addr2line turns into a source line.
[[gnu::noinline]] std::string host_callers() {
  constexpr int own_frames = 3;  // this function, the handler and the kernel's trampoline
  constexpr int most_frames = 9;
  void* frames[most_frames];
  const int depth = backtrace(frames, most_frames);
  std::string text;
  for (int index = own_frames; index < depth; ++index) {
    Dl_info place{};
    if (dladdr(frames[index], &place) == 0) continue;
    text += concatenate("\n  from: ", place.dli_fname, "+",
                        hexadecimal(static_cast<char*>(frames[index]) - static_cast<char*>(place.dli_fbase)));
    if (place.dli_sname != nullptr) text += concatenate(" (", demangle(place.dli_sname), ")");
  }
  return text;
}

void on_segmentation_fault(int signal, siginfo_t* details, void* context) {
  const auto address = reinterpret_cast<std::uint64_t>(details->si_addr);
  if (details->si_code > 0 && is_device_address(address)) {
    const std::string where = with_lock([&](Runtime& runtime) { return runtime.machine.memory.describe(address); });
    stop(concatenate("the host accessed device memory at ", hexadecimal(address), ", ", where,
                     "; copy it with cudaMemcpy, or use managed memory", host_callers()));
  }
  if ((earlier_handler.sa_flags & SA_SIGINFO) != 0) return earlier_handler.sa_sigaction(signal, details, context);
  sigaction(signal, &earlier_handler, nullptr);
  std::raise(signal);
}

}  // namespace

void watch_for_host_access() {
  struct sigaction handler {};
  handler.sa_sigaction = on_segmentation_fault;
  handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &handler, &earlier_handler);
}

}  // namespace heddle::simt
