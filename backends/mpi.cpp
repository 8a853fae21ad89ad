#include "heddle/backends/mpi.hpp"

#include <array>
#include <chrono>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace heddle::detail {
namespace {

void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error("MPI failed: " + std::string(text.data(), length));
}

// Counting in items, not bytes, lets a message pass 2 GB.
MPI_Datatype new_item_type(std::size_t bytes) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type));
  check_mpi(MPI_Type_commit(&type));
  return type;
}

std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size());
  std::partial_sum(counts.begin(), counts.end() - 1, starts.begin() + 1);
  return starts;
}

}  // namespace

bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

Communicator::Communicator(MPI_Comm ranks, Part part) {
  check_mpi(part == Part::all ? MPI_Comm_dup(ranks, &handle_)
                              : MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &handle_));
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  if (mpi_is_running()) MPI_Comm_free(&handle_);
}

void Communicator::barrier() const { check_mpi(MPI_Barrier(handle_)); }

bool Communicator::all_arrive(double seconds) const {
  constexpr std::chrono::duration<double> nap(0.002);
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Ibarrier(handle_, &request));
  // Naps are counted in place of reading a clock, so that a job which is suspended does not run out of time.
  for (auto naps = static_cast<int>(seconds / nap.count()); naps > 0; --naps) {
    int arrived = 0;
    check_mpi(MPI_Test(&request, &arrived, MPI_STATUS_IGNORE));
    if (arrived != 0) return true;
    std::this_thread::sleep_for(nap);
  }
  return false;
}

void Communicator::reduce(void* values, int count, MPI_Datatype type, MPI_Op operation) const {
  const double start = MPI_Wtime();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, handle_));
  traffic_.reduction_seconds += MPI_Wtime() - start;
  ++traffic_.reductions;
}

void Communicator::sum(double* values, int count) const { reduce(values, count, MPI_DOUBLE, MPI_SUM); }

void Communicator::sum(std::int64_t* values, int count) const { reduce(values, count, MPI_INT64_T, MPI_SUM); }

std::int64_t Communicator::least(std::int64_t value) const {
  reduce(&value, 1, MPI_INT64_T, MPI_MIN);
  return value;
}

std::vector<std::int64_t> Communicator::sums_below(const std::vector<std::int64_t>& values) const {
  std::vector<std::int64_t> sums(values.size());
  check_mpi(MPI_Scan(values.data(), sums.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM, handle_));
  for (std::size_t index = 0; index < sums.size(); ++index) sums[index] -= values[index];
  return sums;
}

void Communicator::broadcast_bytes(void* bytes, std::size_t count, int root) const {
  check_mpi(MPI_Bcast(bytes, static_cast<int>(count), MPI_BYTE, root, handle_));
}

void Communicator::broadcast(std::string& text, int root) const {
  std::size_t size = text.size();
  broadcast(size, root);
  text.resize(size);
  broadcast_bytes(text.data(), size, root);
}

void Communicator::gather_bytes(const void* bytes, std::size_t count, void* all) const {
  check_mpi(MPI_Allgather(bytes, static_cast<int>(count), MPI_BYTE, all, static_cast<int>(count), MPI_BYTE, handle_));
}

std::vector<int> Communicator::exchange_counts(const std::vector<int>& counts) const {
  std::vector<int> incoming(size_);
  check_mpi(MPI_Alltoall(counts.data(), 1, MPI_INT, incoming.data(), 1, MPI_INT, handle_));
  return incoming;
}

void Communicator::exchange(const void* sent, const std::vector<int>& sent_counts, void* received,
                            const std::vector<int>& received_counts, std::size_t item_bytes) const {
  MPI_Datatype item = new_item_type(item_bytes);
  const int status = MPI_Alltoallv(sent, sent_counts.data(), starts_of(sent_counts).data(), item, received,
                                   received_counts.data(), starts_of(received_counts).data(), item, handle_);
  MPI_Type_free(&item);
  check_mpi(status);
}

void Communicator::scatter(const void* sent, const std::vector<int>& counts, void* received,
                           std::size_t item_bytes) const {
  MPI_Datatype item = new_item_type(item_bytes);
  const int status =
      MPI_Scatterv(sent, counts.data(), starts_of(counts).data(), item, received, counts[rank_], item, 0, handle_);
  MPI_Type_free(&item);
  check_mpi(status);
}

NeighborExchange::NeighborExchange(const Communicator& ranks, const void* sent, const std::vector<int>& sent_counts,
                                   void* received, const std::vector<int>& received_counts, std::size_t item_bytes)
    : traffic_(ranks.traffic()), item_(new_item_type(item_bytes)) {
  const auto bytes = static_cast<std::int64_t>(item_bytes);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (received_counts[rank] == 0) continue;
    check_mpi(MPI_Recv_init(static_cast<char*>(received) + each_time_.bytes_received, received_counts[rank], item_,
                            rank, 0, ranks.handle(), &requests_.emplace_back()));
    each_time_.bytes_received += received_counts[rank] * bytes;
  }
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (received_counts[rank] != 0 || sent_counts[rank] != 0) ++neighbors_;
    if (sent_counts[rank] == 0) continue;
    check_mpi(MPI_Send_init(static_cast<const char*>(sent) + each_time_.bytes_sent, sent_counts[rank], item_, rank, 0,
                            ranks.handle(), &requests_.emplace_back()));
    each_time_.bytes_sent += sent_counts[rank] * bytes;
    ++each_time_.messages;
  }
}

NeighborExchange::~NeighborExchange() {
  if (!mpi_is_running()) return;
  for (MPI_Request& request : requests_) MPI_Request_free(&request);
  MPI_Type_free(&item_);
}

void NeighborExchange::start() {
  if (requests_.empty()) return;
  const double start = MPI_Wtime();
  const auto count = static_cast<int>(requests_.size());
  check_mpi(MPI_Startall(count, requests_.data()));
  // Most libraries move a long message only after a handshake, which they answer only when called.
  int done = 0;
  check_mpi(MPI_Testall(count, requests_.data(), &done, MPI_STATUSES_IGNORE));
  traffic_.halo_seconds += MPI_Wtime() - start;
}

void NeighborExchange::finish() {
  if (requests_.empty()) return;
  const double start = MPI_Wtime();
  check_mpi(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
  traffic_.halo_seconds += MPI_Wtime() - start;
  traffic_.messages += each_time_.messages;
  traffic_.bytes_sent += each_time_.bytes_sent;
  traffic_.bytes_received += each_time_.bytes_received;
}

}  // namespace heddle::detail
