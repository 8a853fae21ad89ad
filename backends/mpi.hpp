// The calls to MPI, all through its C interface. Heddle talks on a duplicate of the caller's communicator, so its
// messages never meet the caller's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <mpi.h>

namespace heddle {

/// What one rank has sent and waited for. The counts are exact and the times measured.
struct Traffic {
  std::int64_t messages = 0;  ///< sent in halo exchanges
  std::int64_t bytes_sent = 0;
  std::int64_t bytes_received = 0;
  std::int64_t reductions = 0;   ///< sums and checks over all ranks
  double halo_seconds = 0;       ///< spent in MPI; a GPU may work meanwhile
  double reduction_seconds = 0;  ///< most of which is the wait for the slowest rank

  Traffic operator+(const Traffic& more) const {
    return {messages + more.messages,     bytes_sent + more.bytes_sent,     bytes_received + more.bytes_received,
            reductions + more.reductions, halo_seconds + more.halo_seconds, reduction_seconds + more.reduction_seconds};
  }
};

namespace detail {

/// Whether MPI has been initialized and not yet finalized.
bool mpi_is_running();

/// Every call but the accessors is collective. If the communicator's handler lets an error of MPI return, it is thrown
/// as std::runtime_error.
class Communicator {
 public:
  enum class Part { all, this_machine };

  explicit Communicator(MPI_Comm ranks, Part part = Part::all);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  Traffic& traffic() const { return traffic_; }

  void barrier() const;

  /// Whether every rank calls this within about that time. After false, the communicator is of no further use.
  bool all_arrive(double seconds) const;

  /// In place.
  void sum(double* values, int count) const;
  void sum(std::int64_t* values, int count) const;

  template <class T>
  T sum(T value) const {
    sum(&value, 1);
    return value;
  }

  std::int64_t least(std::int64_t value) const;

  /// Each element's sum over the ranks below this one.
  std::vector<std::int64_t> sums_below(const std::vector<std::int64_t>& values) const;

  template <class T>
  void broadcast(T& value, int root = 0) const {
    broadcast_bytes(&value, sizeof(T), root);
  }
  void broadcast(std::string& text, int root = 0) const;

  template <class T>
  std::vector<T> gather_all(const T& value) const {
    std::vector<T> values(size_);
    gather_bytes(&value, sizeof(T), values.data());
    return values;
  }

  /// How many items each rank has for this one, from how many this one has for each.
  std::vector<int> exchange_counts(const std::vector<int>& counts) const;

  /// Items lie in the order of the ranks on both sides, and are fewer than 2^31 in all.
  void exchange(const void* sent, const std::vector<int>& sent_counts, void* received,
                const std::vector<int>& received_counts, std::size_t item_bytes) const;

  /// Rank 0's items, `counts` of them to each rank.
  void scatter(const void* sent, const std::vector<int>& counts, void* received, std::size_t item_bytes) const;

 private:
  void reduce(void* values, int count, MPI_Datatype type, MPI_Op operation) const;
  void broadcast_bytes(void* bytes, std::size_t count, int root) const;
  void gather_bytes(const void* bytes, std::size_t count, void* all) const;

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  mutable Traffic traffic_;
};

/// The same messages between the same buffers, again and again, with other work between start() and finish().
class NeighborExchange {
 public:
  /// The arguments are those of Communicator::exchange. The communicator and the buffers must outlive this.
  NeighborExchange(const Communicator& ranks, const void* sent, const std::vector<int>& sent_counts, void* received,
                   const std::vector<int>& received_counts, std::size_t item_bytes);
  ~NeighborExchange();
  NeighborExchange(const NeighborExchange&) = delete;
  NeighborExchange& operator=(const NeighborExchange&) = delete;

  void start();
  void finish();

  /// The ranks that this one sends to or receives from.
  int neighbors() const { return neighbors_; }

 private:
  Traffic& traffic_;
  Traffic each_time_;
  int neighbors_ = 0;
  MPI_Datatype item_ = MPI_DATATYPE_NULL;
  std::vector<MPI_Request> requests_;
};

}  // namespace detail
}  // namespace heddle
