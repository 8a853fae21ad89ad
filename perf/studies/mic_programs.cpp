#include "heddle/perf/studies/mic_programs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "heddle/core/hash.hpp"

namespace heddle::perf {
namespace {

// As in prose, a few words are common and most are rare.
std::string made_up_prose(int lines) {
  constexpr int words_a_line = 8;
  std::string text;
  for (int place = 0; place < lines * words_a_line; ++place) {
    std::uint64_t word = detail::draw(1, detail::draw(2, place) % (2U << detail::draw(3, place) % 14));
    for (std::uint64_t letters = 2 + (word >> 60) % 8; letters > 0; --letters, word /= 26)
      text += static_cast<char>('a' + word % 26);
    text += (place + 1) % words_a_line == 0 ? '\n' : ' ';
  }
  return text;
}

std::string made_up_c(int functions) {
  std::string text = "struct node { struct node *next; int key; double weight; };\n";
  for (int number = 0; number < functions; ++number) {
    text += fmt::format(R"(double f{0}(struct node *list, int *keys, int count) {{
  double sum = 0;
  for (; list; list = list->next) {{
    int low = 0, high = count;
    while (low < high) {{
      int middle = (low + high) / 2;
      if (keys[middle] < list->key % {1}) low = middle + 1; else high = middle;
    }}
    switch (low & 3) {{
      case 0: sum += list->weight * {1}; break;
      case 1: keys[low] ^= list->key << {2}; break;
      default: sum -= low / {1}.0;
    }}
  }}
  return sum;
}}
)",
                        number, 2 * number + 3, number % 7);
  }
  return text;
}

}  // namespace

std::vector<Mic> characterize_ordinary_programs(Lab& lab) {
  const std::string prose = made_up_prose(lab.quick() ? 500 : 20000);
  const std::vector<std::pair<std::vector<std::string>, std::string>> jobs{
      {{"gzip", "-c"}, prose},
      {{"sort"}, prose},
      {{"cc", "-O2", "-S", "-o", "-", "-x", "c"}, made_up_c(lab.quick() ? 1 : 6)}};
  std::vector<Mic> programs;
  for (const auto& [command, input] : jobs) {
    const std::optional<Run> run = lab.run_program(command, input);
    if (!run || !run->sound() || !run->mic || run->mic->empty()) continue;
    // A compiler's driver starts the program that does the work.
    programs.push_back(*std::max_element(run->mic->begin(), run->mic->end(), [](const Mic& one, const Mic& other) {
      return one.summary.instructions < other.summary.instructions;
    }));
  }
  return programs;
}

}  // namespace heddle::perf
