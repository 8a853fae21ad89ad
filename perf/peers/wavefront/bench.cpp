// The benchmark of lcs and edit: Heddle's defaults beside RapidFuzz and edlib, on long pairs and on batches of short
// ones. Heddle has no plans here, so its times include all its set-up.
#include "heddle/algorithms/wavefront/sequences.hpp"
#include "heddle/core/generators/generate_sequence.hpp"
#include "heddle/core/generators/spec.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/peers/common/python_peers.hpp"
#include "heddle/perf/worker/worker.hpp"
#include "heddle/perf/workloads/common/input_kind.hpp"
#include "heddle/perf/workloads/wavefront/pairs/device_sequence.hpp"
#include "heddle/perf/workloads/wavefront/pairs/sequence_input.hpp"
#include "heddle/perf/workloads/wavefront/pairs/verify.hpp"

namespace heddle::perf {
namespace {

using Scores = std::vector<double>;

// One side of each pair, end to end.
struct Side {
  HostSequence symbols;
  HostArray<const std::int64_t> offsets;

  HostSequence operator[](std::size_t pair) const {
    if (offsets.size() == 2) return symbols;
    return {HostArray<const std::uint8_t>(symbols.bytes.data() + offsets[pair], offsets[pair + 1] - offsets[pair])};
  }
};

struct Pairs {
  std::string name;
  std::string problem;
  Side firsts;
  Side seconds;
  bool batch;

  std::size_t size() const { return firsts.offsets.size() - 1; }
};

Pairs long_pair(const Request& request, const std::string& first, const std::string& second) {
  const auto side_of = [&](const std::string& input) {
    const HostSequence sequence = load_sequence(request, input);
    return Side{sequence, detail::to_array("heddle::offsets", std::vector<std::int64_t>{0, sequence.size()})};
  };
  const auto name_of = [](const std::string& input) { return std::filesystem::path(input).filename().string(); };
  Pairs pairs{second.rfind(first + ":", 0) == 0 ? second : name_of(first) + " " + name_of(second), "", side_of(first),
              side_of(second), false};
  pairs.problem = describe_sequences(pairs.firsts.symbols, pairs.seconds.symbols);
  return pairs;
}

// Lengths are within a quarter of LENGTH, and each second is a copy of its first.
Pairs short_pairs(const Request& request, const std::string& spec) {
  const std::vector<std::int32_t> numbers =
      detail::parse_spec(spec, "batch:PAIRS[:LENGTH[:PERCENT]]", {100, 90}).numbers;
  constexpr double most_in_all = 1e9;
  if (numbers[2] > 100) throw InputError(spec, "its PERCENT is over 100");
  if (numbers[0] * (numbers[1] + 100.0) > most_in_all) throw InputError(spec, "the batch is too large for the peers");
  const auto side_of = [&](const std::string& suffix) {
    std::vector<std::uint8_t> symbols;
    std::vector<std::int64_t> offsets{0};
    for (std::int32_t pair = 0; pair < numbers[0]; ++pair) {
      const std::uint64_t seed = detail::draw(request.seed, pair);
      const std::int32_t length = numbers[1] - numbers[1] / 4 + detail::below(seed, numbers[1] / 4 * 2 + 1);
      const HostSequence sequence = generate_sequence("dna:" + std::to_string(length) + suffix, seed);
      symbols.insert(symbols.end(), sequence.bytes.data(), sequence.bytes.data() + sequence.size());
      offsets.push_back(static_cast<std::int64_t>(symbols.size()));
    }
    return Side{{detail::to_array("heddle::sequence", symbols)}, detail::to_array("heddle::offsets", offsets)};
  };
  return {spec,
          std::to_string(numbers[0]) + " pairs of about " + std::to_string(numbers[1]) + " symbols, " +
              std::to_string(numbers[2]) + "% similar",
          side_of(""), side_of(":" + std::to_string(numbers[2])), true};
}

struct Comparer {
  std::function<void(int)> run;
  std::function<Scores()> scores;
  std::function<Alignment()> align;
};

template <class Space>
Comparer comparer_of(const Space& space, Measure measure, const Pairs& pairs) {
  const bool lcs = measure == Measure::lcs;
  const DeviceSequence<Space> first(space, pairs.firsts.symbols);
  const DeviceSequence<Space> second(space, pairs.seconds.symbols);
  const auto align = [=] {
    return (lcs ? &lcs_alignment<Space> : &edit_alignment<Space>)(space, first.symbols(), second.symbols(), {});
  };
  if (!pairs.batch) {
    const auto score = std::make_shared<std::int64_t>(-1);
    const auto compare = lcs ? &lcs_length<Space> : &edit_distance<Space>;
    const auto run = [=](int times) {
      for (int time = 0; time < times; ++time) *score = compare(space, first.symbols(), second.symbols(), {});
    };
    return {run, [=] { return Scores{static_cast<double>(*score)}; }, align};
  }
  const auto first_offsets = detail::to_device(space, pairs.firsts.offsets);
  const auto second_offsets = detail::to_device(space, pairs.seconds.offsets);
  const Array<std::int32_t, Space> results("heddle::scores", pairs.size());
  const auto compare = lcs ? &lcs_lengths<Space> : &edit_distances<Space>;
  const auto run = [=](int times) {
    for (int time = 0; time < times; ++time)
      compare(space, {first.symbols(), first_offsets}, {second.symbols(), second_offsets}, results);
  };
  const auto scores = [=] {
    const auto copy = detail::to_host(space, results);
    return Scores(copy.data(), copy.data() + copy.size());
  };
  return {run, scores, {}};
}

// Nothing if a pair has too many edits to tell.
std::optional<bool> all_exact(Measure measure, const Pairs& pairs, const Scores& scores) {
  constexpr double most_steps = 1e8;  // the peers are there to vouch for the rest
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const auto mismatch = score_mismatch(measure, pairs.firsts[pair], pairs.seconds[pair],
                                         static_cast<std::int64_t>(scores[pair]), most_steps);
    if (!mismatch) return std::nullopt;
    if (!mismatch->empty()) return false;
  }
  return true;
}

void hold_sequence_contest(BenchCase& result, const Request& request, const Pairs& pairs, PythonPeers& python) {
  const Measure measure = result.workload == "lcs" ? Measure::lcs : Measure::edit;
  Comparer comparer;
  with_space(request, [&](const auto& space) { comparer = comparer_of(space, measure, pairs); });
  Scores ours;
  std::optional<bool> exact;
  const auto assess = [&] {
    ours = comparer.scores();
    exact = all_exact(measure, pairs, ours);
    return Assessment{exact.value_or(false)};
  };
  const auto judge = [&](const Scores& answer) { return Assessment{answer == ours}; };
  constexpr double cells_of_a_long_run = 1e11;
  const bool slow =
      !pairs.batch && 1.0 * pairs.firsts.symbols.size() * pairs.seconds.symbols.size() > cells_of_a_long_run;
  python.send_number("slow", slow ? 1 : 0);
  hold_contest(result, {"heddle", "", "", 0, clocked(comparer.run), assess}, python.entrants(result.workload, judge),
               request.repeat);
  if (exact) return;
  // A score that is too dear to prove must be a peer's too, or with no peer, be reached by an alignment.
  result.verified =
      std::any_of(result.peers.begin(), result.peers.end(), [](const PeerTime& peer) { return peer.verified; });
  if (!result.peers.empty() || pairs.batch) return;
  const Alignment alignment{static_cast<std::int64_t>(ours[0]), comparer.align().steps};
  result.verified = alignment_mismatch(measure, pairs.firsts.symbols, pairs.seconds.symbols, alignment).empty();
}

void send_side(PythonPeers& python, const std::string& name, const Side& side, bool wide) {
  wide ? python.send(name, side.symbols.widened()) : python.send(name, side.symbols.bytes);
  python.send(name + " offsets", side.offsets);
}

// An input is a batch, or the first of two sequences.
void bench_pairs(const Request& request, const std::vector<std::string>& inputs, bool standard,
                 const Platform& platform, PythonPeers& python, const Reply& reply) {
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::string& input = inputs[index];
    const bool batch = is_spec(input) && detail::generator_name(input) == "batch";
    if (!batch && index + 1 == inputs.size()) throw InputError(input, "a sequence to compare it with must follow");
    const Pairs pairs = batch ? short_pairs(request, input) : long_pair(request, input, inputs[++index]);
    const bool wide = pairs.firsts.symbols.is_wide() || pairs.seconds.symbols.is_wide();
    python.clear();
    python.send_number("batch", batch ? 1 : 0);
    python.send_number("threads", request.backend == "cuda" ? -1 : platform.threads);
    send_side(python, "firsts", pairs.firsts, wide);
    send_side(python, "seconds", pairs.seconds, wide);
    for (const char* workload : {"lcs", "edit"}) {
      if (!wanted(request, workload)) continue;
      Replies replies;
      BenchCase& result = replies.cases.emplace_back(blank_case(request, platform, workload, pairs.name));
      result.standard = standard;
      result.problem = pairs.problem;
      result.variant = "auto";
      hold_sequence_contest(result, request, pairs, python);
      reply(replies);
      log_case(result);
    }
  }
}

// The slowest come last, so that a run that is cut short has logged the rest.
std::vector<std::string> standard_pairs() {
  std::vector<std::string> inputs{"batch:100000:30", "batch:20000:150", "batch:2000:1000"};
  for (const std::string first : {"dna:10000", "dna:100000", "dna:1000000"}) {
    for (const char* percent : {":99", ":60", ":0"}) inputs.insert(inputs.end(), {first, first + percent});
  }
  return inputs;
}

}  // namespace

void serve(const Request& request, const Reply& reply) {
  const Platform platform = platform_of(request);
  PythonPeers python(request, platform, "wavefront.peers");
  bench_pairs(request, request.inputs, false, platform, python, reply);
  if (request.standard_inputs) bench_pairs(request, standard_pairs(), true, platform, python, reply);
}

}  // namespace heddle::perf
