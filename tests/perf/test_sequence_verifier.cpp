// The checks of scores and alignments, against the plain recurrence, and the meter of progress.
#include <numeric>

#include <fcntl.h>
#include <unistd.h>

#include "heddle/core/generators/generate_sequence.hpp"
#include "heddle/perf/workloads/wavefront/pairs/progress.hpp"
#include "heddle/perf/workloads/wavefront/pairs/verify.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

using perf::Measure;

HostSequence sequence_of(const std::string& letters) {
  return {detail::to_array("test", std::vector<std::uint8_t>(letters.begin(), letters.end()))};
}

std::int64_t plain_score(Measure measure, const HostSequence& a, const HostSequence& b) {
  std::vector<std::int64_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  const int substitution = measure == Measure::edit ? 1 : 2;
  for (std::int64_t i = 0; i < a.size(); ++i) {
    std::int64_t corner = row[0]++;
    for (std::int64_t j = 0; j < b.size(); ++j) {
      const std::int64_t diagonal = std::exchange(corner, row[j + 1]) + (a[i] == b[j] ? 0 : substitution);
      row[j + 1] = std::min({diagonal, row[j] + 1, corner + 1});
    }
  }
  return measure == Measure::edit ? row.back() : (a.size() + b.size() - row.back()) / 2;
}

TEST_CASE("only the plain recurrence's score passes") {
  const Measure measure = GENERATE(Measure::lcs, Measure::edit);
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const std::string kind = seed % 7 == 0 ? "letters:" : "dna:";
    const bool blocks = seed % 6 < 2;  // several, and lengths that are close enough for a narrow band
    const std::uint64_t rows = blocks ? seed / 6 : seed % 23;
    const std::uint64_t columns = blocks ? rows + seed % 5 : seed / 23 % 31;
    HostSequence a = generate_sequence(kind + std::to_string(rows), seed);
    HostSequence b = generate_sequence(kind + std::to_string(columns) + (seed % 2 == 0 ? ":0" : ":90"), seed);
    if (seed % 11 < 5) std::swap(a, b);
    if (seed % 5 == 0) b = {{}, b.widened()};
    const std::int64_t right = plain_score(measure, a, b);
    for (std::int64_t score = right - 3; score <= right + 3; ++score) {
      CAPTURE(seed, right, score);
      REQUIRE(perf::score_mismatch(measure, a, b, score).value_or("(too dear)").empty() == (score == right));
    }
  }
}

TEST_CASE("a copy is as similar as its spec says, and a dear proof is declined") {
  const HostSequence original = generate_sequence("protein:2000");
  const std::int64_t distance = plain_score(Measure::edit, original, generate_sequence("protein:2000:90"));
  CHECK((distance > 160 && distance < 240));
  const HostSequence unrelated = generate_sequence("protein:2000:0");
  const std::int64_t far = plain_score(Measure::edit, original, unrelated);
  CHECK(far > 1600);
  CHECK_FALSE(perf::score_mismatch(Measure::edit, original, unrelated, far, 1e4).has_value());
}

TEST_CASE("an alignment must fit its sequences and its score") {
  const auto mismatch = [](Measure measure, const Alignment& alignment) {
    return perf::alignment_mismatch(measure, sequence_of("kitten"), sequence_of("sitting"), alignment);
  };
  CHECK(mismatch(Measure::edit, {3, "X===X=D"}).empty());
  CHECK(mismatch(Measure::lcs, {4, "ID===ID=D"}).empty());
  CHECK_THAT(mismatch(Measure::edit, {2, "X===X=D"}), contains("scores 3, not 2"));
  CHECK_THAT(mismatch(Measure::edit, {2, "X===X="}), contains("ends after 6 and 6"));
  for (const char* steps : {"====X=D", "XX==X=D", "X===X=I", "X===X=DD", "M===X=D"})
    CHECK_THAT(mismatch(Measure::edit, {3, steps}), contains("wrong step"));
  CHECK_THAT(mismatch(Measure::lcs, {4, "X===X=D"}), contains("wrong step"));
}

TEST_CASE("progress shows only once a run has lasted") {
  const Scratch scratch;
  const int saved = dup(STDERR_FILENO);
  const int log = open(scratch.write("log", "").c_str(), O_WRONLY);
  dup2(log, STDERR_FILENO);
  perf::progress_meter("short", 1e9)(0.5);
  perf::progress_meter("edit", 0)(0.25);
  dup2(saved, STDERR_FILENO);
  close(saved);
  close(log);
  CHECK_THAT(contents_of(scratch.path("log")), contains("heddle: edit: 25% after") && !contains("short"));
}

}  // namespace
}  // namespace heddle::test
