// The smith-waterman workload.
#include "heddle/perf/workloads/wavefront/loops/pair_loop.hpp"
#include "heddle/perf/workloads/wavefront/loops/plain_loops.hpp"
#include "heddle/perf/workloads/wavefront/pairs/sequence_input.hpp"

namespace heddle::perf {
namespace {

struct LocalAlignment {
  using Item = std::uint32_t;
  using Cell = detail::SmithWatermanCell;

  LocalScoring scoring;

  static Result result_for(const LocalAlignmentEnd& end) {
    return {{"score", end.score}, {"first_end", end.first_end}, {"second_end", end.second_end}};
  }

  Cell cell(const Item* first, const Item* second) const {
    return {first, second, scoring.match, scoring.mismatch, scoring.gap_open, scoring.gap_extend};
  }

  Result answer(const HostArray<const Cell::Value>& last_column) const {
    return result_for(detail::best_end_in(last_column));
  }

  Result expected(const std::vector<Item>& first, const std::vector<Item>& second) const {
    return result_for(plain_smith_waterman(first, second, scoring));
  }
};

std::unique_ptr<Loop> load_local_alignment(const Request& request) {
  const LocalScoring usual;
  const LocalScoring scoring{
      whole_option(request, "--match", usual.match), whole_option(request, "--mismatch", usual.mismatch),
      whole_option(request, "--gap-open", usual.gap_open), whole_option(request, "--gap-extend", usual.gap_extend)};
  const auto symbols_of = [&](const std::string& input) {
    const HostArray<const std::uint32_t> symbols = load_sequence(request, input).widened();
    require_memory(input, 96.0 * static_cast<double>(symbols.size()));
    return std::vector(symbols.data(), symbols.data() + symbols.size());
  };
  std::vector<std::uint32_t> first = symbols_of(request.inputs.at(0));
  std::vector<std::uint32_t> second = symbols_of(request.inputs.at(1));
  try {
    detail::check_scoring(scoring, static_cast<std::int64_t>(std::min(first.size(), second.size())));
  } catch (const OperandError& error) {
    throw InputError(error.what());
  }
  return pair_loop(request, LocalAlignment{scoring}, std::move(first), std::move(second));
}

}  // namespace

Workload smith_waterman_workload() {
  Workload workload = loop_workload("smith-waterman", "the best local alignment's score, with affine gaps", {},
                                    {{"--match", "COUNT", "What a match gains (default 2)"},
                                     {"--mismatch", "COUNT", "What a mismatch loses (default 3)"},
                                     {"--gap-open", "COUNT", "What a gap's first symbol loses (default 5)"},
                                     {"--gap-extend", "COUNT", "What each further symbol loses (default 2)"}},
                                    load_local_alignment);
  add_sequence_inputs(workload.info);
  workload.generate = write_generated_sequence;
  return workload;
}

}  // namespace heddle::perf
