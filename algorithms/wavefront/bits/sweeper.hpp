// Sets up and runs passes down the matrix: their band, tile, workers and memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "heddle/algorithms/wavefront/bits/alphabet.hpp"
#include "heddle/algorithms/wavefront/tile.hpp"

namespace heddle::detail::bits {

/// The distances along a row, on the host. Beyond `last` they rise by one a column.
struct Edge {
  int row = 0;
  int first = 0;
  int last = 0;
  std::int64_t first_score = 0;
  const std::uint8_t* drops = nullptr;  ///< from `first` on
};

/// A cell, and the most that a path to it may cost.
struct Target {
  int row;
  int column;
  std::int64_t bound;
};

struct Pass {
  int row = 0;             ///< where it ended: above the target, if every cell there was dead
  std::int64_t score = 0;  ///< the least that a path through that row looked like costing; exact if within the bound
  std::vector<Edge> edges;
  std::shared_ptr<std::uint8_t> storage;  ///< of the edges' drops
  Tile tile;
  int workers = 1;
  std::int64_t cells = 0;
};

/// Hears the share of a pass's rows that is done.
using RowProgress = std::function<void(double)>;

class Sweeper {
 public:
  Sweeper(const Engine& engine, Measure measure, CodedPair codes, Tile tile)
      : engine_(engine), measure_(measure), shape_(engine.shape(measure)), codes_(std::move(codes)), tile_(tile) {}

  /// From the matrix's corner to the target. With `save`, a pass that gets there also gives edges.
  Pass measure(const Target& target, bool save, const RowProgress& progress) const;

  /// Edges between `top` and a target whose bound is its distance, which must be more than a strip apart.
  Pass divide(const Edge& top, const Target& target) const;

  const CodedPair& codes() const { return codes_; }
  int height() const { return shape_.height; }

 private:
  Pass run(const Edge& top, const Target& target, bool whole, bool save, const RowProgress& progress) const;
  void choose_tile(Pass& pass, int strips, std::int64_t band, bool narrowing, std::size_t table_size) const;
  void launch(Sweep sweep, const Pass& pass, int strips, std::int64_t band, const RowProgress& progress) const;

  const Engine& engine_;
  Measure measure_;
  StripShape shape_;
  CodedPair codes_;
  Tile tile_;
};

}  // namespace heddle::detail::bits
