// The C interface. A call's arrays become views, by way of copies where they lie in other memory than the work does,
// and its exceptions become codes.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <limits>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <string_view>

#include "heddle/algorithms/sparse/bindings/heddle.h"
#include "heddle/algorithms/sparse/bindings/staging.hpp"
#include "heddle/algorithms/sparse/cg.hpp"
#include "heddle/algorithms/sparse/spmv.hpp"

namespace heddle::detail::c {
namespace {

struct Failure : Error {
  Failure(int failure_code, const std::string& cause) : Error(cause), code(failure_code) {}
  int code;
};

// Not a string, so that reporting a lack of memory needs none.
thread_local std::array<char, 512> last_error;
std::atomic<int> living_plans{0};
bool started_here = false;
bool stopped = false;

// Kokkos aborts if it is started again, and the program may be the one that stops it.
void watch_for_the_stop() {
  static std::once_flag once;
  std::call_once(once, [] { Kokkos::push_finalize_hook([] { stopped = true; }); });
}

int report(int code, const char* cause) {
  std::snprintf(last_error.data(), last_error.size(), "%s", cause);
  return code;
}

template <class Action>
int guarded(const Action& action) noexcept {
  try {
    action();
    return report(HEDDLE_OK, "");
  } catch (const Failure& failure) {
    return report(failure.code, failure.what());
  } catch (const OperandError& error) {
    return report(HEDDLE_BAD_ARGUMENT, error.what());
  } catch (const std::bad_alloc& error) {
    return report(HEDDLE_OUT_OF_MEMORY, error.what());
  } catch (const std::exception& error) {
    // Kokkos reports a lack of memory as a plain runtime_error.
    const bool memory = std::string_view(error.what()).find("failed to allocate") != std::string_view::npos;
    return report(memory ? HEDDLE_OUT_OF_MEMORY : HEDDLE_FAILED, error.what());
  } catch (...) {
    return report(HEDDLE_FAILED, "an exception of unknown type was thrown");
  }
}

template <class Action>
int on_device(const Action& action) noexcept {
  return guarded([&] {
    if (!Kokkos::is_initialized()) throw Failure(HEDDLE_BAD_STATE, "Kokkos is not running: call heddle_initialize");
    watch_for_the_stop();
    action();
    fence(Space(), "heddle::c");
  });
}

template <class Plan>
Plan& plan_at(Plan* plan) {
  if (plan == nullptr) throw OperandError("the plan is null");
  return *plan;
}

template <class Plan, class Make>
int create(Plan** plan, int flags, int allowed, const Make& make) {
  if (plan != nullptr) *plan = nullptr;
  std::unique_ptr<Plan> made;
  const int code = on_device([&] {
    if (plan == nullptr) throw OperandError("the place for the plan is null");
    if ((flags & ~allowed) != 0) throw OperandError("flags has a bit that this call does not take");
    made.reset(make());
  });
  if (code != HEDDLE_OK) return code;
  ++living_plans;
  *plan = made.release();
  return code;
}

template <class Plan>
int destroy(Plan* plan) {
  if (plan == nullptr) return report(HEDDLE_OK, "");
  return on_device([&] {
    delete plan;
    --living_plans;
  });
}

struct Callback {
  heddle_operator function;
  void* context;
  int flags;
  HostArray<double> host_x{};
  HostArray<double> host_y{};

  void operator()(const Space& space, const Array<const double, Space>& x, const Array<double, Space>& y) {
    const bool direct = reachable(flags);
    if (!direct) {
      if (host_x.size() != x.size()) host_x = allocate<double>("heddle::c::x", x.size());
      if (host_y.size() != y.size()) host_y = allocate<double>("heddle::c::y", y.size());
      Kokkos::deep_copy(space, host_x, x);
    }
    if constexpr (is_gpu<Space>) fence(space, "heddle::c::callback");
    const int code = function(static_cast<int>(x.size()), direct ? x.data() : host_x.data(),
                              direct ? y.data() : host_y.data(), context);
    if (code != 0) throw Failure(HEDDLE_CALLBACK_FAILED, "a callback returned " + std::to_string(code));
    if (!direct) Kokkos::deep_copy(space, y, host_y);
  }
};

constexpr int matrix_flags = HEDDLE_ONE_BASED | HEDDLE_BORROW | HEDDLE_ON_DEVICE;

}  // namespace
}  // namespace heddle::detail::c

using namespace heddle::detail::c;

struct heddle_spmv {
  heddle::SpmvPlan<Space> plan;
  int flags;
  Staged x{};
  Staged y{};
};

struct heddle_cg {
  heddle::CgPlan<Space> plan;
  int flags;
  int rows;
  std::int64_t entries;
  Staged b{};
  Staged x{};
};

int heddle_initialize() {
  return guarded([] {
    if (stopped) throw Failure(HEDDLE_BAD_STATE, "Kokkos has been stopped, and cannot start again");
    if (!Kokkos::is_initialized()) {
      Kokkos::initialize();
      started_here = true;
    }
    watch_for_the_stop();
  });
}

int heddle_finalize() {
  return guarded([] {
    if (!started_here || !Kokkos::is_initialized()) return;
    if (living_plans != 0) throw Failure(HEDDLE_BAD_STATE, "plans not yet destroyed: " + std::to_string(living_plans));
    Kokkos::finalize();
  });
}

const char* heddle_last_error() { return last_error.data(); }

// For the Fortran module, which checks the sizes of arrays itself.
extern "C" int heddle_detail_refuse(const char* cause) { return report(HEDDLE_BAD_ARGUMENT, cause); }

int heddle_spmv_create(heddle_spmv** plan, int rows, int columns, const int* offsets, const int* indices,
                       const double* values, int flags) {
  return create(plan, flags, matrix_flags | HEDDLE_TRANSPOSED, [&] {
    heddle::SpmvOptions options;
    if ((flags & HEDDLE_TRANSPOSED) != 0) options.operation = heddle::SpmvOperation::transposed;
    return new heddle_spmv{{Space(), matrix_from(rows, columns, offsets, indices, values, flags), options}, flags};
  });
}

int heddle_spmv_apply(heddle_spmv* plan, double alpha, const double* x, double beta, double* y) {
  constexpr int any_stride = std::numeric_limits<int>::max();
  return heddle_spmv_apply_many(plan, 1, alpha, x, any_stride, beta, y, any_stride);
}

int heddle_spmv_apply_many(heddle_spmv* plan, int vectors, double alpha, const double* x, int x_stride, double beta,
                           double* y, int y_stride) {
  return on_device([&] {
    heddle_spmv& own = plan_at(plan);
    const auto& matrix = own.plan.matrix();
    const bool transposed = (own.flags & HEDDLE_TRANSPOSED) != 0;
    const Columns from{"x", transposed ? matrix.rows() : matrix.columns(), vectors, x_stride};
    const Columns to{"y", transposed ? matrix.columns() : matrix.rows(), vectors, y_stride};
    const auto input = own.x.view(x, from, own.flags, true);
    const auto output = own.y.view(y, to, own.flags, beta != 0);
    own.plan.apply(Space(), alpha, input, beta, output);
    own.y.copy_back(y, to, own.flags);
  });
}

int heddle_spmv_update_values(heddle_spmv* plan, const double* values) {
  return on_device([&] {
    heddle_spmv& own = plan_at(plan);
    own.plan.update_values(Space(), kept("values", values, own.plan.matrix().entries(), own.flags));
  });
}

int heddle_spmv_destroy(heddle_spmv* plan) { return destroy(plan); }

int heddle_cg_create(heddle_cg** plan, int rows, const int* offsets, const int* indices, const double* values,
                     int flags) {
  return create(plan, flags, matrix_flags | HEDDLE_NO_JACOBI, [&] {
    const auto matrix = matrix_from(rows, rows, offsets, indices, values, flags);
    return new heddle_cg{{Space(), matrix, {(flags & HEDDLE_NO_JACOBI) == 0}}, flags, rows, matrix.entries()};
  });
}

int heddle_cg_create_operator(heddle_cg** plan, int rows, heddle_operator multiply, void* context, int flags) {
  return create(plan, flags, matrix_flags | HEDDLE_NO_JACOBI, [&] {
    if (multiply == nullptr) throw heddle::OperandError("the operator is null");
    return new heddle_cg{{Space(), rows, Callback{multiply, context, flags}}, flags, rows, 0};
  });
}

int heddle_cg_set_preconditioner(heddle_cg* plan, heddle_operator apply, void* context) {
  return on_device([&] {
    heddle_cg& own = plan_at(plan);
    heddle::LinearOperator<Space> function;
    if (apply != nullptr) function = Callback{apply, context, own.flags};
    own.plan.set_preconditioner(Space(), function);
  });
}

int heddle_cg_update_values(heddle_cg* plan, const double* values) {
  return on_device([&] {
    heddle_cg& own = plan_at(plan);
    own.plan.update_values(Space(), kept("values", values, own.entries, own.flags));
  });
}

int heddle_cg_solve(heddle_cg* plan, const double* b, double* x, double tolerance, int max_iterations,
                    heddle_cg_result* result) {
  return on_device([&] {
    heddle_cg& own = plan_at(plan);
    heddle::CgOptions options{tolerance};
    if (max_iterations >= 0) options.max_iterations = max_iterations;
    const Columns unknowns{"x", own.rows, 1, own.rows};
    const auto given = own.b.view(b, {"b", own.rows, 1, own.rows}, own.flags, true);
    const auto guess = own.x.view(x, unknowns, own.flags, true);
    const heddle::CgResult solved = own.plan.solve(Space(), heddle::Array<const double, Space>(given.data(), own.rows),
                                                   heddle::Array<double, Space>(guess.data(), own.rows), options);
    own.x.copy_back(x, unknowns, own.flags);
    const std::int64_t iterations = std::min<std::int64_t>(solved.iterations, std::numeric_limits<int>::max());
    if (result != nullptr) *result = {static_cast<int>(iterations), solved.residual};
    constexpr std::array codes{HEDDLE_OK, HEDDLE_ITERATION_LIMIT, HEDDLE_STAGNATED, HEDDLE_BREAKDOWN,
                               HEDDLE_NOT_FINITE};
    if (!solved.converged()) throw Failure(codes.at(static_cast<std::size_t>(solved.status)), describe(solved));
  });
}

int heddle_cg_destroy(heddle_cg* plan) { return destroy(plan); }
