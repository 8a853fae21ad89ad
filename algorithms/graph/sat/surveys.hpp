// Survey propagation. A variable's message to a clause is the chance that its other clauses force it to falsify this
// one. The clause's survey to a variable, the chance that it needs that variable, is the product of its other messages.
//
// The classic sweep works out all surveys and then all messages. The tuned sweep stores no surveys: the variables of
// one color renew their messages in place, and the next color sees them at once, which about halves the sweeps.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/algorithms/graph/sat/survey_layout.hpp"
#include "heddle/backends/pack.hpp"
#include "heddle/core/parallel/rounds.hpp"

namespace heddle::detail {

/// The product of the other messages of a slot's clause; `width` is a power of two from 4.
KOKKOS_FORCEINLINE_FUNCTION float survey_to(const float* messages, std::uint32_t slot, std::uint32_t width) {
  float product = messages[slot ^ 1U] * messages[slot ^ 2U] * messages[slot ^ 3U];
  for (std::uint32_t other = 4; other < width; ++other) product *= messages[slot ^ other];
  return product;
}

/// The same for a width of 4, in one read. Each read of a GPU's scattered lanes costs a sector for each.
KOKKOS_FORCEINLINE_FUNCTION float survey_from_whole_clause(const float* messages, std::uint32_t slot) {
  struct alignas(16) Clause {
    float first, second, third, fourth;
  };
  const Clause all = reinterpret_cast<const Clause*>(messages)[slot / 4];
  const bool odd = (slot & 1U) != 0;
  const bool late = (slot & 2U) != 0;
  const float beside = late ? (odd ? all.third : all.fourth) : (odd ? all.first : all.second);
  const float even_across = late ? all.first : all.third;
  const float odd_across = late ? all.second : all.fourth;
  return beside * (odd ? odd_across : even_across) * (odd ? even_across : odd_across);
}

struct SurveyArrays {
  static constexpr int slots_ahead = 48;  // enough to hide the last-level cache on an EPYC core

  const std::int32_t* variables;
  const std::int32_t* bounds;
  const std::int32_t* slots;  // followed by slots_ahead more
  const std::uint8_t* values;
  float* messages;
  float* surveys;  // the classic sweep's
  float* biases;   // in the order of `variables`: the chance of being forced true, less that of being forced false
  int width;
  float tolerance;
};

enum class SurveySource { stored, narrow_clause, whole_narrow_clause, wide_clause };

template <SurveySource source>
struct RenewVariables : SurveyArrays {
  std::int32_t first;
  std::int32_t* moved;  // counts the biases that change by more than the tolerance

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Span& span, const Warp& warp) const {
    std::int32_t count = 0;
    for (std::int64_t index = span.begin + warp.lane; index < span.end; index += Warp::size) {
      count += renew(first + static_cast<std::int32_t>(index)) ? 1 : 0;
    }
    add_from_warp(warp, moved, count);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool renew(std::int32_t index) const {
    const std::int32_t begin = bounds[2 * index];
    const std::int32_t middle = bounds[2 * index + 1];
    const std::int32_t end = bounds[2 * index + 2];
    if (const std::uint8_t value = values[variables[index]]; value != unset) {
      for (std::int32_t at = begin; at < end; ++at) messages[slots[at]] = (at < middle) == (value == 0) ? 1.0F : 0.0F;
      return false;
    }
    const double may_be_false = unwarned(begin, middle);
    const double may_be_true = unwarned(middle, end);
    const double forced_false = (1 - may_be_true) * may_be_false;
    const double forced_true = (1 - may_be_false) * may_be_true;
    reply(begin, middle, may_be_true, forced_false);
    reply(middle, end, may_be_false, forced_true);
    const auto bias = static_cast<float>((forced_true - forced_false) / (forced_true + may_be_false));
    const float change = bias - biases[index];
    biases[index] = bias;
    return change > tolerance || change < -tolerance;
  }

  // Never 0, so that a contradiction gives no NaN.
  KOKKOS_FORCEINLINE_FUNCTION float silence(std::int32_t slot) const {
    constexpr float above_one = 1 + 0x1p-23F;
    if constexpr (source == SurveySource::stored) {
      return above_one - surveys[slot];
    } else if constexpr (source == SurveySource::whole_narrow_clause) {
      return above_one - survey_from_whole_clause(messages, slot);
    } else {
      return above_one - survey_to(messages, slot, source == SurveySource::wide_clause ? width : 4);
    }
  }

  // The chance that none of these clauses needs the variable.
  KOKKOS_FORCEINLINE_FUNCTION double unwarned(std::int32_t begin, std::int32_t end) const {
    double product = 1;
    for (std::int32_t at = begin; at < end; ++at) {
      if constexpr (source != SurveySource::stored) prefetch(messages + slots[at + slots_ahead]);
      product *= silence(slots[at]);
    }
    return smaller(larger(product, 1e-280), 1.0);
  }

  // The odds are bounded so that products of messages stay clear of subnormal numbers.
  KOKKOS_FORCEINLINE_FUNCTION void reply(std::int32_t begin, std::int32_t end, double able, double forced) const {
    const auto odds = static_cast<float>(smaller(able / (forced + 1e-300), 1e9));
    for (std::int32_t at = begin; at < end; ++at) messages[slots[at]] = 1 / (1 + odds * silence(slots[at]));
  }
};

struct SurveyClause {
  SurveyArrays arrays;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t clause) const {
    const auto first = static_cast<std::int32_t>(clause * arrays.width);
    for (std::int32_t slot = first; slot < first + arrays.width; ++slot) {
      arrays.surveys[slot] = survey_to(arrays.messages, slot, arrays.width);
    }
  }
};

struct Settling {
  int sweeps = 0;
  std::int32_t moved = 0;  ///< in the last sweep
  std::int32_t group = -1;
};

/// When to stop sweeping.
struct SettlingRule {
  float tolerance;
  std::int32_t most_moved;
  int most_sweeps;

  KOKKOS_FORCEINLINE_FUNCTION bool met(const Settling& state) const {
    return state.moved <= most_moved || state.sweeps >= most_sweeps;
  }
};

struct ColoredSweeps {
  static constexpr const char* label = "heddle::sat::surveys";
  using State = Settling;

  SurveyArrays arrays;
  const std::int32_t* group_starts;
  std::int32_t groups;
  std::int64_t degree;
  SettlingRule rule;

  KOKKOS_INLINE_FUNCTION Work next(State& state) const {
    if (++state.group == groups) {
      ++state.sweeps;
      if (rule.met(state)) return finished();
      state.group = state.moved = 0;
    }
    return {group_starts[state.group + 1] - group_starts[state.group], degree};
  }

  template <class Warp>
  KOKKOS_INLINE_FUNCTION void step(State& state, const Span& span, const Warp& warp) const {
    if (arrays.width == 4) {
      constexpr auto source = Warp::size > 1 ? SurveySource::whole_narrow_clause : SurveySource::narrow_clause;
      RenewVariables<source>{arrays, group_starts[state.group], &state.moved}(span, warp);
    } else {
      RenewVariables<SurveySource::wide_clause>{arrays, group_starts[state.group], &state.moved}(span, warp);
    }
  }
};

}  // namespace heddle::detail
