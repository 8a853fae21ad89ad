#include "heddle/algorithms/sparse/distributed/halo.hpp"

#include <limits>

#include "heddle/algorithms/sparse/format.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle::detail {

template <class Scalar>
struct PackHalo {
  const std::int32_t* columns;
  const Scalar* x;
  Scalar* sent;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t at) const { sent[at] = x[columns[at]]; }
};

template <class Scalar>
struct AddHaloSums {
  const std::int32_t* rows;
  const Scalar* sums;
  Scalar* y;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t at) const { y[rows[at]] += sums[at]; }
};

namespace {

MPI_Comm usable(MPI_Comm ranks) {
  if (!mpi_is_running()) throw OperandError("MPI is not initialized");
  if (ranks == MPI_COMM_NULL) throw OperandError("the communicator is MPI_COMM_NULL");
  return ranks;
}

// Returns the number of the rank's own columns.
template <class Scalar>
std::int64_t check_rows(const HostRows<Scalar>& matrix) {
  using std::to_string;
  const HostArray<const std::int64_t>& offsets = matrix.row_offsets;
  const auto rows = static_cast<std::int64_t>(std::max<std::size_t>(offsets.size(), 1) - 1);
  const auto entries = static_cast<std::int64_t>(matrix.values.size());
  const std::int64_t columns = matrix.own_columns ? *matrix.own_columns : rows;
  if (rows > max_dimension || columns < 0 || columns > max_dimension)
    throw OperandError("a rank cannot have " + to_string(rows) + " rows and " + to_string(columns) + " own columns");
  if (matrix.column_indices.size() != matrix.values.size()) {
    throw OperandError("column_indices has " + to_string(matrix.column_indices.size()) + " elements, but values has " +
                       to_string(entries));
  }
  const bool none = offsets.size() == 0;
  if (none
          ? entries != 0
          : offsets[0] != 0 || offsets[rows] != entries || !std::is_sorted(offsets.data(), offsets.data() + rows + 1)) {
    throw OperandError("row_offsets must rise from 0 to the number of entries, " + to_string(entries));
  }
  return columns;
}

// The own block is left for its plan to check.
template <class Space, class Scalar>
BlockPattern checked_halo(const Space& space, const SplitRows<Space, Scalar>& matrix) {
  using std::to_string;
  const auto& halo = matrix.halo;
  if (halo.rows() != matrix.own.rows() || static_cast<std::size_t>(halo.columns()) != matrix.halo_columns.size()) {
    throw OperandError("halo is " + to_string(halo.rows()) + " by " + to_string(halo.columns()) + ", but own has " +
                       to_string(matrix.own.rows()) + " rows and halo_columns has " +
                       to_string(matrix.halo_columns.size()) + " elements");
  }
  BlockPattern pattern{halo.rows(), halo.columns(), to_host(space, halo.row_offsets()),
                       to_host(space, halo.column_indices())};
  Pattern(pattern.rows, pattern.columns, pattern.offsets, pattern.indices).check(HostThreads(space));
  return pattern;
}

void require_values(const char* name, std::size_t size, std::int64_t entries) {
  if (size == static_cast<std::size_t>(entries)) return;
  throw OperandError(std::string(name) + " has " + std::to_string(size) + " elements, but there are " +
                     std::to_string(entries) + " entries");
}

template <class Space, class Values>
auto block_of(const Space& space, const BlockPattern& pattern, const Values& values,
              std::shared_ptr<const void> owner = {}) {
  return CsrMatrix<typename Space::memory_space, typename Values::non_const_value_type, std::int64_t>(
      pattern.rows, pattern.columns, to_device(space, pattern.offsets), to_device(space, pattern.indices), values,
      std::move(owner));
}

}  // namespace

void require_alike(const Communicator& ranks, const std::string& name, std::int64_t value) {
  if (ranks.least(value) != ~ranks.least(~value)) throw OperandError(name + " is not the same on every rank");
}

template <class Space, class Scalar>
Halo<Space, Scalar>::Halo(const Space& space, MPI_Comm ranks, const FetchRows<Space, Scalar>& fetch,
                          const DistributedOptions& options, const std::function<void(const Block&)>& plan_own)
    : ranks_(usable(ranks)) {
  const ScopedRegion region("heddle::distributed::plan");
  require_alike(ranks_, "check_operands", options.check_operands);
  require_alike(ranks_, "the scalar type", sizeof(Scalar) + is_complex<Scalar>);
  RankRows<Space, Scalar> given;
  std::optional<std::int64_t> first;
  together(ranks_, [&] {
    given = fetch();
    own_columns_ = given.whole ? static_cast<std::int32_t>(check_rows(*given.whole)) : given.split->own.columns();
    first = given.whole ? given.whole->first_column : given.split->first_column;
    if (first && (*first < 0 || *first > std::numeric_limits<std::int64_t>::max() - own_columns_))
      throw OperandError("first_column cannot be " + std::to_string(*first));
  });
  const OwnColumns own{first.value_or(ranks_.sums_below({own_columns_})[0]), own_columns_};
  BlockPattern halo;
  HostArray<const std::int64_t> halo_columns;
  together(ranks_, [&] {
    if (given.whole) given.split = split_rows(space, *given.whole, own);
    given.whole.reset();
    halo = checked_halo<Space, Scalar>(space, *given.split);
    halo_columns = to_host(space, given.split->halo_columns);
  });
  pattern_ = plan_halo(ranks_, halo, halo_columns, own);
  together(ranks_, [&] {
    const SplitRows<Space, Scalar>& matrix = *given.split;
    rows_ = matrix.own.rows();
    own_entries_ = matrix.own.entries();
    halo_entries_ = matrix.halo.entries();
    plan_own(matrix.own);
    remote_.emplace(space,
                    block_of(space, pattern_.remote, matrix.halo.values(), std::make_shared<Block>(matrix.halo)));
    pattern_.remote = {pattern_.remote.rows, pattern_.remote.columns, {}, {}};
    sent_columns_ = to_device(space, to_array("heddle::distributed::sent_columns", pattern_.sent_columns));
    coupled_rows_ = to_device(space, to_array("heddle::distributed::coupled_rows", pattern_.coupled_rows));
    sums_ = allocate<Scalar, Space>("heddle::distributed::sums", coupled_rows_.size());
    sent_.emplace("heddle::distributed::sent", sent_columns_.size(), options.gpu_aware);
    received_.emplace("heddle::distributed::received", pattern_.remote.columns, options.gpu_aware);
    exchange_.emplace(ranks_, sent_->address_for_mpi(), pattern_.sent_counts, received_->address_for_mpi(),
                      pattern_.received_counts, sizeof(Scalar));
  });
  ranks_.traffic() = {};
}

template <class Space, class Scalar>
typename Halo<Space, Scalar>::Values Halo<Space, Scalar>::split_values(const Space& space,
                                                                       const HostArray<const Scalar>& values) const {
  const std::vector<std::int64_t>& places = halo_places_.value();
  const auto own = allocate<Scalar>("heddle::distributed::own_values", values.size() - places.size());
  const auto remote = allocate<Scalar>("heddle::distributed::remote_values", places.size());
  for_each_own_run(HostThreads(space), places, static_cast<std::int64_t>(values.size()),
                   [&](std::int64_t from, std::int64_t to, std::int64_t count) {
                     std::copy_n(values.data() + from, count, own.data() + to);
                   });
  for (std::size_t at = 0; at < places.size(); ++at) remote[at] = values[places[at]];
  return {to_device(space, own), to_device(space, remote)};
}

template <class Space, class Scalar>
SplitRows<Space, Scalar> Halo<Space, Scalar>::split_rows(const Space& space, const HostRows<Scalar>& whole,
                                                         OwnColumns own) {
  SplitPattern pattern = split_pattern(HostThreads(space), whole.row_offsets, whole.column_indices, own);
  halo_places_ = std::move(pattern.halo_entries);
  const Values values = split_values(space, whole.values);
  return {block_of(space, pattern.own, values.own), block_of(space, pattern.halo, values.remote),
          to_device(space, to_array("heddle::distributed::halo_columns", pattern.halo_columns))};
}

template <class Space, class Scalar>
void Halo<Space, Scalar>::update_values(const Space& space, const Input& values, const UpdateOwn& update_own) {
  Values parts;
  together(ranks_, [&] {
    const ScopedRegion region("heddle::distributed::split_values");
    if (!halo_places_) throw OperandError("the plan was given two blocks, and needs the values of each");
    require_values("values", values.size(), own_entries_ + halo_entries_);
    fence(space, "heddle::distributed::update_values");
    parts = split_values(space, to_host(space, values));
  });
  update_values(space, parts.own, parts.remote, update_own);
}

template <class Space, class Scalar>
void Halo<Space, Scalar>::update_values(const Space& space, const Input& own, const Input& halo,
                                        const UpdateOwn& update_own) {
  const ScopedRegion region("heddle::distributed::update_values");
  together(ranks_, [&] {  // apart, so that no rank takes new values if one cannot
    require_values("own_values", own.size(), own_entries_);
    require_values("halo_values", halo.size(), halo_entries_);
  });
  together(ranks_, [&] {
    update_own(own);
    remote_->update_values(space, halo);
  });
}

template <class Space, class Scalar>
void Halo<Space, Scalar>::check(const char* input_name, const Input& input, const char* output_name,
                                const Output& output) const {
  using std::to_string;
  if (input.size() != static_cast<std::size_t>(own_columns_) || output.size() != static_cast<std::size_t>(rows_)) {
    throw OperandError("it has " + to_string(rows_) + " rows and " + to_string(own_columns_) + " own columns, but " +
                       output_name + " has " + to_string(output.size()) + " elements and " + input_name + " has " +
                       to_string(input.size()));
  }
  const std::less<const Scalar*> before;
  if (rows_ != 0 && own_columns_ != 0 && before(input.data(), output.data() + rows_) &&
      before(output.data(), input.data() + own_columns_)) {
    throw OperandError(std::string(input_name) + " and " + output_name + " overlap");
  }
}

template <class Space, class Scalar>
void Halo<Space, Scalar>::start(const Space& space, const Input& x) {
  if (exchange_->neighbors() == 0) return;
  for_each_index(space, "heddle::distributed::pack", {static_cast<std::int64_t>(sent_columns_.size())},
                 PackHalo<Scalar>{sent_columns_.data(), x.data(), sent_->array().data()});
  sent_->hand_to_mpi(space);
  // This also ends the last product's reading of the buffer that is about to be received into.
  fence(space, "heddle::distributed::pack");
  const ScopedRegion region("heddle::distributed::send_halo");
  exchange_->start();
}

template <class Space, class Scalar>
void Halo<Space, Scalar>::finish(const Space& space, Scalar alpha, const Output& y) {
  {
    const ScopedRegion region("heddle::distributed::wait_for_halo");
    exchange_->finish();
  }
  if (sums_.size() == 0 || alpha == Scalar(0)) return;
  received_->take_from_mpi(space);
  if (sums_.size() == y.size()) return remote_->apply(space, alpha, received_->array(), Scalar(1), y);
  remote_->apply(space, alpha, received_->array(), Scalar(0), sums_);
  for_each_index(space, "heddle::distributed::add_halo", {static_cast<std::int64_t>(sums_.size())},
                 AddHaloSums<Scalar>{coupled_rows_.data(), sums_.data(), y.data()});
}

template <class Space, class Scalar>
HaloShape Halo<Space, Scalar>::shape() const {
  return {exchange_->neighbors(), pattern_.remote.columns, static_cast<std::int64_t>(sent_columns_.size()),
          halo_entries_};
}

template <class Space, class Scalar>
std::size_t Halo<Space, Scalar>::bytes_moved() const {
  const std::size_t packing = bytes_of(sent_columns_) + 2 * bytes_of(sent_->array());
  return packing + (sums_.size() == 0 ? 0 : remote_->bytes_moved() + bytes_of(coupled_rows_) + 2 * bytes_of(sums_));
}

#define HEDDLE_INSTANTIATE(Space, Scalar) template class Halo<Space, Scalar>;
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_COMPLEX_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
