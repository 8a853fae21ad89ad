// Bit-parallel lengths, distances and alignments against the plain recurrences.
#include <set>

#include "heddle/algorithms/wavefront/bits/sweeper.hpp"
#include "heddle/core/error.hpp"
#include "heddle/tests/algorithms/wavefront/sequence_checks.hpp"

namespace heddle::test::sequences {
namespace {

namespace bits = detail::bits;

bits::Measure measure_of(bool edit) { return edit ? bits::Measure::edit : bits::Measure::lcs; }
bits::StripShape shape_of(bool edit) { return bits::engine_on(Space())->shape(measure_of(edit)); }

std::set<int> around(const std::vector<int>& boundaries) {
  std::set<int> lengths;
  for (const int boundary : boundaries) lengths.insert({std::max(boundary - 1, 0), boundary, boundary + 1});
  return lengths;
}

Symbols prefix(const Symbols& symbols, int size) { return {symbols.begin(), symbols.begin() + size}; }

// One plain table has the answers for all prefixes.
void check_prefixes(bool edit, SequenceMaker& maker, const std::set<int>& rows, const std::set<int>& columns,
                    const SequenceOptions& options, bool align) {
  const Symbols first = maker.fresh(*rows.rbegin());
  const Symbols second = maker.fresh(*columns.rbegin());
  plain_distance(first, second, edit, [&](int row, const std::vector<int>& distances) {
    if (rows.count(row) == 0) return;
    for (const int column : columns)
      (align ? check_alignment : check_score)(edit, prefix(first, row), prefix(second, column), distances[column],
                                              options);
  });
}

TEST_CASE("lengths around every word, lane and strip") {
  const bool edit = GENERATE(false, true);
  const bits::StripShape shape = shape_of(edit);
  const int word = on_gpu ? 31 : 63;
  std::vector<int> boundaries{1, 32, 64, 2 * shape.height};
  for (int rows = word; rows <= shape.height + word; rows += word) boundaries.push_back(rows);
  // With few of a large alphabet's symbols in the columns, the result depends on where they match.
  SequenceMaker maker{std::mt19937(1), 200};
  check_prefixes(edit, maker, around(boundaries), {45}, every_cell({64, shape.height}), false);
  maker.letters = 4;
  const std::set<int> few = around({1, word, 4 * word, shape.height});
  check_prefixes(edit, maker, few, around({1, shape.lag, 64}), every_cell({64, shape.height}), true);
  if (!on_gpu) check_prefixes(edit, maker, around(boundaries), around({shape.height}), every_cell({256, 1}), true);
}

TEST_CASE("lengths around tiles of any shape", "[races]") {
  const bool edit = GENERATE(false, true);
  const bits::StripShape shape = shape_of(edit);
  SequenceMaker maker{std::mt19937(2), 30};
  for (const Tile tile : {Tile{1, 1}, Tile{33, 2 * shape.height}, Tile{100, 1 << 30}, Tile{0x7FFFFFFF, shape.height}}) {
    const int width = std::clamp(tile.width, 20, 100);
    std::set<int> rows = around({2 * shape.height, 4 * shape.height});
    std::set<int> columns = around({width, 2 * width - shape.lag, 2 * width});
    if (on_gpu) rows = {2 * shape.height + 1};
    if (on_gpu) columns = around({width});
    check_prefixes(edit, maker, rows, columns, every_cell(tile), false);
  }
}

TEST_CASE("alphabets from one symbol to all 32-bit numbers") {
  const bool edit = GENERATE(false, true);
  using Letters = std::pair<std::uint32_t, std::uint32_t>;
  for (const auto& [letters, spacing] :
       {Letters{1, 1}, Letters{2, 255}, Letters{8, 1}, Letters{9, 1}, Letters{256, 1}, Letters{1023, 3},
        Letters{1400, 1}, Letters{0x110000, 1}, Letters{4, 0x55555555}}) {
    CAPTURE(letters);
    SequenceMaker maker{std::mt19937(letters), letters, spacing};
    const Symbols first = maker.fresh(on_gpu ? 2600 : 6000);
    const Symbols second = maker.mutated(first, 0.3);
    check_alignment(edit, first, second, plain_distance(first, second, edit));
  }
}

TEST_CASE("bands stay exact on similar, uneven and lopsided pairs", "[races]") {
  const bool edit = GENERATE(false, true);
  for (int seed = 0; seed < (on_gpu ? 6 : 24); ++seed) {
    CAPTURE(seed);
    SequenceMaker maker{std::mt19937(seed), seed % 5 == 0 ? 5000U : seed % 5 == 1 ? 20U : 4U};
    Symbols first = maker.fresh(4200 + maker.below(on_gpu ? 1500 : 6000));
    const double rates[] = {0.002, 0.06, 0.4};
    Symbols second = seed % 2 == 0 ? maker.rearranged(first) : maker.mutated(first, rates[seed / 2 % 3]);
    if (seed % 4 == 2) first.swap(second);
    SequenceOptions options;
    if (seed % 3 == 0) options.tile = {50 + maker.below(300), 1 + maker.below(5000)};
    const int distance = plain_distance(first, second, edit);
    if (!on_gpu) check_score(edit, first, second, distance, options);
    check_alignment(edit, first, second, distance, options);
  }
}

// The gaps lie on both sides of what the scout along the leading diagonals can cross.
TEST_CASE("similar pairs stay exact whether or not the scout finds the best path") {
  const bool edit = GENERATE(false, true);
  std::string explanations;
  for (int seed = 0; seed < (on_gpu ? 4 : 100); ++seed) {
    CAPTURE(seed);
    SequenceMaker maker{std::mt19937(seed), 2U + seed % 5, seed % 3 == 0 ? 1000U : 1U};
    const Symbols first = maker.fresh(2000 + maker.below(500));
    Symbols second = maker.mutated(first, 0.01 + 0.03 * (seed % 4));
    const Symbols gap = maker.fresh(seed % 25);
    second.insert(second.begin() + maker.below(second.size()), gap.begin(), gap.end());
    const auto cut = second.begin() + maker.below(second.size() - 20);
    second.erase(cut, cut + maker.below(20));
    std::string explanation;
    SequenceOptions options;
    options.explanation = &explanation;
    const int distance = plain_distance(first, second, edit);
    check_score(edit, second, first, distance);
    check_alignment(edit, first, second, distance, options);
    explanations += explanation;
  }
  CHECK_THAT(explanations, contains("diagonal transitions"));
  if (!on_gpu) CHECK_THAT(explanations, contains("1 pass over"));
}

TEST_CASE("short and repetitive pairs") {
  const bool edit = GENERATE(false, true);
  for (int seed = 0; seed < (on_gpu ? 40 : 1500); ++seed) {
    CAPTURE(seed);
    SequenceMaker maker{std::mt19937(seed), 1U + seed % 3};
    const Symbols first = maker.fresh(maker.below(seed % 2 == 0 ? 12 : 300));
    const Symbols second = seed % 4 == 0 ? maker.fresh(maker.below(12)) : maker.mutated(first, 0.1);
    check_alignment(edit, first, second, plain_distance(first, second, edit));
    check_score(edit, second, first, plain_distance(first, second, edit));
  }
}

TEST_CASE("a short sequence that the other holds, or all but holds") {
  const bool edit = GENERATE(false, true);
  SequenceMaker maker{std::mt19937(7)};
  const Symbols whole = maker.fresh(900);
  for (int size = 200; size < 260; size += on_gpu ? 20 : 1) {
    const Symbols part = maker.fresh(size);
    check_alignment(edit, whole, part, plain_distance(whole, part, edit));
    check_alignment(edit, part, whole, plain_distance(part, whole, edit));
  }
}

TEST_CASE("a gap that is longer than a strip keeps at once") {
  const bool edit = GENERATE(false, true);
  SequenceMaker maker{std::mt19937(3), 200};
  const Symbols first = maker.fresh(300);
  Symbols second = maker.mutated(first, 0.1);
  second.insert(second.begin() + 150, 9000, 255);
  SequenceOptions options;
  options.tile = {512, 1};  // which keeps the first as rows
  check_alignment(edit, first, second, plain_distance(first, second, edit), options);
}

TEST_CASE("saved edges are exact wherever a path within the bound can cross them", "[races]") {
  const bool edit = GENERATE(false, true);
  const auto engine = bits::engine_on(Space());
  SequenceMaker maker{std::mt19937(4)};
  const Symbols first = maker.fresh(3 * shape_of(edit).height + 100);
  const Symbols second = maker.mutated(first, 0.1);
  const bits::Pair<std::uint32_t> pair{first.data(), second.data(), static_cast<int>(first.size()),
                                       static_cast<int>(second.size())};
  const bits::CodedPair codes(*engine, measure_of(edit), pair, bits::Alphabet<std::uint32_t>(pair));
  const bits::Sweeper sweeper(*engine, measure_of(edit), codes, {128, 1});
  const bits::Target target{pair.rows, pair.columns, plain_distance(first, second, edit)};
  const bits::Pass whole = sweeper.measure(target, true, {});
  REQUIRE(whole.edges.size() == 3);
  const bits::Pass part = sweeper.divide(whole.edges[0], target);
  REQUIRE(part.edges.size() == 2);

  int live = 0;
  int wrong = 0;
  plain_distance(first, second, edit, [&](int row, const std::vector<int>& distances) {
    for (const bits::Edge& edge : {whole.edges[0], whole.edges[2], part.edges[0], part.edges[1]}) {
      std::int64_t score = edge.first_score;
      for (int column = 0; edge.row == row && column <= pair.columns; ++column) {
        if (column > edge.first && column <= edge.last)
          score += 1 - bits::fall_of(measure_of(edit)) * edge.drops[column - 1 - edge.first];
        if (distances[column] + std::abs(pair.columns - column - (pair.rows - row)) > target.bound) continue;
        ++live;
        wrong += column < edge.first || column > edge.last || score != distances[column] ? 1 : 0;
      }
    }
  });
  CHECK(live > 100);
  CHECK(wrong == 0);
}

#ifndef HEDDLE_DEVICE_ONLY
// Too long for the plain recurrence, but long enough for slabs within slabs and for several launches a pass.
TEST_CASE("a long alignment costs what every cell says, and tells of its progress") {
  const bool edit = GENERATE(false, true);
  SequenceMaker maker{std::mt19937(5)};
  const Symbols first = maker.fresh(260000);
  const Symbols second = maker.mutated(first, 0.9);
  std::vector<double> shares;
  SequenceOptions options = every_cell();
  options.progress = [&](double share) { shares.push_back(share); };
  const Placed a(first);
  const Placed b(second);
  const auto score = edit ? edit_distance(Space(), a.view, b.view) : lcs_length(Space(), a.view, b.view);
  const auto distance = static_cast<int>(edit ? score : first.size() + second.size() - 2 * score);
  check_alignment(edit, first, second, distance, options);
  CHECK(shares.size() > 2);
  CHECK(std::is_sorted(shares.begin(), shares.end()));
  CHECK(shares.front() > 0);
  CHECK(shares.back() == 1);
  if (edit) check_alignment(edit, first, second, distance);

  options.progress = [](double) { throw Error("stop"); };
  CHECK(message_of<Error>([&] { edit_distance(Space(), a.view, b.view, options); }) == "stop");
}

TEST_CASE("anchors bound the band of a pair that differs unevenly, and it stays exact") {
  const bool edit = GENERATE(false, true);
  const auto [letters, spacing] = GENERATE(table<std::uint32_t, std::uint32_t>({{4, 1}, {30, 1000}}));
  SequenceMaker maker{std::mt19937(9), letters, spacing};
  Symbols first;
  Symbols second;
  for (int piece = 0; piece < 20; ++piece) {
    const Symbols some = maker.fresh(6000);
    const Symbols copy = maker.mutated(some, piece % 4 == 3 ? 0.6 : 0.02);
    if (piece != 9) first.insert(first.end(), some.begin(), some.end());
    second.insert(piece == 15 ? second.begin() + 40000 : second.end(), copy.begin(), copy.end());
    if (piece == 9) first.insert(first.end(), 5800, 0);
  }
  const Placed a(first);
  const Placed b(second);
  const auto score = (edit ? edit_distance<Space> : lcs_length<Space>)(Space(), a.view, b.view, every_cell());
  std::string explanation;
  SequenceOptions options;
  options.explanation = &explanation;
  check_alignment(edit, first, second, static_cast<int>(edit ? score : first.size() + second.size() - 2 * score),
                  options);
  CHECK_THAT(explanation, contains("anchors bounds the band"));

  // All that these share is a few short runs, out of line with each other.
  Symbols stranger = maker.fresh(static_cast<int>(first.size()));
  for (const int at : {0, 20000, 40000, 60000, 80000}) std::copy_n(&first[at], 3000, &stranger[at + at / 4]);
  const Placed c(stranger);
  (edit ? edit_distance<Space> : lcs_length<Space>)(Space(), a.view, c.view, options);
  CHECK_THAT(explanation, !contains("anchor"));
}
#endif

TEST_CASE("views of any width, and what is made of an alignment") {
  const std::string kitten = "kitten";
  const auto first = placed<char>(std::vector<char>(kitten.begin(), kitten.end()));
  const auto second = placed<std::uint16_t>(Symbols{'s', 'i', 't', 't', 'i', 'n', 'g' + 256});
  std::string explanation;
  SequenceOptions options = every_cell({100, 1});
  options.explanation = &explanation;
  CHECK(cigar(edit_alignment(Space(), first, second, options)) == "1X3=1X1=1D");
  CHECK_THAT(explanation, contains("100x" + std::to_string(shape_of(true).height)));
  const std::vector<char> common = common_subsequence(lcs_alignment(Space(), first, second), kitten.data());
  CHECK(std::string(common.begin(), common.end()) == "ittn");
  CHECK(cigar(edit_alignment(Space(), first, Array<char, Space>())) == "6I");
  CHECK(cigar(edit_alignment(Space(), first, first)) == "6=");
  CHECK(cigar(Alignment{}).empty());
}

TEST_CASE("operands beyond the limits are refused") {
  const Placed some(Symbols{1, 2, 3});
  Sequence<Space> huge = some.view;
  huge.size = most_symbols + 1;
  CHECK_THAT(message_of<OperandError>([&] { lcs_length(Space(), huge, some.view); }), contains("1000000001 and 3"));
  CHECK_THAT(message_of<OperandError>([&] {
               edit_distance(Space(), some.view, some.view, every_cell({-1, 4}));
             }),
             contains("-1x4"));
}

}  // namespace
}  // namespace heddle::test::sequences
