// What the library that is built round the runtime may ask of it. The runtime starts at the traced program's first CUDA
// call, takes its settings from the environment, and is never destroyed, since programs call CUDA until their very end.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "heddle/backends/simt/events.hpp"

namespace heddle::simt {

struct RuntimeStatus {
  const Device& device;
  int ptx_architecture;                // zero if the program has no PTX
  std::vector<std::string>& warnings;  // since it was last cleared, each once
};

// The library defines these four.
// Asked once, before the runtime starts. Raises a Fault for a bad setting.
const Device& chosen_device();
void runtime_started();
// Called before a fault ends the process.
void runtime_stopping();
// What the program's own libraries call the launch that this thread is making; empty if nothing.
std::string tool_label(const Kernel& kernel);

// An environment variable, unless it is missing or empty.
std::string_view setting(const char* name, std::string_view otherwise);
// These two raise a Fault for any other value. Of the two words, the first is the default.
std::uint64_t number_setting(const char* name, std::uint64_t otherwise);
bool setting_is_second(const char* name, std::string_view first, std::string_view second);

// Runs the action while no other thread is in the runtime, starting that if need be.
void with_runtime(const std::function<void(const RuntimeStatus&)>& action);
void set_observers(std::vector<Observer*> observers);
// Names the launches that follow; an empty label gives them their own names again.
void set_label(std::string label);

// Prints the message on standard error and ends the process with status 1.
[[noreturn]] void stop(const std::string& message);

}  // namespace heddle::simt
