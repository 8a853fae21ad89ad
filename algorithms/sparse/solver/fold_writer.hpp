// Writes one thread's windows of a folded matrix, in the encoding that folded_window.hpp describes. It reads the
// compressed rows from memory once, and in that pass checks the columns and the symmetry too. The offsets must be
// sound.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "heddle/algorithms/sparse/solver/folded_window.hpp"
#include "heddle/algorithms/sparse/solver/sweep.hpp"
#include "heddle/algorithms/sparse/value_dictionary.hpp"

namespace heddle::detail {

/// One thread's windows. The arrays are sized for the worst case, but their unused ends are never touched.
template <class Scalar>
struct FoldedShare {
  HostArray<Scalar> values;
  HostArray<std::uint16_t> words;
  std::int64_t used_values = 0;
  std::int64_t used_words = 0;
};

/// Enough nodes for long runs of one length, and few enough for their compressed rows to stay in the second-level
/// cache. A multiple of the lanes.
constexpr int window_nodes(int node_rows) { return 1024 >> node_rows; }

/// Whether the rows from node * size on have the same columns, in aligned runs of `size`.
template <int size>
bool is_node(const Pattern& pattern, std::int64_t node) {
  if constexpr (size > 1) {
    const std::int64_t length = pattern.length(node * size);
    for (int row = 1; row < size; ++row) {
      if (pattern.length(node * size + row) != length) return false;
    }
    const std::int32_t* columns = pattern.indices() + pattern.start(node * size);
    if (length % size != 0 || !std::equal(columns, columns + (size - 1) * length, columns + length)) return false;
    std::uint32_t differences = 0;
    for (std::int64_t at = 0; at < length; at += size) {
      const auto first = static_cast<std::uint32_t>(columns[at]);
      differences |= first % size;
      for (int step = 1; step < size; ++step)
        differences |= static_cast<std::uint32_t>(columns[at + step]) ^ (first + step);
    }
    if (differences != 0) return false;
  }
  return true;
}

template <class Scalar, int size>
class FoldWriter {
 public:
  /// For the nodes from `first` to `end`. Without `fold`, every entry off the diagonal is far.
  FoldWriter(const Pattern& pattern, const Scalar* values, std::int64_t first, std::int64_t end, bool fold,
             FoldedShare<Scalar>& share)
      : pattern_(pattern),
        source_(values),
        first_(first),
        end_(end),
        farthest_(fold ? span - window_nodes(size) : 0),
        share_(share),
        values_(share.values.data()),
        words_(share.words.data()),
        mirrors_(std::min(span, end)) {}

  /// Adds the next window, unless the matrix does not suit or the arrays are full.
  bool add_window(std::int64_t first, std::int64_t end, FoldedWindow<Scalar>& window, Reach& reach) {
    window = {values_, words_, std::max(first_, end - span)};
    least_read_ = least_written_ = most_read_ = first;
    folded_.clear();
    far_.clear();
    nodes_.resize(end - first);
    std::int64_t entries = 0;
    for (std::int64_t node = first; node < end; ++node) {
      Node& own = nodes_[node - first];
      if (node + nodes_ahead < end_) fetch_mirrors(node + nodes_ahead);
      if (!is_node<size>(pattern_, node) || !scan(node, own)) return false;
      const int far = own.near + own.length - own.past;
      if (own.diagonal != own.near) folded_.emplace_back(node - first, own.diagonal - own.near);
      if (far != 0) far_.emplace_back(node - first, far);
      entries += 1 + own.diagonal - own.near + far;
    }
    share_.used_values = values_ - share_.values.data() + entries * size * size;
    if (share_.used_values >= static_cast<std::int64_t>(share_.values.size())) return false;

    for (const Node& own : nodes_) copy_values(own, own.diagonal, own.diagonal + 1);
    write_runs(folded_, first - window.base, [this, base = window.base](const Node& own) {
      const std::int32_t* columns = pattern_.indices() + own.start;
      std::uint16_t* out = words_;
      for (int entry = own.near; entry < own.diagonal; ++entry)
        *out++ = static_cast<std::uint16_t>(node_of(columns[entry * size]) - base);
      words_ = out;
      copy_values(own, own.near, own.diagonal);
    });
    write_runs(far_, first - window.base, [this](const Node& own) {
      copy_far(own, 0, own.near);
      copy_far(own, own.past, own.length);
    });
    share_.used_words = words_ - share_.words.data();
    reach = {std::min(least_read_, least_written_) * size, most_read_ * size, least_written_ * size};
    return true;
  }

  /// After the last window: whether every near entry above the diagonal was found to be a mirror.
  bool symmetric() const { return unmatched_ == 0; }

 private:
  static constexpr std::int64_t span = 1 << 16;
  static constexpr int nodes_ahead = size == 1 ? 8 : 2;

  // Counted in entries: those before `near` and from `past` on are far.
  struct Node {
    std::int64_t start;
    int near;
    int diagonal;
    int past;
    int length;
  };

  struct Listed {
    Listed(std::int64_t node, int entries) : place(static_cast<int>(node)), length(entries) {}
    int place;  // within the window
    int length;
  };

  // A negative column becomes one past the end.
  static std::int64_t node_of(std::int32_t column) { return static_cast<std::uint32_t>(column) / size; }

  std::int64_t& mirror_of(std::int64_t node) { return mirrors_[node & (span - 1)]; }

  bool scan(std::int64_t node, Node& own) {
    const std::int64_t start = pattern_.start(node * size);
    const std::int64_t row_length = pattern_.start(node * size + 1) - start;
    if (row_length == 0 || row_length / size >= span) return false;
    const auto length = static_cast<int>(row_length / size);
    const std::int32_t* const columns = pattern_.indices() + start;
    const std::int64_t low = std::max(first_, node - farthest_);
    const std::int64_t high = std::min(end_ - 1, node + farthest_);
    fetch_stream(source_, start, row_length * size);
    fetch_stream(pattern_.indices(), start, row_length * size);

    int past = length;
    for (; past > 0 && node_of(columns[(past - 1) * size]) > high; --past)
      most_read_ = std::max(most_read_, node_of(columns[(past - 1) * size]));
    // The last of the rest then stops both of the loops below.
    if (past == 0 || node_of(columns[(past - 1) * size]) < node || most_read_ * size >= pattern_.rows()) return false;
    int entry = 0;
    for (; node_of(columns[entry * size]) < low; ++entry)
      least_read_ = std::min(least_read_, node_of(columns[entry * size]));
    const int near = entry;

    least_written_ = std::min(least_written_, node_of(columns[near * size]));
    if (!match_mirrors(node, low, start, row_length, entry)) return false;
    mirror_of(node) = start + (entry + 1) * size;
    unmatched_ += (past - entry - 1) - (entry - near);
    own = {start, near, entry, past, length};
    return node_of(columns[entry * size]) == node;
  }

  // Going down the rows, the mirrors of a node's column come in the order of its row, so a cursor finds each. One that
  // runs off its row meets a column no greater than the next node, which cannot match. Moves `entry` to the diagonal.
  bool match_mirrors(std::int64_t node, std::int64_t low, std::int64_t start, std::int64_t row_length, int& entry) {
    const std::int32_t* const indices = pattern_.indices();
    const Scalar* const source = source_;
    std::int64_t* const mirrors = mirrors_.data();
    std::int64_t at = start + entry * size;
    std::uint64_t differences = 0;
    for (std::int64_t other; (other = node_of(indices[at])) < node; low = other, at += size) {
      if (other < low) return false;
      const std::int64_t mirror = mirrors[other & (span - 1)];
      if (indices[mirror] != node * size) return false;
      mirrors[other & (span - 1)] = mirror + size;
      const std::int64_t other_length = size > 1 ? pattern_.length(other * size) : 0;
      for (int row = 0; row < size; ++row) {
        for (int column = 0; column < size; ++column)
          differences |=
              bits_of(source[at + row * row_length + column]) ^ bits_of(source[mirror + column * other_length + row]);
      }
    }
    entry = static_cast<int>((at - start) / size);
    return differences == 0;
  }

  // The count of lines is rounded so that a mesh's rows seldom differ in it.
  template <class T>
  static void fetch_stream(const T* array, std::int64_t start, std::int64_t entries) {
    constexpr std::int64_t ahead = 512;
    constexpr std::int64_t at_once = 32;
    for (std::int64_t first = ahead; first < ahead + entries; first += at_once) {
      for (std::int64_t line = 0; line < at_once * std::int64_t{sizeof(T)}; line += cache_line_bytes)
        prefetch(array + start, first * std::int64_t{sizeof(T)} + line);
    }
  }

  // A node's first columns are the farthest back, and the rows of their mirrors have left the second-level cache.
  void fetch_mirrors(std::int64_t node) {
    constexpr int farthest_entries = 4;
    const std::int64_t start = pattern_.start(node * size);
    if (start + farthest_entries * size > pattern_.entries()) return;
    for (int entry = 0; entry < farthest_entries; ++entry) {
      const std::int64_t other = std::min(node_of(pattern_.indices()[start + entry * size]), node);
      const std::int64_t mirror = mirror_of(other);
      prefetch(pattern_.indices() + mirror);
      for (int row = 0; row < size; ++row)
        prefetch(source_ + mirror, row * pattern_.length(other * size) * std::int64_t{sizeof(Scalar)});
    }
  }

  void copy_values(const Node& own, int begin, int end) {
    Scalar* out = values_;
    for (int entry = begin; entry < end; ++entry) {
      for (int row = 0; row < size; ++row, out += size)
        std::memcpy(out, source_ + own.start + (row * own.length + entry) * size, size * sizeof(Scalar));
    }
    values_ = out;
  }

  void copy_far(const Node& own, int begin, int end) {
    for (int entry = begin; entry < end; ++entry, words_ += 2) {
      const auto column = static_cast<std::uint32_t>(node_of(pattern_.indices()[own.start + entry * size]));
      std::memcpy(words_, &column, sizeof column);
    }
    copy_values(own, begin, end);
  }

  // A counting sort by length, in which equals keep their order.
  template <class WriteEntries>
  void write_runs(const std::vector<Listed>& listed, std::int64_t first, const WriteEntries& write_entries) {
    int longest = 0;
    for (const Listed& node : listed) longest = std::max(longest, node.length);
    ends_.assign(longest + 2, 0);
    for (const Listed& node : listed) ++ends_[node.length + 1];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    sorted_.resize(listed.size());
    for (const Listed& node : listed) sorted_[ends_[node.length]++] = node.place;
    for (int length = 1; length <= longest; ++length) {
      if (ends_[length] == ends_[length - 1]) continue;
      *words_++ = static_cast<std::uint16_t>(length);
      *words_++ = static_cast<std::uint16_t>(ends_[length] - ends_[length - 1]);
      for (int at = ends_[length - 1]; at < ends_[length]; ++at) {
        *words_++ = static_cast<std::uint16_t>(first + sorted_[at]);
        write_entries(nodes_[sorted_[at]]);
      }
    }
    *words_++ = 0;
  }

  const Pattern& pattern_;
  const Scalar* source_;
  std::int64_t first_;
  std::int64_t end_;
  std::int64_t farthest_;
  FoldedShare<Scalar>& share_;
  Scalar* values_;
  std::uint16_t* words_;
  std::vector<std::int64_t> mirrors_;  // a ring: for each recent node, the place of its first entry not yet matched
  std::int64_t unmatched_ = 0;

  // Of the window in hand.
  std::int64_t least_read_ = 0;
  std::int64_t least_written_ = 0;
  std::int64_t most_read_ = 0;
  std::vector<Node> nodes_;
  std::vector<Listed> folded_;
  std::vector<Listed> far_;
  std::vector<int> ends_;
  std::vector<int> sorted_;
};

}  // namespace heddle::detail
