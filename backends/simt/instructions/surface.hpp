#pragma once

#include "heddle/backends/simt/decode/decoder.hpp"

namespace heddle::simt {

// Returns whether the opcode is suld or sust.
bool decode_surface(Decoder& decoder);

}  // namespace heddle::simt
