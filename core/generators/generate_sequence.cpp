#include "heddle/core/generators/generate_sequence.hpp"

#include <locale>
#include <sstream>

#include "heddle/core/generators/spec.hpp"
#include "heddle/core/hash.hpp"

namespace heddle {
namespace {

struct Alphabet {
  std::string_view name;
  std::string_view letters;
  const char* summary;
};

constexpr Alphabet alphabets[] = {
    {"dna", "ACGT", "random bases; with PERCENT, a copy of dna:LENGTH that is so similar, or with 0 an unrelated one"},
    {"protein", "ACDEFGHIKLMNPQRSTVWY", "the same over 20 letters"},
    {"letters", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "the same over 26 letters"}};

std::string form_of(const Alphabet& alphabet) { return std::string(alphabet.name) + ":LENGTH[:PERCENT]"; }

std::pair<std::int64_t, double> length_and_percent(const std::string& spec, const Alphabet& alphabet) {
  std::istringstream text(spec.substr(alphabet.name.size()));
  text.imbue(std::locale::classic());
  std::int64_t length = -1;
  double percent = 100;
  const bool parsed = text.get() == ':' && text >> length && (text.eof() || (text.get() == ':' && text >> percent));
  if (!parsed || !text.eof() || length < 0 || percent < 0 || percent > 100)
    throw InputError(spec, "expected " + form_of(alphabet) + ", with a whole LENGTH and a PERCENT from 0 to 100");
  // A copy may come out a little longer.
  static const auto most = std::min<std::int64_t>(max_dimension - (1 << 20), detail::host_memory_bytes() / 3);
  if (length > most) throw InputError(spec, "it is past the limit of " + std::to_string(most) + " symbols");
  return {length, percent};
}

}  // namespace

std::vector<GeneratorUsage> sequence_generators() {
  std::vector<GeneratorUsage> usages;
  for (const Alphabet& alphabet : alphabets) usages.push_back({form_of(alphabet), alphabet.summary});
  return usages;
}

HostSequence generate_sequence(const std::string& spec, std::uint64_t seed) {
  using namespace detail;
  const ScopedRegion region("heddle::generate_sequence");
  const Alphabet* alphabet = std::find_if(std::begin(alphabets), std::end(alphabets),
                                          [&](const Alphabet& known) { return known.name == generator_name(spec); });
  if (alphabet == std::end(alphabets))
    throw InputError(spec, "there is no such file or generator; the generators are dna, protein, letters");
  const auto [length, percent] = length_and_percent(spec, *alphabet);
  const auto size = static_cast<std::int32_t>(alphabet->letters.size());
  const double kept = percent == 0 ? 1 : percent / 100;

  std::vector<std::uint8_t> symbols;
  symbols.reserve(length + length / 64);
  for (std::int64_t at = 0; at < length; ++at) {
    const std::int32_t original = below(draw(seed * 8 + (percent == 0 ? 1 : 0), at), size);
    const std::uint64_t chance = draw(seed * 8 + 2, at);
    enum { replace, insert, drop, keep };
    const int edit = unit_interval(chance) < kept ? keep : below(mix(chance), 3);
    const std::uint64_t bits = mix(chance) << 32;
    if (edit == replace) symbols.push_back(alphabet->letters[(original + 1 + below(bits, size - 1)) % size]);
    if (edit == insert) symbols.push_back(alphabet->letters[below(bits, size)]);
    if (edit == insert || edit == keep) symbols.push_back(alphabet->letters[original]);
  }
  return {to_array("heddle::sequence", symbols), {}, ""};
}

}  // namespace heddle
