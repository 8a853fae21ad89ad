// The functions that PTX declares and the driver supplies: vprintf, __assertfail, malloc and free.
#pragma once

#include <string_view>

#include "heddle/backends/simt/code.hpp"

namespace heddle::simt {

struct SystemCall {
  std::string_view name;
  std::size_t arguments;
  Handler run;
  bool returns;
};

// Null unless the name is one of them and the call has its number of arguments.
const SystemCall* find_system_call(std::string_view name, const Call& call);

}  // namespace heddle::simt
