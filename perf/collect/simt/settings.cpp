#include "heddle/perf/collect/simt/settings.hpp"

#include <charconv>
#include <cmath>

#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/runtime/host.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/collect/simt/device_file.hpp"

namespace heddle::simt {
namespace {

const Device& built_in_device() {
  const std::string_view name = setting("HEDDLE_SIMT_DEVICE", "v100");
  if (const Device* device = find_device(name)) return *device;
  std::string known;
  for (const Device& device : devices) known += concatenate(known.empty() ? "" : ", ", device.name);
  throw Fault(concatenate("HEDDLE_SIMT_DEVICE is '", name, "'; it must be one of ", known));
}

double scale_setting(const char* name) {
  const std::string_view text = setting(name, "1");
  double scale = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), scale);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(scale) || scale <= 0)
    throw Fault(concatenate(name, " is '", text, "'; it must be a number above zero"));
  return scale;
}

void check_scaled(double value, int most, const char* what) {
  if (value > most) throw Fault(concatenate("the scales that are set give more than ", most, " ", what));
}

// What the multiprocessors share grows and shrinks with their number, so that each has the share that it had.
void scale_device(Device& device, double scale) {
  const double multiprocessors = std::max(1.0, std::round(scale * device.multiprocessors));
  check_scaled(multiprocessors, perf::most_multiprocessors, "multiprocessors");
  const double share = multiprocessors / device.multiprocessors;
  device.multiprocessors = static_cast<int>(multiprocessors);
  device.atomic_units = static_cast<int>(std::max(1.0, std::round(share * device.atomic_units)));
  for (double* rate : {&device.memory_gigabytes_per_second, &device.l2_gigabytes_per_second, &device.f32_teraflops,
                       &device.f64_teraflops, &device.blocks_per_microsecond})
    *rate *= share;
}

Settings read_settings() {
  Settings settings;
  const std::string path(setting("HEDDLE_SIMT_DEVICE_FILE", ""));
  try {
    if (!path.empty()) settings.from_file = perf::read_device_file(path);
  } catch (const InputError& error) {
    throw Fault(error.what());
  }
  Device& device = settings.device = path.empty() ? built_in_device() : *settings.from_file;
  settings.modelled = setting_is_second("HEDDLE_SIMT_MODEL", "0", "1");
  settings.mic = setting_is_second("HEDDLE_SIMT_MIC", "0", "1");
  settings.launches = number_setting("HEDDLE_SIMT_LAUNCHES", 0);
  ModelSettings& model = settings.model;
  model.round_robin = setting_is_second("HEDDLE_SIMT_WARP_ORDER", "greedy", "round-robin");
  model.device_scale = scale_setting("HEDDLE_SIMT_DEVICE_SCALE");
  model.cache_scale = scale_setting("HEDDLE_SIMT_CACHE_SCALE");
  model.l1_scale = model.cache_scale * scale_setting("HEDDLE_SIMT_L1_SCALE");
  const double l2_bytes = model.cache_scale * device.l2_bytes;
  model.l2_bytes = l2_bytes * scale_setting("HEDDLE_SIMT_L2_SCALE");
  check_scaled(std::max(l2_bytes, model.l2_bytes), perf::most_l2_bytes, "bytes of L2");
  check_scaled(model.l1_scale * std::max(device.l1_and_shared_bytes, device.read_only_cache_bytes), perf::most_l1_bytes,
               "bytes of L1");
  device.l2_bytes = static_cast<int>(std::max<double>(line_bytes, l2_bytes));
  scale_device(device, model.device_scale);
  return settings;
}

}  // namespace

const Settings& settings_in_force() {
  // Never destroyed, like the runtime that refers to it.
  static const auto* const settings = new Settings(read_settings());
  return *settings;
}

}  // namespace heddle::simt
