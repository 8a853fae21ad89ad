#include "heddle/algorithms/sparse/distributed/spmv.hpp"

#include "heddle/algorithms/sparse/distributed/halo.hpp"
#include "heddle/algorithms/sparse/format.hpp"

namespace heddle {

template <class Space, class Scalar>
DistributedSpmvPlan<Space, Scalar>::DistributedSpmvPlan(const Space& space, MPI_Comm ranks,
                                                        const detail::FetchRows<Space, Scalar>& fetch,
                                                        const SpmvOptions& product, const DistributedOptions& options)
    : check_operands_(options.check_operands) {
  using Halo = detail::Halo<Space, Scalar>;
  halo_ = std::make_unique<Halo>(space, ranks, fetch, options, [&](const typename Halo::Block& block) {
    own_.emplace(space, block, detail::options_for(block, product));
  });
}

template <class Space, class Scalar>
DistributedSpmvPlan<Space, Scalar>::DistributedSpmvPlan(DistributedSpmvPlan&&) noexcept = default;

template <class Space, class Scalar>
DistributedSpmvPlan<Space, Scalar>& DistributedSpmvPlan<Space, Scalar>::operator=(DistributedSpmvPlan&&) noexcept =
    default;

template <class Space, class Scalar>
DistributedSpmvPlan<Space, Scalar>::~DistributedSpmvPlan() = default;

template <class Space, class Scalar>
void DistributedSpmvPlan<Space, Scalar>::apply(const Space& space, Scalar alpha, const Input& x, Scalar beta,
                                               const Output& y) const {
  const detail::ScopedRegion region("heddle::distributed::spmv");
  detail::Halo<Space, Scalar>& halo = detail::halo_of(halo_);
  const auto check = [&] { halo.check("x", x, "y", y); };
  check_operands_ ? detail::together(halo.ranks(), std::cref(check)) : check();
  halo.start(space, x);
  own_->apply(space, alpha, x, beta, y);
  halo.finish(space, alpha, y);
}

template <class Space, class Scalar>
void DistributedSpmvPlan<Space, Scalar>::update_values(const Space& space, const Input& values) {
  detail::halo_of(halo_).update_values(space, values, [&](const Input& own) { own_->update_values(space, own); });
}

template <class Space, class Scalar>
void DistributedSpmvPlan<Space, Scalar>::update_values(const Space& space, const Input& own_values,
                                                       const Input& halo_values) {
  detail::halo_of(halo_).update_values(space, own_values, halo_values,
                                       [&](const Input& own) { own_->update_values(space, own); });
}

template <class Space, class Scalar>
SpmvVariant DistributedSpmvPlan<Space, Scalar>::variant() const {
  return own_->variant();
}

template <class Space, class Scalar>
std::string DistributedSpmvPlan<Space, Scalar>::explanation() const {
  return own_->explanation();
}

template <class Space, class Scalar>
std::size_t DistributedSpmvPlan<Space, Scalar>::bytes_moved() const {
  return own_->bytes_moved() + detail::halo_of(halo_).bytes_moved();
}

template <class Space, class Scalar>
HaloShape DistributedSpmvPlan<Space, Scalar>::halo() const {
  return detail::halo_of(halo_).shape();
}

template <class Space, class Scalar>
Traffic DistributedSpmvPlan<Space, Scalar>::traffic() const {
  return detail::halo_of(halo_).ranks().traffic();
}

#define HEDDLE_INSTANTIATE(Space, Scalar) template class DistributedSpmvPlan<Space, Scalar>;
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_COMPLEX_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
