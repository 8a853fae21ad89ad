#include "heddle/perf/workloads/wavefront/pairs/sequence_input.hpp"

#include <cstdlib>
#include <map>

#include "heddle/algorithms/wavefront/sequence.hpp"
#include "heddle/core/generators/generate_sequence.hpp"
#include "heddle/core/io/read_sequence.hpp"
#include "heddle/core/io/write_lines.hpp"
#include "heddle/perf/workloads/common/input_kind.hpp"

namespace heddle::perf {

void add_sequence_inputs(WorkloadInfo& info) {
  info.inputs = {"FIRST", "SECOND"};
  info.options.push_back({"--bytes", "", "Compare a text's bytes, so that it need not be UTF-8"});
  info.options.push_back({"--format", "fasta|fastq|text", "Both files' format (default: from their content and name)"});
  for (const GeneratorUsage& usage : sequence_generators()) info.generators.push_back({usage.form, usage.summary});
}

HostSequence load_sequence(const Request& request, const std::string& input) {
  const std::map<std::string, SequenceFormat> formats{{"", SequenceFormat::automatic},
                                                      {"fasta", SequenceFormat::fasta},
                                                      {"fastq", SequenceFormat::fastq},
                                                      {"text", SequenceFormat::text}};
  const auto check_length = [&](std::int64_t length) {
    if (length > most_symbols)
      throw InputError(input, "it is past the limit of " + std::to_string(most_symbols) + " symbols");
  };
  // A generator's LENGTH is checked before it is made, which would take many seconds.
  if (is_spec(input)) check_length(std::strtoll(input.c_str() + (input.find(':') + 1), nullptr, 10));
  HostSequence sequence = is_spec(input)
                              ? generate_sequence(input, request.seed)
                              : read_sequence(input, {formats.at(request.option("--format")), request.has("--bytes")});
  check_length(sequence.size());
  return sequence;
}

std::string describe_sequences(const HostSequence& first, const HostSequence& second) {
  const auto size_of = [](const HostSequence& sequence) {
    return std::to_string(sequence.size()) + (sequence.remarks.empty() ? "" : " (" + sequence.remarks + ")");
  };
  return size_of(first) + " by " + size_of(second) + " symbols";
}

void write_generated_sequence(const Request& request) {
  constexpr std::int64_t line = 80;
  const HostSequence sequence = generate_sequence(request.inputs.at(0), request.seed);
  const std::string header = ">" + request.inputs[0] + " seed " + std::to_string(request.seed) + "\n";
  detail::write_lines(request.output, header, sequence.size(),
                      [&](std::string& text, std::int64_t at, std::int64_t end) {
                        for (; at < end; ++at) {
                          text += static_cast<char>(sequence.bytes[at]);
                          if ((at + 1) % line == 0 || at + 1 == sequence.size()) text += '\n';
                        }
                      });
}

}  // namespace heddle::perf
