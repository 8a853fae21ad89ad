// Steps that all ranks take together: failing, sending items to their owners, and asking owners for answers.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "heddle/backends/mpi.hpp"
#include "heddle/core/error.hpp"

namespace heddle::detail {

/// Runs `action`, which must not communicate. If it throws on any rank, every rank throws the error of the lowest such
/// one: an InputError, OperandError or Declined as that, and anything else as Error.
void together(const Communicator& ranks, const std::function<void()>& action);

/// The same for what some ranks may have caught earlier.
void share_fault(const Communicator& ranks, const std::exception_ptr& fault);

/// Items in the order of the ranks that they are for, or that they came from.
template <class T>
struct Parcels {
  std::vector<T> items;
  std::vector<int> counts;
};

template <class T>
Parcels<T> exchange(const Communicator& ranks, const Parcels<T>& sent) {
  Parcels<T> received{{}, ranks.exchange_counts(sent.counts)};
  together(ranks, [&] {
    const std::int64_t total = std::accumulate(received.counts.begin(), received.counts.end(), std::int64_t{0});
    if (total > std::numeric_limits<int>::max()) throw OperandError("the other ranks have over 2^31 items for it");
    received.items.resize(total);
  });
  ranks.exchange(sent.items.data(), sent.counts, received.items.data(), received.counts, sizeof(T));
  return received;
}

/// Sorts items by rank_of(item), keeping their order otherwise. `places`, if given, gets where each has gone.
template <class T, class RankOf>
Parcels<T> parcels_of(const Communicator& ranks, const std::vector<T>& items, const RankOf& rank_of,
                      std::vector<int>* places = nullptr) {
  Parcels<T> parcels{std::vector<T>(items.size()), std::vector<int>(ranks.size())};
  std::vector<int> goals(items.size());
  for (std::size_t at = 0; at < items.size(); ++at) ++parcels.counts[goals[at] = rank_of(items[at])];
  std::vector<int> cursors(ranks.size());
  std::partial_sum(parcels.counts.begin(), parcels.counts.end() - 1, cursors.begin() + 1);
  for (std::size_t at = 0; at < items.size(); ++at) parcels.items[goals[at] = cursors[goals[at]]++] = items[at];
  if (places != nullptr) *places = std::move(goals);
  return parcels;
}

/// Sends each item to rank_of(item), and returns those that arrive: rank 0's first, and each rank's in its order.
template <class T, class RankOf>
std::vector<T> route(const Communicator& ranks, const std::vector<T>& items, const RankOf& rank_of) {
  return exchange(ranks, parcels_of(ranks, items, rank_of)).items;
}

/// For each key, what answer(key) gives on rank_of(key).
template <class Answer, class RankOf, class Reply>
std::vector<Answer> ask(const Communicator& ranks, const std::vector<std::int64_t>& keys, const RankOf& rank_of,
                        const Reply& answer) {
  std::vector<int> places;
  const Parcels<std::int64_t> questions = exchange(ranks, parcels_of(ranks, keys, rank_of, &places));
  Parcels<Answer> replies{{}, questions.counts};
  replies.items.reserve(questions.items.size());
  for (const std::int64_t key : questions.items) replies.items.push_back(answer(key));
  replies = exchange(ranks, replies);
  std::vector<Answer> answers(keys.size());
  for (std::size_t at = 0; at < keys.size(); ++at) answers[at] = replies.items[places[at]];
  return answers;
}

}  // namespace heddle::detail
