// A record is read a byte at a time and only up to its end, so neither a line's length nor the records after it matter.
#include "heddle/core/io/read_sequence.hpp"

#include <cstdio>
#include <cstring>

#include "heddle/core/error.hpp"
#include "heddle/core/io/file_kind.hpp"
#include "heddle/core/io/input_file.hpp"
#include "heddle/core/io/utf8.hpp"
#include "heddle/core/limits.hpp"

namespace heddle {
namespace detail {
namespace {

constexpr const char* fasta_extensions = ".fa .fasta .fas .fna .faa .ffn .frn .fsa .mfa";
constexpr const char* fastq_extensions = ".fq .fastq";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t sequence_block_bytes = 1 << 16;

void check_sequence_size(const InputFile& file, std::size_t size, std::size_t peak_bytes_per_symbol) {
  static const std::size_t memory = host_memory_bytes();
  const std::size_t most = std::min<std::size_t>(max_dimension, memory / peak_bytes_per_symbol);
  if (size > most) throw InputError(file.name(), "it is past the limit of " + std::to_string(most) + " symbols");
}

template <class Symbol, class Symbols>
HostArray<const Symbol> as_symbols(const Symbols& symbols) {
  const auto array = allocate<Symbol>("heddle::sequence", symbols.size());
  std::copy(symbols.begin(), symbols.end(), array.data());
  return array;
}

bool is_residue(int c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '*' || c == '-' || c == '.' || c == '?';
}

class RecordReader {
 public:
  explicit RecordReader(InputFile& file) : file_(file) {
    peek();
    if (block_.rfind(byte_order_mark, 0) == 0) at_ = byte_order_mark.size();
  }

  /// With `titled`, all that comes before the first '>' is passed over.
  HostSequence read_fasta(bool titled) {
    while (start_line() == ';' || (titled && peek() != '>' && peek() != EOF)) finish_line();
    if (peek() == '>') finish_line();
    while (start_line() != EOF && peek() != '>') {
      if (peek() != ';') take_residues("FASTA");
      finish_line();
    }
    return record("FASTA");
  }

  HostSequence read_fastq() {
    if (start_line() == EOF) return record("FASTQ");
    if (peek() != '@') refuse("a FASTQ record starts with '@'");
    for (finish_line(); start_line() != '+'; finish_line()) {
      if (peek() == EOF) refuse("the FASTQ record ends before its '+' line");
      take_residues("FASTQ");
    }
    finish_line();
    std::size_t qualities = 0;
    while (qualities < residues_.size() && start_line() != EOF) qualities += finish_line();
    if (qualities != residues_.size()) {
      --line_;
      refuse("the FASTQ record has " + std::to_string(residues_.size()) + " letters but " + std::to_string(qualities) +
             " qualities");
    }
    return record("FASTQ");
  }

 private:
  int peek() {
    if (at_ == block_.size()) {
      block_.resize(sequence_block_bytes);
      block_.resize(file_.read(block_.data(), block_.size()));
      at_ = 0;
    }
    return block_.empty() ? EOF : static_cast<unsigned char>(block_[at_]);
  }

  bool at_line_end() { return peek() == '\n' || peek() == '\r' || peek() == EOF; }
  bool at_blank() { return peek() == ' ' || peek() == '\t'; }

  // Returns how many bytes it passed that are not blank.
  std::size_t finish_line() {
    std::size_t passed = 0;
    for (; !at_line_end(); ++at_) passed += at_blank() ? 0 : 1;
    if (peek() == '\r') ++at_;
    if (peek() == '\n') ++at_;
    ++line_;
    return passed;
  }

  // Moves to the first byte that is neither blank nor a line end, and returns it.
  int start_line() {
    for (;; finish_line()) {
      while (at_blank()) ++at_;
      if (peek() == EOF || !at_line_end()) return peek();
    }
  }

  void take_residues(const char* format) {
    for (; !at_line_end(); ++at_) {
      const int c = peek();
      if (is_residue(c)) {
        residues_ += static_cast<char>(c >= 'a' ? c - 'a' + 'A' : c);
        if (residues_.size() % sequence_block_bytes == 0) check_sequence_size(file_, residues_.size(), 3);
      } else if (!at_blank()) {
        const bool shown = c > ' ' && c < 0x7F;
        refuse((shown ? in_quotes(std::string(1, static_cast<char>(c))) : "byte " + std::to_string(c)) +
               " is no letter of a " + format + " sequence");
      }
    }
  }

  HostSequence record(const std::string& format) {
    check_sequence_size(file_, residues_.size(), 3);
    return {as_symbols<std::uint8_t>(residues_), {}, start_line() == EOF ? format : "first " + format + " record"};
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(file_.name(), line_, cause + "; to compare the file as text, give --format text");
  }

  InputFile& file_;
  std::string block_;
  std::size_t at_ = 0;
  std::int64_t line_ = 1;
  std::string residues_;
};

HostSequence read_whole_text(InputFile& file, bool bytes) {
  std::string whole;
  for (std::size_t count = sequence_block_bytes; count != 0;) {
    const std::size_t before = whole.size();
    whole.resize(before + sequence_block_bytes);
    count = file.read(whole.data() + before, sequence_block_bytes);
    whole.resize(before + count);
    check_sequence_size(file, whole.size(), bytes ? 3 : 10);
  }
  for (const char end : {'\n', '\r'}) {
    if (!whole.empty() && whole.back() == end) whole.pop_back();
  }
  if (bytes) return {as_symbols<std::uint8_t>(whole), {}, "bytes"};

  std::string_view text = whole;
  if (text.rfind(byte_order_mark, 0) == 0) text.remove_prefix(byte_order_mark.size());
  const std::vector<std::uint32_t> symbols = decode_utf8(text);
  if (!text.empty()) {
    throw InputError(file.name(), 1 + std::count(symbols.begin(), symbols.end(), '\n'),
                     "the text is not UTF-8 at byte " + std::to_string(whole.size() - text.size() + 1) +
                         "; save it as UTF-8, or give --bytes");
  }
  if (std::all_of(symbols.begin(), symbols.end(), [](std::uint32_t symbol) { return symbol < 256; }))
    return {as_symbols<std::uint8_t>(symbols), {}, "text"};
  return {{}, as_symbols<std::uint32_t>(symbols), "text"};
}

// Much text starts with '@', so it also takes a line of letters that a '+' follows, or that fills the rest of `start`.
bool starts_like_fastq(std::string_view start, bool cut_short) {
  if (start.empty() || start[0] != '@') return false;
  start.remove_prefix(std::min(start.size(), start.find_first_of("\r\n")));
  const auto* const other = std::find_if(start.begin(), start.end(), [](char c) {
    return !is_residue(c) && c != '\r' && c != '\n' && !(c == ' ' || c == '\t');
  });
  if (other == start.end()) return cut_short && start.find(' ') == std::string_view::npos;
  return *other == '+' && (other[-1] == '\n' || other[-1] == '\r');
}

bool has_fasta_header(std::string_view start) {
  return start.rfind('>', 0) == 0 || start.find("\n>") != std::string_view::npos ||
         start.find("\r>") != std::string_view::npos;
}

// Less a byte-order mark and blank lines.
std::string_view visible_start(std::string_view start) {
  if (start.rfind(byte_order_mark, 0) == 0) start.remove_prefix(byte_order_mark.size());
  return start.substr(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
}

SequenceFormat sequence_format_of(const std::string& extension, std::string_view start, bool cut_short) {
  if (start.rfind('>', 0) == 0 || (start.rfind(';', 0) == 0 && has_fasta_header(start))) return SequenceFormat::fasta;
  if (starts_like_fastq(start, cut_short) || is_among(extension, fastq_extensions)) return SequenceFormat::fastq;
  return is_among(extension, fasta_extensions) ? SequenceFormat::fasta : SequenceFormat::text;
}

}  // namespace
}  // namespace detail

HostSequence read_sequence(const std::string& path, const SequenceReadOptions& options) {
  using namespace detail;
  const ScopedRegion region("heddle::read_sequence");
  InputFile file(path, "sequence", [](const std::string& name) {
    const std::string extension = plain_extension(name);
    return is_among(extension, fasta_extensions) || is_among(extension, fastq_extensions) ||
           (extension == ".txt" && lower_case(name) != "readme.txt" && lower_case(name) != "md5sum.txt");
  });
  const std::string_view peeked = file.peek(sequence_block_bytes);
  const std::string_view start = visible_start(peeked);
  const SequenceFormat format =
      options.format != SequenceFormat::automatic
          ? options.format
          : sequence_format_of(plain_extension(file.inner_path()), start, peeked.size() == sequence_block_bytes);
  if (format == SequenceFormat::text) return read_whole_text(file, options.bytes);
  const bool titled = has_fasta_header(start);
  RecordReader reader(file);
  return format == SequenceFormat::fasta ? reader.read_fasta(titled) : reader.read_fastq();
}

}  // namespace heddle
