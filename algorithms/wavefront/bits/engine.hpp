// Where sweeps run. All that decides about them is host code that sees only this interface, and is compiled once.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <string>

#include "heddle/algorithms/wavefront/bits/sweep_kernel.hpp"
#include "heddle/backends/memory.hpp"

namespace heddle::detail::bits {

/// Unset host memory on cache lines of its own. Unlike a view, it may be made inside a parallel region.
template <class T>
std::shared_ptr<T> host_memory(std::size_t count) {
  const auto release = [](T* memory) { ::operator delete (memory, std::align_val_t{128}); };
  return {static_cast<T*>(::operator new (count * sizeof(T), std::align_val_t{128})), release};
}

class Engine {
 public:
  virtual ~Engine() = default;

  virtual bool gpu() const = 0;
  virtual int workers() const = 0;
  virtual int most_strips_a_tile() const = 0;
  virtual StripShape shape(Measure measure) const = 0;

  virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  virtual void clear(void* memory, std::size_t bytes) const = 0;
  /// Both wait for the copy.
  virtual void copy_in(void* to, const void* from_host, std::size_t bytes) const = 0;
  virtual void copy_out(void* to_host, const void* from, std::size_t bytes) const = 0;

  /// Waits for the sweep.
  virtual void launch(Measure measure, const Sweep& sweep, int workers) const = 0;

  template <class T>
  std::shared_ptr<T> unset(std::size_t count) const {
    return std::static_pointer_cast<T>(allocate(count * sizeof(T)));
  }

  template <class T>
  std::shared_ptr<T> zeros(std::size_t count) const {
    std::shared_ptr<T> memory = unset<T>(count);
    clear(memory.get(), count * sizeof(T));
    return memory;
  }

  /// The same items where the engine can read them, and where the host can.
  template <class T>
  std::shared_ptr<T> from_host(const std::shared_ptr<T>& items, std::size_t count) const {
    if (!gpu()) return items;
    std::shared_ptr<T> copy = unset<T>(count);
    copy_in(copy.get(), items.get(), count * sizeof(T));
    return copy;
  }

  template <class T>
  std::shared_ptr<T> on_host(const std::shared_ptr<T>& items, std::size_t count) const {
    if (!gpu()) return items;
    std::shared_ptr<T> copy = host_memory<T>(count);
    copy_out(copy.get(), items.get(), count * sizeof(T));
    return copy;
  }
};

/// The calling thread, which may be one of a parallel region's.
class ThreadEngine : public Engine {
 public:
  bool gpu() const override { return false; }
  int workers() const override { return 1; }
  int most_strips_a_tile() const override { return most_stack<Solo>; }
  StripShape shape(Measure measure) const override;
  std::shared_ptr<void> allocate(std::size_t bytes) const override { return host_memory<char>(bytes); }
  void clear(void* memory, std::size_t bytes) const override { std::memset(memory, 0, bytes); }
  void copy_in(void* to, const void* from, std::size_t bytes) const override { std::memcpy(to, from, bytes); }
  void copy_out(void* to, const void* from, std::size_t bytes) const override { std::memcpy(to, from, bytes); }
  void launch(Measure measure, const Sweep& sweep, int workers) const override;
};

template <class Space>
std::unique_ptr<Engine> engine_on(const Space& space);

/// For the last stages of an alignment on a GPU, in a build that may have no other kernel for the host.
std::unique_ptr<Engine> host_engine();

}  // namespace heddle::detail::bits
