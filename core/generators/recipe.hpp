// A generated matrix or graph as a rule, from which any part can be made alone, with 64-bit row numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace heddle::detail {

struct DrawnPair {
  std::int64_t row;
  std::int64_t column;
};

/// A square matrix, given either by rows or by draws.
struct Recipe {
  using Columns = std::vector<std::int64_t>;

  std::int64_t rows = 0;
  /// Appends a row's columns in rising order. It may keep a cache, so each thread calls a copy of its own.
  std::function<void(std::int64_t row, Columns& columns)> columns_of;
  std::function<void(std::int64_t row, const Columns& columns, double* values)> fill;

  /// Without columns_of: an entry for each draw, one drawn twice being kept once.
  std::int64_t draws = 0;
  std::function<DrawnPair(std::int64_t index)> drawn{};

  /// Whether each entry is an undirected edge, loops being left out.
  bool simple_graph = false;
};

/// Why so many rows and entries cannot be taken, if they cannot. It must refuse what 64 bits cannot count. An
/// empty one judges by this process's memory.
using RecipeCheck = std::function<std::optional<std::string>(double rows, double entries)>;

/// What generate_matrix and generate_graph make, the second without `fill`. Both throw InputError.
Recipe matrix_recipe(const std::string& spec, std::uint64_t seed, const RecipeCheck& check);
Recipe graph_recipe(const std::string& spec, std::uint64_t seed, const RecipeCheck& check);

}  // namespace heddle::detail
