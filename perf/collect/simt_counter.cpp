#include "heddle/perf/collect/simt_counter.hpp"

#include <dlfcn.h>

#include "heddle/backends/kokkos_compat.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/protocol.hpp"

namespace heddle::perf {
namespace {

template <class Function>
Function* simt_function(const char* name) {
  void* address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) throw Error("the simt library was not preloaded into the worker");
  return reinterpret_cast<Function*>(address);
}

void set_label(const char* label) { simt_function<void(const char*)>("heddle_simt_label")(label); }
void set_counting(bool on) { simt_function<void(int)>("heddle_simt_counting")(on ? 1 : 0); }
const char* take_counts() { return simt_function<const char*()>("heddle_simt_take_counts")(); }

void begin_kernel(const char* label, std::uint32_t, std::uint64_t*) { set_label(label); }
void end_kernel(std::uint64_t) { set_label(nullptr); }

}  // namespace

void pause_counting() { set_counting(false); }

Counts count_kernels(const std::function<void()>& action) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_begin_parallel_for_callback(begin_kernel);
  tools::set_begin_parallel_reduce_callback(begin_kernel);
  tools::set_begin_parallel_scan_callback(begin_kernel);
  tools::set_end_parallel_for_callback(end_kernel);
  tools::set_end_parallel_reduce_callback(end_kernel);
  tools::set_end_parallel_scan_callback(end_kernel);
  take_counts();
  set_counting(true);
  action();
  set_counting(false);
  return parse_counts(take_counts());
}

}  // namespace heddle::perf
