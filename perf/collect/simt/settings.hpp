// What the environment says of the device and of its model.
#pragma once

#include <memory>

#include "heddle/perf/collect/simt/model/settings.hpp"

namespace heddle::simt {

struct Settings {
  Device device;  // as the program is to see it
  bool modelled = false;
  bool mic = false;
  std::uint64_t launches = 0;  // after which the program is ended; zero for no limit
  ModelSettings model;
  std::shared_ptr<const Device> from_file;  // owns the device's names
};

// Read at the first call, which raises a Fault for a bad value.
const Settings& settings_in_force();

}  // namespace heddle::simt
