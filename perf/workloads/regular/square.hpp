// What the regular workloads share. Each computes from a square array whose values are small whole numbers, so
// that every order of summation gives the same bits.
#pragma once

#include <charconv>
#include <numeric>

#include "heddle/backends/memory.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/core/io/writers.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {

struct SquareJob {
  std::string variant;
  int side;
};

/// A matrix times itself, whether it is stored in rows or in columns.
inline std::vector<double> square_of(int side, const double* in) {
  std::vector<double> out(static_cast<std::size_t>(side) * side);
  for (int row = 0; row < side; ++row) {
    for (int inner = 0; inner < side; ++inner) {
      for (int column = 0; column < side; ++column)
        out[row * side + column] += in[row * side + inner] * in[inner * side + column];
    }
  }
  return out;
}

/// `Kernel<Space>` has: largest_side; apply(space, job, in, out, spare), which leaves its answer at the start of `out`;
/// expected(job, in) on the host; and describe(run, side), which gives the work.
template <template <class> class Kernel, class Space>
class SquareProblem final : public Problem {
 public:
  SquareProblem(const Space& space, int side, std::uint64_t seed) : space_(space), side_(side) {
    for (std::size_t index = 0; index < host_in_.size(); ++index)
      host_in_[index] = static_cast<double>(detail::draw(seed, index) % 16);
    in_ = detail::to_device(space, host_in_);
  }

  std::string describe() const override { return std::to_string(side_) + " x " + std::to_string(side_) + " values"; }
  void reset() override { Kokkos::deep_copy(out_, -1.0); }
  std::unique_ptr<Trial> plan(const std::string& variant) override { return std::make_unique<Running>(*this, variant); }

 private:
  class Running final : public Trial {
   public:
    Running(const SquareProblem& problem, const std::string& variant)
        : problem_(problem), job_{variant, problem.side_} {}

    void run(int times) override {
      for (int time = 0; time < times; ++time)
        Kernel<Space>::apply(problem_.space_, job_, problem_.in_.data(), problem_.out_.data(), problem_.spare_.data());
      detail::fence(problem_.space_, "heddle::wait");
    }

    void assess(Run& run) const override {
      const HostArray<double> out = detail::to_host(problem_.space_, problem_.out_);
      const std::vector<double> expected = Kernel<Space>::expected(job_, problem_.host_in_.data());
      const auto wrong = std::mismatch(expected.begin(), expected.end(), out.data()).first;
      run.verified = wrong == expected.end();
      if (wrong != expected.end())
        run.mismatch = "value " + std::to_string(wrong - expected.begin()) + " should be " + std::to_string(*wrong);
      run.result = {{"sum", std::accumulate(out.data(), out.data() + expected.size(), 0.0)}};
      answer_size_ = expected.size();
      Kernel<Space>::describe(run, problem_.side_);
    }

    void write(const std::string& path) const override {
      const HostArray<double> out = detail::to_host(problem_.space_, problem_.out_);
      write_vector(path, HostArray<double>(out, std::pair(std::size_t{0}, answer_size_)));
    }

   private:
    const SquareProblem& problem_;
    SquareJob job_;
    mutable std::size_t answer_size_ = 0;  // known once assessed
  };

  Space space_;
  int side_;
  std::size_t cells_ = static_cast<std::size_t>(side_) * side_;
  HostArray<double> host_in_ = detail::allocate<double>("heddle::regular::in", cells_);
  Array<double, Space> in_;
  Array<double, Space> out_ = detail::allocate<double, Space>("heddle::regular::out", cells_);
  Array<double, Space> spare_ = detail::allocate<double, Space>("heddle::regular::spare", cells_);
};

template <template <class> class Kernel>
std::unique_ptr<Problem> load_square(const Request& request) {
  const std::string& text = request.inputs.at(0);
  std::unique_ptr<Problem> problem;
  with_space(request, [&](const auto& space) {
    using Space = std::decay_t<decltype(space)>;
    int side = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, side).ptr != end || side < 1 || side > Kernel<Space>::largest_side)
      throw InputError(text,
                       "the side must be a whole number from 1 to " + std::to_string(Kernel<Space>::largest_side));
    if (request.precision != "f64") throw InputError(request.workload + " computes in f64 only");
    problem = std::make_unique<SquareProblem<Kernel, Space>>(space, side, request.seed);
  });
  return problem;
}

/// The first variant is the default.
template <template <class> class Kernel>
Workload square_workload(const std::string& name, const std::string& summary,
                         const std::vector<std::string>& variants = {"auto"}) {
  return {{name, summary, {"SIDE"}, {}, variants, variants[0], {variants[0]}, "f64", {}},
          load_square<Kernel>,
          [](const Request& request) { throw InputError(request.workload + " has no input to generate"); }};
}

}  // namespace heddle::perf
