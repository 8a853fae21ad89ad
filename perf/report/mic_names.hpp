// Short names for a profile's kernels. A C++ signature cut to fit a column loses just the part that tells it apart.
#pragma once

#include <algorithm>
#include <map>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

/// Where the brackets that end the text open, or its size if it ends otherwise.
inline std::size_t last_brackets(const std::string& text, char opening, char closing) {
  if (text.empty() || text.back() != closing) return text.size();
  for (std::size_t at = text.size(), depth = 0; at-- > 1;) {
    if (text[at] == closing) ++depth;
    if (text[at] == opening && --depth == 0) return at;
  }
  return text.size();
}

/// A signature without its result, scopes and parameters, and without long template arguments. A label stays as it is.
inline std::string function_name(const std::string& signature) {
  constexpr std::size_t longest_arguments = 24;
  const std::string name = signature.substr(0, last_brackets(signature, '(', ')'));
  if (name == signature || name.back() == ' ') return signature;
  const std::size_t arguments = last_brackets(name, '<', '>');
  const std::size_t start = name.find_last_of(": ", arguments - 1) + 1;
  if (start == arguments) return signature;
  return name.substr(start, arguments - start) +
         (name.size() - arguments <= longest_arguments ? name.substr(arguments) : "<..>");
}

/// By each kernel's full name. Those that would be alike are numbered, in the order of their first launches.
inline std::map<std::string, std::string> brief_names(const Profile& profile) {
  std::map<std::string, std::vector<std::string>> namesakes;
  for (const Run& run : profile.runs) {
    if (!run.mic) continue;
    for (const Mic& mic : *run.mic) {
      std::vector<std::string>& known = namesakes[function_name(mic.name)];
      if (std::find(known.begin(), known.end(), mic.name) == known.end()) known.push_back(mic.name);
    }
  }
  std::map<std::string, std::string> names;
  for (const auto& [brief, kernels] : namesakes) {
    for (std::size_t index = 0; index < kernels.size(); ++index)
      names[kernels[index]] = kernels.size() == 1 ? brief : brief + " #" + std::to_string(index + 1);
  }
  return names;
}

/// The called function that holds the block; empty for the kernel's own code. It places what has no source line, as
/// the math library has none.
inline std::string callee_at(const Mic& mic, std::uint32_t block) {
  if (block >= mic.blocks.size() || mic.blocks[block].function == 0) return "";
  return function_name(mic.functions[mic.blocks[block].function]);
}

}  // namespace heddle::perf
