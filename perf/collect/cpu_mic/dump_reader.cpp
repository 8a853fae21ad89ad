// Reads Callgrind's format, written without compression. A line of cost has an address, a source line and a count. A
// line that tells of a jump or a call gives the count and the target, and the line after it the instruction that made
// it.
#include <cstdlib>
#include <string_view>
#include <utility>

#include "heddle/perf/collect/cpu_mic/executed.hpp"

namespace heddle::perf {
namespace {

// Takes `key` from the start of `line`, if it is there.
bool take_key(std::string& line, std::string_view key) {
  if (line.compare(0, key.size(), key) != 0) return false;
  line.erase(0, key.size());
  return true;
}

class LineOfNumbers {
 public:
  explicit LineOfNumbers(const std::string& line) : rest_(line.c_str()) {}

  std::uint64_t next() {
    char* end = nullptr;
    const std::uint64_t number = std::strtoull(rest_, &end, 0);
    rest_ = end;
    return number;
  }

  void skip_word() {
    while (*rest_ != ' ' && *rest_ != '\0') ++rest_;
  }

 private:
  const char* rest_;
};

class DumpReader {
 public:
  DumpReader(std::istream& dump, Executed& executed) : dump_(dump), executed_(executed) {}

  void read() {
    while (std::getline(dump_, line_)) {
      if (take_key(line_, "calls=")) {
        read_transfer(&ExecutedInstruction::calls, std::exchange(called_object_, object_));
      } else if (take_key(line_, "jump=") || take_key(line_, "jcnd=")) {
        read_transfer(&ExecutedInstruction::jumps, object_);
      } else if (take_key(line_, "ob=")) {
        called_object_ = object_ = executed_.objects.number_of(line_);
      } else if (take_key(line_, "cob=")) {
        called_object_ = executed_.objects.number_of(line_);
      } else if (take_key(line_, "fn=")) {
        function_ = executed_.functions.number_of(line_);
        file_ = functions_file_;
      } else if (take_key(line_, "fl=")) {
        file_ = functions_file_ = executed_.files.number_of(line_);
      } else if (take_key(line_, "fi=") || take_key(line_, "fe=")) {
        file_ = executed_.files.number_of(line_);
      } else if (line_[0] == '0') {
        LineOfNumbers numbers(line_);
        ExecutedInstruction& instruction = instruction_at(numbers);
        instruction.count += numbers.next();
      }
    }
  }

 private:
  ExecutedInstruction& instruction_at(LineOfNumbers& numbers) {
    const Site site{object_, numbers.next()};
    const auto line = static_cast<int>(numbers.next());
    return executed_.instructions.try_emplace(site, ExecutedInstruction{function_, file_, line, 0, {}, {}})
        .first->second;
  }

  // A conditional jump's count is written as taken/executed. A call that began before the counts were zeroed has none.
  void read_transfer(std::map<Site, std::uint64_t> ExecutedInstruction::*kind, std::uint32_t object) {
    LineOfNumbers numbers(line_);
    const std::uint64_t count = numbers.next();
    numbers.skip_word();
    const Site target{object, numbers.next()};
    if (!std::getline(dump_, line_) || count == 0) return;
    LineOfNumbers origin(line_);
    (instruction_at(origin).*kind)[target] += count;
  }

  std::istream& dump_;
  Executed& executed_;
  std::string line_;
  std::uint32_t object_ = executed_.objects.number_of("???");
  std::uint32_t called_object_ = object_;
  std::uint32_t function_ = executed_.functions.number_of("???");
  std::uint32_t functions_file_ = executed_.files.number_of("???");
  std::uint32_t file_ = functions_file_;
};

}  // namespace

std::vector<std::string> dump_options() {
  return {"--dump-instr=yes",      "--dump-line=yes",   "--collect-jumps=yes", "--compress-pos=no",
          "--compress-strings=no", "--separate-recs=1", "--skip-plt=yes"};
}

DumpHeader read_dump_header(std::istream& dump) {
  DumpHeader header;
  for (std::string line; std::getline(dump, line) && !take_key(line, "events:");) {
    if (take_key(line, "cmd:  ")) header.command = line;
    if (take_key(line, "desc: Trigger: Client Request: ")) header = {header.command, line, true};
  }
  return header;
}

void add_dump_body(std::istream& dump, Executed& executed) {
  DumpReader(dump, executed).read();
  ++executed.dumps;
}

}  // namespace heddle::perf
