// The generators' names, arguments and sizes.
#include "heddle/core/generators/generate.hpp"

#include <algorithm>
#include <cmath>

#include "heddle/core/generators/families.hpp"
#include "heddle/core/generators/spec.hpp"

namespace heddle {
namespace {

using detail::Randomness;
using Numbers = std::vector<std::int32_t>;

struct Size {
  double rows;
  double per_row;
  int peak_bytes_per_entry = 16;  // the matrix, and its values again in f32
};

struct Generator {
  std::string name;
  std::string arguments;
  std::string summary;
  Numbers defaults;  // of the arguments after the first
  std::function<Size(const Numbers&)> size;
  std::function<detail::Recipe(const Numbers&, const Randomness&)> make;
};

Generator stencil_generator(int points, int dimensions) {
  return {"stencil" + std::to_string(points),
          "N",
          std::to_string(points) + "-point stencil on N^" + std::to_string(dimensions) + " points, positive definite",
          {},
          [=](const Numbers& n) {
            return Size{std::pow(n[0], dimensions), 1.0 * points};
          },
          [=](const Numbers& n, const Randomness& random) { return detail::stencil(points, n[0], random); }};
}

Size graph_size(const Numbers& n) { return {std::exp2(n[0]), 1.0 * n[1], detail::assembly_bytes_per_entry}; }

const std::vector<Generator>& generators() {
  constexpr std::int32_t whole_band = std::numeric_limits<std::int32_t>::max();
  static const std::vector<Generator> all{
      stencil_generator(5, 2),
      stencil_generator(9, 2),
      stencil_generator(7, 3),
      stencil_generator(27, 3),
      {"fem",
       "N[:BLOCK]",
       "irregular mesh of N^3 nodes, BLOCK (3) unknowns each, positive definite",
       {3},
       [](const Numbers& n) {
         return Size{std::pow(n[0], 3) * n[1], 16.0 * n[1]};
       },
       [](const Numbers& n, const Randomness& random) { return detail::finite_elements(n[0], n[1], random); }},
      {"banded",
       "ROWS[:HALF[:PER_ROW]]",
       "HALF (8) diagonals each side: all, or about PER_ROW entries a row",
       {8, whole_band},
       [](const Numbers& n) {
         return Size{1.0 * n[0], std::min({2.0 * n[1] + 1, 1.0 * n[2], 1.0 * n[0]})};
       },
       [](const Numbers& n, const Randomness& random) {
         return detail::banded(n[0], std::min(n[0], n[1]), n[2], random);
       }},
      {"hubs",
       "ROWS[:COUNT]",
       "COUNT (8) half-full rows, then short ones near the diagonal",
       {8},
       [](const Numbers& n) {
         return Size{1.0 * n[0], 4.5 + std::min(n[0], n[1]) / 2.0};
       },
       [](const Numbers& n, const Randomness& random) { return detail::hubs(n[0], n[1], random); }},
      {"rmat",
       "SCALE[:DEGREE]",
       "power-law graph of 2^SCALE rows, DEGREE (8) draws a row",
       {8},
       graph_size,
       [](const Numbers& n, const Randomness& random) { return detail::rmat(n[0], n[1], random); }},
      {"uniform",
       "SCALE[:DEGREE]",
       "uniformly random graph of 2^SCALE rows, DEGREE (8) draws a row",
       {8},
       graph_size,
       [](const Numbers& n, const Randomness& random) { return detail::uniform(n[0], n[1], random); }},
  };
  return all;
}

const Generator* find_generator(const std::string& name) {
  const auto found = std::find_if(generators().begin(), generators().end(),
                                  [&](const Generator& generator) { return generator.name == name; });
  return found == generators().end() ? nullptr : &*found;
}

}  // namespace

std::vector<GeneratorUsage> matrix_generators() {
  std::vector<GeneratorUsage> usages;
  for (const Generator& generator : generators())
    usages.push_back({generator.name + ":" + generator.arguments, generator.summary});
  return usages;
}

bool is_generator(const std::string& spec) { return find_generator(detail::generator_name(spec)) != nullptr; }

detail::Recipe detail::matrix_recipe(const std::string& spec, std::uint64_t seed, const RecipeCheck& check) {
  const Generator* generator = find_generator(generator_name(spec));
  if (generator == nullptr) {
    std::string names;
    for (const Generator& known : generators()) names += (names.empty() ? "" : ", ") + known.name;
    throw InputError(spec, "there is no such generator; there are " + names);
  }
  const auto [numbers, constant] = parse_spec(spec, generator->name + ":" + generator->arguments, generator->defaults);
  const Size size = generator->size(numbers);
  const double entries = size.rows * size.per_row;
  const auto cause =
      check ? check(size.rows, entries) : why_too_large(size.rows, size.rows, entries, size.peak_bytes_per_entry);
  if (cause) throw InputError(spec, *cause);
  return generator->make(numbers, {seed, constant});
}

HostMatrix generate_matrix(const std::string& spec, std::uint64_t seed) {
  const detail::ScopedRegion region("heddle::generate_matrix");
  const detail::Recipe recipe = detail::matrix_recipe(spec, seed, {});
  return recipe.columns_of ? detail::from_rows(recipe) : detail::from_draws(recipe);
}

}  // namespace heddle
