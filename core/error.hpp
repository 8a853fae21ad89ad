// The exceptions that Heddle throws. The library never exits and never prints.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace heddle {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, a generator or an option cannot be used as given.
class InputError : public Error {
 public:
  using Error::Error;
  InputError(const std::string& file, const std::string& cause) : Error(file + ": " + cause) {}
  InputError(const std::string& file, std::int64_t line, const std::string& cause)
      : Error(file + ":" + std::to_string(line) + ": " + cause) {}
};

/// The operands of a call do not fit together.
class OperandError : public Error {
 public:
  using Error::Error;
};

/// The variant that was asked for does not suit this input; what() is the reason.
class Declined : public Error {
 public:
  using Error::Error;
};

}  // namespace heddle
