#include "heddle/algorithms/sparse/distributed/cg.hpp"

#include <cstring>
#include <exception>
#include <utility>

#include "heddle/algorithms/sparse/distributed/halo.hpp"
#include "heddle/algorithms/sparse/format.hpp"

namespace heddle {
namespace detail {

// What the caller's preconditioner throws is held until the iteration's sums, which tell every rank at no extra cost.
class SumsOverRanks {
 public:
  explicit SumsOverRanks(const Communicator& ranks) : ranks_(ranks) {}

  void hold(std::exception_ptr fault) { fault_ = std::move(fault); }

  void combine(double* sums, int count) {
    const ScopedRegion region("heddle::distributed::reduce");
    message_.assign(sums, sums + count);
    message_.push_back(fault_ ? 1 : 0);
    ranks_.sum(message_.data(), count + 1);
    std::copy_n(message_.begin(), count, sums);
    if (message_.back() != 0) share_fault(ranks_, std::exchange(fault_, nullptr));
  }

 private:
  const Communicator& ranks_;
  std::exception_ptr fault_;
  std::vector<double> message_;
};

namespace {

template <class Space, class Scalar>
CgCoupling<Space, Scalar> coupling_through(Halo<Space, Scalar>* halo, SumsOverRanks* over_ranks) {
  CgCoupling<Space, Scalar> coupling;
  coupling.combine = [over_ranks](double* sums, int count) { over_ranks->combine(sums, count); };
  coupling.start = [halo](const Space& space, const Array<const Scalar, Space>& x) { halo->start(space, x); };
  coupling.finish = [halo](const Space& space, const Array<Scalar, Space>& y) { halo->finish(space, 1, y); };
  coupling.coupled_rows = halo->pattern().coupled_rows;
  std::vector<std::int32_t>& sent = coupling.sent_rows = halo->pattern().sent_columns;
  std::sort(sent.begin(), sent.end());
  sent.erase(std::unique(sent.begin(), sent.end()), sent.end());
  return coupling;
}

// Ranks that stopped by different rules would wait for each other for ever.
void require_same_rule(const Communicator& ranks, const CgOptions& options) {
  const double tolerance = options.tolerance + 0.0;  // which makes 0 of -0
  std::int64_t bits = 0;
  std::memcpy(&bits, &tolerance, sizeof bits);
  require_alike(ranks, "tolerance", bits);
  require_alike(ranks, "max_iterations", options.max_iterations.value_or(std::numeric_limits<std::int64_t>::min()));
}

}  // namespace
}  // namespace detail

template <class Space, class Scalar>
DistributedCgPlan<Space, Scalar>::DistributedCgPlan(const Space& space, MPI_Comm ranks,
                                                    const detail::FetchRows<Space, Scalar>& fetch, const CgSetup& setup,
                                                    const DistributedOptions& options) {
  using Halo = detail::Halo<Space, Scalar>;
  halo_ = std::make_unique<Halo>(space, ranks, fetch, options, [&](const typename Halo::Block& block) {
    own_.emplace(space, block, CgSetup{setup.jacobi, detail::options_for(block, setup.product)});
  });
  detail::require_alike(halo_->ranks(), "jacobi", setup.jacobi);
  detail::together(halo_->ranks(), [&] {
    sums_ = std::make_unique<detail::SumsOverRanks>(halo_->ranks());
    own_->set_coupling(space, detail::coupling_through(halo_.get(), sums_.get()));
  });
  halo_->ranks().traffic() = {};
}

template <class Space, class Scalar>
DistributedCgPlan<Space, Scalar>::DistributedCgPlan(DistributedCgPlan&&) noexcept = default;

template <class Space, class Scalar>
DistributedCgPlan<Space, Scalar>& DistributedCgPlan<Space, Scalar>::operator=(DistributedCgPlan&&) noexcept = default;

template <class Space, class Scalar>
DistributedCgPlan<Space, Scalar>::~DistributedCgPlan() = default;

template <class Space, class Scalar>
void DistributedCgPlan<Space, Scalar>::set_preconditioner(const Space& space,
                                                          const LinearOperator<Space, Scalar>& apply) {
  const detail::Communicator& ranks = detail::halo_of(halo_).ranks();
  detail::require_alike(ranks, "whether there is a preconditioner", static_cast<bool>(apply));
  detail::SumsOverRanks* const sums = sums_.get();
  const LinearOperator<Space, Scalar> guarded = [apply, sums](const Space& on, const Input& x, const Output& y) {
    try {
      apply(on, x, y);
    } catch (...) {
      sums->hold(std::current_exception());
    }
  };
  detail::together(ranks, [&] { own_->set_preconditioner(space, apply ? guarded : apply); });
}

template <class Space, class Scalar>
void DistributedCgPlan<Space, Scalar>::update_values(const Space& space, const Input& values) {
  detail::halo_of(halo_).update_values(space, values, [&](const Input& own) { own_->update_values(space, own); });
}

template <class Space, class Scalar>
void DistributedCgPlan<Space, Scalar>::update_values(const Space& space, const Input& own_values,
                                                     const Input& halo_values) {
  detail::halo_of(halo_).update_values(space, own_values, halo_values,
                                       [&](const Input& own) { own_->update_values(space, own); });
}

template <class Space, class Scalar>
CgResult DistributedCgPlan<Space, Scalar>::solve(const Space& space, const Input& b, const Output& x,
                                                 const CgOptions& options) {
  const detail::Halo<Space, Scalar>& halo = detail::halo_of(halo_);
  detail::together(halo.ranks(), [&] { halo.check("b", b, "x", x); });
  detail::require_same_rule(halo.ranks(), options);
  return own_->solve(space, b, x, options);
}

template <class Space, class Scalar>
std::string DistributedCgPlan<Space, Scalar>::explanation() const {
  return own_->explanation();
}

template <class Space, class Scalar>
std::size_t DistributedCgPlan<Space, Scalar>::bytes_moved() const {
  return own_->bytes_moved() + detail::halo_of(halo_).bytes_moved();
}

template <class Space, class Scalar>
HaloShape DistributedCgPlan<Space, Scalar>::halo() const {
  return detail::halo_of(halo_).shape();
}

template <class Space, class Scalar>
Traffic DistributedCgPlan<Space, Scalar>::traffic() const {
  return detail::halo_of(halo_).ranks().traffic();
}

#define HEDDLE_INSTANTIATE(Space, Scalar) template class DistributedCgPlan<Space, Scalar>;
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
