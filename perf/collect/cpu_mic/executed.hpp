// What Callgrind saw a process execute: each instruction, jump and call, with its count.
#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace heddle::perf {

/// Numbers texts from 0, in the order in which they first come.
class Names {
 public:
  std::uint32_t number_of(const std::string& text) {
    const auto [found, is_new] = numbers_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    return found->second;
  }
  const std::string& operator[](std::uint32_t number) const { return texts_[number]; }
  const std::vector<std::string>& all() const { return texts_; }

 private:
  std::map<std::string, std::uint32_t> numbers_;
  std::vector<std::string> texts_;
};

/// An address as the program's or library's file has it, wherever that was loaded.
struct Site {
  std::uint32_t object = 0;  ///< in Executed::objects
  std::uint64_t address = 0;

  bool operator<(const Site& other) const { return std::tie(object, address) < std::tie(other.object, other.address); }
};

struct ExecutedInstruction {
  std::uint32_t function = 0;  ///< in Executed::functions
  std::uint32_t file = 0;      ///< in Executed::files
  int line = 0;                ///< 0 without debugging information
  std::uint64_t count = 0;
  /// Where it led, and how often. To Callgrind a jump to another function is a call.
  std::map<Site, std::uint64_t> jumps, calls;
};

/// The sum of some of Callgrind's dumps.
struct Executed {
  Names objects, functions, files;
  std::map<Site, ExecutedInstruction> instructions;
  std::uint64_t dumps = 0;
};

struct DumpHeader {
  std::string command;
  std::string label;  ///< the kernel's, if a kernel's end asked for the dump
  bool of_kernel = false;
};

/// Callgrind's options for dumps that these can read.
std::vector<std::string> dump_options();
DumpHeader read_dump_header(std::istream& dump);
/// Reads the rest of a dump, after its header.
void add_dump_body(std::istream& dump, Executed& executed);

/// Leaves only the kernel, of what ran between its start and its end. Gone are the OpenMP runtime, Kokkos's tool
/// interface and what only those call, and also the launching code if OpenMP has a function for the kernel's body.
void drop_launch_machinery(Executed& executed);

}  // namespace heddle::perf
