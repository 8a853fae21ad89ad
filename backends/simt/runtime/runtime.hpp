// The state behind the CUDA entry points, and the few types of CUDA's binary interface that they share. Every call does
// its work before it returns and only one thread is inside at a time, so streams and events have nothing to order.
#pragma once

#include <chrono>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "heddle/backends/simt/binary/fat_binary.hpp"
#include "heddle/backends/simt/execute/launch.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/program.hpp"
#include "heddle/backends/simt/runtime/host.hpp"

#define HEDDLE_ENTRY extern "C" [[gnu::visibility("default")]]

namespace heddle::simt {

// cudaError_t. The driver's CUresult has the same numbers for those that it shares.
enum Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_texture = 18,
  invalid_format = 20,
  invalid_direction = 21,
  invalid_device_function = 98,
  invalid_device = 101,
  unsupported_limit = 215,
  invalid_handle = 400,
  not_found = 500,
  already_registered = 712,
  not_registered = 713,
};

// cudaExtent, with its width in bytes.
struct Volume {
  std::size_t width, height = 1, depth = 1;
  std::size_t bytes() const { return width * height * depth; }
};

struct PitchedPointer {
  const void* pointer;
  std::size_t pitch = 0, width = 0, height = 0;
};

// One call of __cudaRegisterFatBinary. Its PTX is not read until something in it is used.
struct Binary {
  std::vector<DeviceImage> images;
  std::vector<DeviceImage> ptx;  // one for each object file
  std::unique_ptr<Program> program;
  std::map<std::string_view, int> register_counts;
  bool registered = true;  // until its library is unloaded, and its text with it
};

struct RegisteredKernel {
  Binary* binary = nullptr;
  const char* name = nullptr;
  Kernel* kernel = nullptr;
  std::uint64_t dynamic_shared_allowed = 0;
};

struct RegisteredVariable {
  Binary* binary = nullptr;
  const char* name = nullptr;
  bool normalized_values = false;  // if it is a texture reference
};

struct Stream {
  unsigned flags = 0;
  int priority = 0;
};

struct Event {
  bool timed = true;
  std::optional<std::chrono::steady_clock::time_point> recorded;
};

class Runtime {
 public:
  static Runtime& instance();
  void start();

  Program& program_of(Binary& binary, const char* wanted);
  // These are null for an address that was not registered.
  RegisteredKernel* find_kernel(const void* host_function);
  Allocation* find_variable(const void* host_variable);
  const Image* find_array(const void* handle) const {
    return arrays.count(handle) != 0 ? arrays.at(handle).get() : nullptr;
  }
  // The newest that any module was compiled for; zero if there is none.
  int ptx_architecture() const;
  // The null stream and CUDA's two other built-in handles are always valid.
  bool is_stream(const void* stream) const {
    return reinterpret_cast<std::uintptr_t>(stream) <= 2 || streams.count(stream) != 0;
  }
  void warn(const std::string& text);

  std::recursive_mutex mutex;
  Machine machine;
  std::list<Binary> binaries;
  std::map<const void*, RegisteredKernel> kernels;
  std::map<const void*, RegisteredVariable> variables;
  std::map<const void*, std::unique_ptr<Stream>> streams;
  std::map<const void*, std::unique_ptr<Event>> events;
  std::map<const void*, std::unique_ptr<Image>> arrays;
  std::uint64_t texture_objects = 0;  // that have been made
  std::map<int, std::size_t> limits;
  bool was_reset = false;
  unsigned device_flags = 0;
  int cache_preference = 0;
  int shared_bank_size = 1;
  std::string label;
  std::vector<std::string> warnings;

 private:
  Runtime();
  void show_progress(const LaunchEvent& launch, std::uint64_t blocks_done);

  bool started_ = false;
  std::set<std::string> printed_;
  std::chrono::seconds progress_interval_{};
  std::chrono::steady_clock::time_point last_progress_;
};

inline constexpr int driver_version = 13000;

Status& last_error();
// 11, 12 or 13: the runtime that the program was linked with, which decides the layout of some structures.
int linked_runtime_version();
// The value of a cudaDeviceAttr, if it is one that the emulator knows.
std::optional<int> device_attribute(Runtime& runtime, int attribute);
// Reports a host's access to device memory, and leaves any other crash to the handler that was there before.
void watch_for_host_access();

// The frame of the calls that register code, which every CUDA program makes whether or not it goes on to use a GPU.
template <class Body>
auto with_lock(Body body) {
  try {
    Runtime& runtime = Runtime::instance();
    const std::lock_guard<std::recursive_mutex> lock(runtime.mutex);
    return body(runtime);
  } catch (const std::bad_alloc&) {
    stop("the host has run out of memory");
  } catch (const Fault& fault) {
    stop(fault.what());
  }
}

// The frame of all other calls.
template <class Body>
Status enter(Body body) {
  const Status status = with_lock([&](Runtime& runtime) -> Status {
    runtime.start();
    return body(runtime);
  });
  if (status != success) last_error() = status;
  return status;
}

template <class T, class Value>
Status answer(T* destination, Value value) {
  if (destination == nullptr) return invalid_value;
  *destination = static_cast<T>(value);
  return success;
}

// For a call whose answer depends on nothing.
template <class T, class Value>
Status enter_and_answer(T* destination, Value value) {
  return enter([&](Runtime&) { return answer(destination, value); });
}

// For a call that would wait for the device, given the outcome of checking its handle.
inline Status note_wait(Status status) {
  if (status != success) return status;
  return enter([](Runtime& runtime) {
    for (Observer* observer : runtime.machine.observers) observer->synchronization();
    return success;
  });
}

inline Status enter_and_check(bool condition, Status otherwise) {
  return enter([&](Runtime&) { return condition ? success : otherwise; });
}

}  // namespace heddle::simt
