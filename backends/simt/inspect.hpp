// Tells from a program's file whether the emulator can run it, before anything is started.
#pragma once

#include <optional>
#include <string>

namespace heddle::simt {

// For an ELF program whose CUDA runtime is linked statically, or whose PTX is compressed or absent: a message that
// names the flags to add. Nothing for a good program, nor for what cannot be judged from this file alone (a script,
// device code in a shared library); the preloaded library gives the same advice when it comes to those.
std::optional<std::string> why_untraceable(const std::string& program_path);

}  // namespace heddle::simt
