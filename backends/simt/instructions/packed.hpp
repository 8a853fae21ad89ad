#pragma once

#include "heddle/backends/simt/decode/decoder.hpp"

namespace heddle::simt {

// Returns whether the instruction is integer arithmetic on the bytes or halves of a word, or has .relu.
bool decode_packed(Decoder& decoder);

}  // namespace heddle::simt
