// libFuzzer's entry points. It leaves alone arguments with two dashes, so --target=NAME can choose among targets.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "heddle/core/error.hpp"
#include "heddle/tests/fuzz/fuzz.hpp"
#include "heddle/tests/scratch.hpp"

namespace {
heddle::fuzz::Targets::mapped_type chosen;
}

std::string heddle::fuzz::as_file(std::string_view contents) {
  static const test::Scratch scratch;
  return scratch.write("input", std::string(contents));
}

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  std::string choices;
  for (const auto& [name, target] : heddle::fuzz::targets()) {
    choices += " --target=" + name;
    for (int index = 1; index < *count; ++index) {
      if ((*arguments)[index] == "--target=" + name) chosen = target;
    }
  }
  if (chosen) return 0;
  std::fprintf(stderr, "give one of%s\n", choices.c_str());
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    chosen(heddle::fuzz::Input({bytes, size}));
  } catch (const heddle::InputError& refusal) {
    heddle::fuzz::ensure(*refusal.what() != '\0', "a refusal has a message");
  }
  return 0;
}
