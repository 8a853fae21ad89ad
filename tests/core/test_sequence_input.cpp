// FASTA, FASTQ and text, and generated sequences.
#include "heddle/core/generators/generate_sequence.hpp"
#include "heddle/core/io/read_sequence.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

std::string letters_of(const HostSequence& sequence) {
  return {sequence.bytes.data(), sequence.bytes.data() + sequence.bytes.size()};
}

std::string letters_in(const std::string& name, const std::string& text, const SequenceReadOptions& options = {}) {
  return letters_of(read_sequence(Scratch().write(name, text), options));
}

TEST_CASE("a first record reads the same however it was saved") {
  const auto [name, text] = GENERATE(table<std::string, std::string>({
      {"a.txt", ">one\nACGTN\n"},
      {"a", "\xEF\xBB\xBF\r\n>caf\xE9 1\r\nacg \r\n\r\n\tTn\r\n>two\r\n12345"},
      {"a", ";old style\r>one\r;note\rAC GT\rN"},
      {"a.FA", "A title, 2024\n>one\nACGTN\n"},
      {"a.fasta", "acg\ntn\n"},
      {"a.txt", "@one\nacgtn\n+one\n@+!I>\n@two\nA\n+\nI\n"},
      {"a.fq", "@one\r\nACG\r\nTN\r\n+\r\n+II\r\n@I"},
  }));
  CAPTURE(text);
  CHECK(letters_in(name, text) == "ACGTN");
}

TEST_CASE("text is its code points, less one final line end") {
  CHECK(letters_in("a", "\xEF\xBB\xBFna\xC3\xAFve Cat\r\n") == "na\xEFve Cat");
  CHECK(letters_in("a", "a\r\nb\n\n") == "a\r\nb\n");
  CHECK(letters_in("a.bib", "@book{a,\n title = {b}}") == "@book{a,\n title = {b}}");
  CHECK(letters_in("a", "@you\nhello") == "@you\nhello");
  CHECK(letters_in("a", "> so, yes", {SequenceFormat::text}) == "> so, yes");
  CHECK(letters_in("a", "\xFF\xC3\xAF\n", {SequenceFormat::automatic, true}) == "\xFF\xC3\xAF");
  const HostSequence wide = read_sequence(Scratch().write("a", "a\xE2\x82\xAC\xF0\x9F\x98\x80"));
  REQUIRE((wide.is_wide() && wide.size() == 3));
  CHECK((wide[0] == 'a' && wide[1] == 0x20AC && wide[2] == 0x1F600));
}

TEST_CASE("a sequence may be empty, compressed, or on one long line") {
  for (const char* name : {"a.txt", "a.fa", "a.fq"}) CHECK(letters_in(name, "").empty());
  for (const char* text : {"\n", ">none", ">none\n>one\nA\n", "@none\n\n+\n\n"}) CHECK(letters_in("a", text).empty());
  const Scratch scratch;
  const std::string letters = letters_of(generate_sequence("dna:200000"));
  scratch.write("a", "@long\n" + letters + "\n+\n" + letters + "\n");
  REQUIRE(scratch.shell("gzip a && gzip </dev/null >empty.gz && head -c 9000 a.gz >cut.gz") == 0);
  CHECK((letters_of(read_sequence(scratch.path("a.gz"))) == letters));
  CHECK(read_sequence(scratch.path("empty.gz")).size() == 0);
  CHECK_THROWS_AS(read_sequence(scratch.path("cut.gz")), InputError);
}

TEST_CASE("a bad sequence is refused with its line and the cause") {
  const auto [name, text, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"a", "ok\ncaf\xE9 au lait", ":2: the text is not UTF-8 at byte 7; save it as UTF-8, or give --bytes"},
      {"a", "cut \xE2\x82", "not UTF-8 at byte 5"},
      {"a", "\xC0\xAF", "not UTF-8 at byte 1"},
      {"a", "\xED\xA0\x80", "not UTF-8 at byte 1"},
      {"a", "\xF4\x90\x80\x80", "not UTF-8 at byte 1"},
      {"a", ">one\nAC\n61 GT\n", ":3: '6' is no letter of a FASTA sequence"},
      {"a.fq", "ACGT\n", ":1: a FASTQ record starts with '@'"},
      {"a.fq", "@one\nACGT\n", "ends before its '+' line"},
      {"a", "@one\nACGT\n+\nIII\n", ":4: the FASTQ record has 4 letters but 3 qualities"},
  }));
  CHECK_THAT(message_of<InputError>([name = name, text = text] { letters_in(name, text); }), contains(cause));
}

TEST_CASE("a generated sequence depends on its spec and seed") {
  const std::string dna = letters_of(generate_sequence("dna:4000", 3));
  for (const char base : {'A', 'C', 'G', 'T'}) CHECK(std::abs(std::count(dna.begin(), dna.end(), base) - 1000) < 100);
  CHECK(dna == letters_of(generate_sequence("DNA:4000:100", 3)));
  CHECK(dna != letters_of(generate_sequence("dna:4000", 4)));
  CHECK(generate_sequence("protein:0").size() == 0);
  for (const char* spec :
       {"dna", "dna:", "dna:-1", "dna:5x", "dna:5:", "dna:5:101", "dna:5:9:9", "dna:9000000000", "rna:5"})
    CHECK_THROWS_AS(generate_sequence(spec), InputError);
}

}  // namespace
}  // namespace heddle::test
