#include "heddle/algorithms/wavefront/bits/engine.hpp"

namespace heddle::detail::bits {
namespace {

template <class Warp>
StripShape shape_for(Measure measure) {
  return measure == Measure::lcs ? Strip<Measure::lcs, Warp>::shape() : Strip<Measure::edit, Warp>::shape();
}

template <class Space>
void launch_sweep(const Space& space, Measure measure, const Sweep& sweep, int workers) {
  static const std::string lcs_label = "heddle::lcs::sweep";
  static const std::string edit_label = "heddle::edit::sweep";
  if (measure == Measure::lcs) {
    launch_warps<WarpOf<Space>>(space, lcs_label, workers, SweepKernel<Measure::lcs>{sweep});
  } else {
    launch_warps<WarpOf<Space>>(space, edit_label, workers, SweepKernel<Measure::edit>{sweep});
  }
  fence(space, "heddle::sequences::wait");
}

template <class Space>
class CpuEngine final : public ThreadEngine {
 public:
  explicit CpuEngine(const Space& space) : space_(space) {}

  int workers() const override { return space_.concurrency(); }
  void launch(Measure measure, const Sweep& sweep, int workers) const override {
    launch_sweep(space_, measure, sweep, workers);
  }

 private:
  Space space_;
};

template <class Space>
class GpuEngine final : public Engine {
 public:
  explicit GpuEngine(const Space& space) : space_(space) {}

  bool gpu() const override { return true; }
  // Four warps keep a scheduler busy, and more would only wait for the strips above them.
  int workers() const override { return larger(traits_of(space_).workers / 4, 1); }
  int most_strips_a_tile() const override { return most_stack<Warp<Space>>; }
  StripShape shape(Measure measure) const override { return shape_for<Warp<Space>>(measure); }

  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    const auto view = std::make_shared<Array<char, Space>>(detail::allocate<char, Space>("heddle::sequences", bytes));
    return {view, view->data()};
  }

  void clear(void* memory, std::size_t bytes) const override {
    Kokkos::deep_copy(space_, OnDevice(static_cast<char*>(memory), bytes), char{0});
  }

  void copy_in(void* to, const void* from, std::size_t bytes) const override {
    copy<OnDevice, OnHost>(to, from, bytes);
  }
  void copy_out(void* to, const void* from, std::size_t bytes) const override {
    copy<OnHost, OnDevice>(to, from, bytes);
  }

  void launch(Measure measure, const Sweep& sweep, int workers) const override {
    launch_sweep(space_, measure, sweep, workers);
  }

 private:
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  using OnDevice = Kokkos::View<char*, typename Space::memory_space, Unmanaged>;
  using OnHost = Kokkos::View<char*, Kokkos::HostSpace, Unmanaged>;

  template <class To, class From>
  void copy(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    Kokkos::deep_copy(space_, To(static_cast<char*>(to), bytes),
                      typename From::const_type(static_cast<const char*>(from), bytes));
    fence(space_, "heddle::sequences::copy");
  }

  Space space_;
};

}  // namespace

StripShape ThreadEngine::shape(Measure measure) const { return shape_for<Solo>(measure); }

void ThreadEngine::launch(Measure measure, const Sweep& sweep, int /*workers*/) const {
  if (measure == Measure::lcs) {
    SweepKernel<Measure::lcs>{sweep}(0, Solo{});
  } else {
    SweepKernel<Measure::edit>{sweep}(0, Solo{});
  }
}

template <class Space>
std::unique_ptr<Engine> engine_on(const Space& space) {
  return std::make_unique<std::conditional_t<is_gpu<Space>, GpuEngine<Space>, CpuEngine<Space>>>(space);
}

#define HEDDLE_INSTANTIATE(Space) template std::unique_ptr<Engine> engine_on(const Space&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_INSTANTIATE)
#undef HEDDLE_INSTANTIATE

std::unique_ptr<Engine> host_engine() { return engine_on(Kokkos::DefaultHostExecutionSpace()); }

}  // namespace heddle::detail::bits
