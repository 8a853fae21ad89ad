// Batches of pairs against the plain recurrences.
#include "heddle/core/error.hpp"
#include "heddle/tests/algorithms/wavefront/sequence_checks.hpp"

namespace heddle::test::sequences {
namespace {

struct Joined {
  Symbols symbols;
  std::vector<std::int64_t> offsets{0};

  explicit Joined(const std::vector<Symbols>& parts) {
    for (const Symbols& part : parts) {
      symbols.insert(symbols.end(), part.begin(), part.end());
      offsets.push_back(static_cast<std::int64_t>(symbols.size()));
    }
  }
};

void check_batch(bool edit, const std::vector<Symbols>& firsts, const std::vector<Symbols>& seconds) {
  const Joined down(firsts);
  const Joined across(seconds);
  const Placed a(down.symbols);
  const Placed b(across.symbols);
  const auto results = placed<std::int32_t>(std::vector<int>(firsts.size(), -1));
  (edit ? edit_distances<Space> : lcs_lengths<Space>)(Space(), {a.view, placed<std::int64_t>(down.offsets)},
                                                      {b.view, placed<std::int64_t>(across.offsets)}, results);
  const auto scores = detail::to_host(Space(), results);
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    const Symbols& first = firsts[index];
    const Symbols& second = seconds[index];
    CAPTURE(edit, index, first.size(), second.size());
    REQUIRE(scores[index] == score_from(edit, plain_distance(first, second, edit), first, second));
  }
}

TEST_CASE("batches of every length up to two blocks, in small and large alphabets") {
  const bool edit = GENERATE(false, true);
  for (const std::uint32_t spacing : {1U, 51U, 0x101U, 0x10000U, 0x33333333U}) {
    CAPTURE(spacing);
    SequenceMaker maker{std::mt19937(spacing), 6, spacing};
    std::vector<Symbols> firsts;
    std::vector<Symbols> seconds;
    for (int size = 0; size < (on_gpu ? 260 : 520); size += on_gpu && spacing != 1 ? 7 : 1) {
      firsts.push_back(maker.fresh(size));
      seconds.push_back(maker.fresh(size + maker.below(40)));
      firsts.push_back(maker.fresh(maker.below(300)));
      seconds.push_back(maker.mutated(firsts.back(), size % 2 == 0 ? 0.01 : 0.3));
    }
    check_batch(edit, firsts, seconds);
  }
}

TEST_CASE("a batch's alphabet may grow as it goes") {
  const bool edit = GENERATE(false, true);
  SequenceMaker maker{std::mt19937(8)};
  std::vector<Symbols> firsts;
  std::vector<Symbols> seconds;
  for (int count = 0; count < (on_gpu ? 40 : 600); ++count) {
    maker.letters = 1 + count / (on_gpu ? 3 : 50);
    firsts.push_back(maker.fresh(maker.below(400)));
    seconds.push_back(maker.mutated(firsts.back(), 0.4));
  }
  check_batch(edit, firsts, seconds);
}

TEST_CASE("a batch may mix widths, and hold long pairs among the short", "[races]") {
  const bool edit = GENERATE(false, true);
  SequenceMaker maker{std::mt19937(6)};
  std::vector<Symbols> firsts{{}, {1}, {}, maker.fresh(40), maker.fresh(4096), maker.fresh(4097), maker.fresh(33000)};
  std::vector<Symbols> seconds{{}, {257}, {2}, maker.fresh(50), maker.fresh(130), maker.fresh(70), maker.fresh(20)};
  for (int count = 0; count < (on_gpu ? 0 : 20); ++count) {
    firsts.push_back(maker.fresh(1000 + 100 * count));
    seconds.push_back(maker.mutated(firsts.back(), count % 2 == 0 ? 0.01 : 0.5));
  }
  check_batch(edit, firsts, seconds);
  check_batch(edit, {}, {});
  check_batch(edit, {{}}, {{}});
}

TEST_CASE("a batch's offsets are checked") {
  const Placed symbols(Symbols{1, 2, 3});
  const Array<std::int32_t, Space> results("test", 2);
  const auto refusal = [&](const std::vector<int>& offsets) {
    const SequenceBatch<Space> good{symbols.view, placed<std::int64_t>(std::vector<int>{0, 1, 3})};
    const SequenceBatch<Space> bad{symbols.view, placed<std::int64_t>(offsets)};
    return message_of<OperandError>([&] { edit_distances(Space(), good, bad, results); });
  };
  CHECK_THAT(refusal({0, 3}), contains("second sequences have 2 offsets, but 2 results need 3"));
  CHECK_THAT(refusal({0, 2, 1}), contains("number 1 runs from 2 to 1"));
  CHECK_THAT(refusal({0, 2, 4}), contains("number 1 runs from 2 to 4"));
  CHECK_THAT(refusal({-1, 2, 3}), contains("number 0 runs from -1 to 2"));
}

}  // namespace
}  // namespace heddle::test::sequences
