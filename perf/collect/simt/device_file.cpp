// The file is one JSON object. With "base" it changes a built-in device; without, it gives the figures of a vendor's
// listing, and the built-in device of the nearest architecture supplies the rest.
#include "heddle/perf/collect/simt/device_file.hpp"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <set>
#include <variant>

#include <nlohmann/json.hpp>

#include "heddle/core/error.hpp"
#include "heddle/core/text.hpp"

namespace heddle::perf {
namespace {

using DeviceJson = nlohmann::json;

constexpr std::size_t largest_file = 1 << 16;
constexpr std::size_t longest_name = 64;
// The emulator keeps shared variables a megabyte apart.
constexpr int most_shared_bytes = 512 * 1024;

struct Field {
  const char* name;
  std::variant<int Device::*, std::int64_t Device::*, double Device::*> member;
  double least, most;
  bool listed = false;  // so it must be given if there is no base
};

#define HEDDLE_FIELD(name, ...) \
  Field { #name, &Device::name, __VA_ARGS__ }

constexpr std::array fields{
    HEDDLE_FIELD(architecture, 30, 999, true),
    HEDDLE_FIELD(multiprocessors, 1, most_multiprocessors, true),
    HEDDLE_FIELD(clock_megahertz, 10, 100'000, true),
    HEDDLE_FIELD(memory_bytes, 1 << 20, 1e13, true),
    HEDDLE_FIELD(memory_gigabytes_per_second, 0.1, 1e5, true),
    HEDDLE_FIELD(l2_bytes, 1024, most_l2_bytes, true),
    HEDDLE_FIELD(l1_and_shared_bytes, 1024, most_l1_bytes, true),
    HEDDLE_FIELD(shared_bytes_per_multiprocessor, 1024, most_l1_bytes, true),
    HEDDLE_FIELD(f32_teraflops, 1e-4, 1e5, true),
    HEDDLE_FIELD(f64_teraflops, 1e-4, 1e5, true),
    HEDDLE_FIELD(blocks_per_multiprocessor, 1, 128),
    HEDDLE_FIELD(warps_per_multiprocessor, 1, 128),
    HEDDLE_FIELD(registers_per_multiprocessor, 32'768, 1 << 20),
    HEDDLE_FIELD(threads_per_block, 32, 1024),
    HEDDLE_FIELD(shared_bytes_per_block, 0, most_shared_bytes),
    HEDDLE_FIELD(shared_bytes_per_block_on_request, 0, most_shared_bytes),
    HEDDLE_FIELD(shared_bytes_reserved_per_block, 0, most_shared_bytes),
    HEDDLE_FIELD(constant_bytes, 1024, 1 << 24),
    HEDDLE_FIELD(read_only_cache_bytes, 0, most_l1_bytes),
    HEDDLE_FIELD(memory_bus_bits, 32, 1 << 16),
    HEDDLE_FIELD(memory_efficiency, 0.01, 1),
    HEDDLE_FIELD(memory_fetch_bytes, 32, 128),
    HEDDLE_FIELD(l2_gigabytes_per_second, 0.1, 1e6),
    HEDDLE_FIELD(l1_lines_per_cycle, 0.01, 32),
    HEDDLE_FIELD(l1_latency_cycles, 1, 100'000),
    HEDDLE_FIELD(l2_latency_cycles, 1, 100'000),
    HEDDLE_FIELD(memory_latency_cycles, 1, 100'000),
    HEDDLE_FIELD(instruction_latency_cycles, 1, 1000),
    HEDDLE_FIELD(instructions_per_cycle, 0.01, 64),
    HEDDLE_FIELD(integer_instructions_per_cycle, 0.01, 64),
    HEDDLE_FIELD(atomic_units, 1, 4096),
    HEDDLE_FIELD(atomic_cycles, 0.01, 10'000),
    HEDDLE_FIELD(shared_atomic_cycles, 0.01, 10'000),
    HEDDLE_FIELD(block_start_cycles, 0, 100'000),
    HEDDLE_FIELD(blocks_per_microsecond, 0.01, 1e6),
    HEDDLE_FIELD(launch_microseconds, 0, 10'000),
    HEDDLE_FIELD(synchronization_microseconds, 0, 10'000),
    HEDDLE_FIELD(pageable_gigabytes_per_second, 0.01, 1e5),
    HEDDLE_FIELD(pinned_gigabytes_per_second, 0.01, 1e5),
};

#undef HEDDLE_FIELD

struct OwnedDevice : Device {
  std::string own_name, own_product;
};

// A value as the file has it, fit for a message of one line.
std::string shown(const DeviceJson& value) {
  if (value.is_structured()) return value.is_array() ? "a list" : "an object";
  const std::string text = value.dump(-1, ' ', true, DeviceJson::error_handler_t::replace);
  return text.size() <= longest_name ? text : text.substr(0, longest_name) + "...";
}

std::string shown_bound(double number) {
  return number == std::floor(number) ? std::to_string(static_cast<std::int64_t>(number)) : DeviceJson(number).dump();
}

[[noreturn]] void refuse(const std::string& field, const DeviceJson& value, const std::string& wanted) {
  throw InputError('"' + field + "\" is " + shown(value) + "; it must be " + wanted);
}

std::string contents_of(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(largest_file + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) throw InputError(std::strerror(errno));
  if (text.size() > largest_file) throw InputError("it is too large to be a description of a device");
  return text;
}

DeviceJson parse_object(const std::string& text) {
  std::set<std::string> keys;
  const auto refuse_repeats = [&keys](int depth, DeviceJson::parse_event_t event, const DeviceJson& value) {
    if (event == DeviceJson::parse_event_t::key && depth == 1 && !keys.insert(value.get<std::string>()).second)
      throw InputError(shown(value) + " is given twice");
    return true;
  };
  try {
    DeviceJson json = DeviceJson::parse(text, refuse_repeats, true, /*ignore_comments=*/true);
    if (!json.is_object())
      throw InputError(R"(it must hold one JSON object, as in {"base": "v100", "l2_bytes": 8388608})");
    return json;
  } catch (const DeviceJson::exception& error) {
    const std::string what = error.what();
    throw InputError("it is not JSON: " + what.substr(what.find("] ") + 2, 200));
  }
}

void set_field(Device& device, const Field& field, const DeviceJson& value) {
  const bool whole = !std::holds_alternative<double Device::*>(field.member);
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < field.least || number > field.most || (whole && number != std::floor(number))) {
    refuse(field.name, value,
           (whole ? "a whole number from " : "a number from ") + shown_bound(field.least) + " to " +
               shown_bound(field.most));
  }
  std::visit([&](auto member) { device.*member = static_cast<std::decay_t<decltype(device.*member)>>(number); },
             field.member);
}

Device base_of(const DeviceJson& json) {
  if (json.contains("base")) {
    const DeviceJson& base = json.at("base");
    const Device* device = base.is_string() ? find_device(detail::lower_case(base.get<std::string>())) : nullptr;
    if (device == nullptr) refuse("base", base, "k40, v100 or h100");
    return *device;
  }
  Device listed;
  std::string missing;
  for (const Field& field : fields) {
    if (json.contains(field.name)) {
      set_field(listed, field, json.at(field.name));
    } else if (field.listed) {
      missing += (missing.empty() ? "" : ", ") + std::string(field.name);
    }
  }
  if (!missing.empty()) throw InputError("it needs either \"base\" (k40, v100 or h100) or these fields: " + missing);
  Device device = *std::min_element(devices.begin(), devices.end(), [&](const Device& a, const Device& b) {
    return std::abs(a.architecture - listed.architecture) < std::abs(b.architecture - listed.architecture);
  });
  // L2's bandwidth goes with the number and speed of the multiprocessors that it serves.
  device.l2_gigabytes_per_second *=
      1.0 * listed.multiprocessors * listed.clock_megahertz / device.multiprocessors / device.clock_megahertz;
  return device;
}

void set_any_field(OwnedDevice& device, const std::string& key, const DeviceJson& value) {
  for (const Field& field : fields) {
    if (key == field.name) return set_field(device, field, value);
  }
  if (key == "l1_caches_global_loads") {
    if (!value.is_boolean()) refuse(key, value, "true or false");
    device.l1_caches_global_loads = value.get<bool>();
  } else if (key == "name" || key == "product") {
    const std::string text = value.is_string() ? value.get<std::string>() : "";
    const auto allowed = [&key](unsigned char letter) {
      return key == "name" ? std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-'
                           : letter >= ' ' && letter != 0x7f;
    };
    if (text.empty() || text.size() > longest_name || !std::all_of(text.begin(), text.end(), allowed))
      refuse(key, value, key == "name" ? "up to 64 letters, digits, '.', '_' and '-'" : "a line of up to 64 bytes");
    if (key == "name" && find_device(detail::lower_case(text)) != nullptr)
      refuse(key, value, "no built-in device's name");
    (key == "name" ? device.own_name : device.own_product) = text;
  } else if (key != "base") {
    std::string known = "base, name, product, l1_caches_global_loads";
    for (const Field& field : fields) known += ", " + std::string(field.name);
    throw InputError("there is no field " + shown(key) + "; the fields are " + known);
  }
}

// Limits for a block that the file leaves out follow the multiprocessor's; those that it gives must fit them.
void reconcile(Device& device, const DeviceJson& json) {
  const auto limit = [&json](int& value, const char* name, int most, const char* source) {
    if (value > most && json.contains(name)) refuse(name, value, "at most " + std::to_string(most) + ", " + source);
    value = std::min(value, most);
  };
  limit(device.shared_bytes_per_multiprocessor, "shared_bytes_per_multiprocessor", device.l1_and_shared_bytes,
        "which is l1_and_shared_bytes");
  if (device.shared_bytes_per_multiprocessor % 256 != 0) {
    const char* name =
        json.contains("shared_bytes_per_multiprocessor") ? "shared_bytes_per_multiprocessor" : "l1_and_shared_bytes";
    refuse(name, device.shared_bytes_per_multiprocessor, "a multiple of 256");
  }
  limit(device.shared_bytes_reserved_per_block, "shared_bytes_reserved_per_block",
        device.shared_bytes_per_multiprocessor, "which is shared_bytes_per_multiprocessor");
  limit(device.shared_bytes_per_block_on_request, "shared_bytes_per_block_on_request",
        device.shared_bytes_per_multiprocessor - device.shared_bytes_reserved_per_block,
        "which is shared_bytes_per_multiprocessor less shared_bytes_reserved_per_block");
  limit(device.shared_bytes_per_block, "shared_bytes_per_block", device.shared_bytes_per_block_on_request,
        "which is shared_bytes_per_block_on_request");
  limit(device.threads_per_block, "threads_per_block", 32 * device.warps_per_multiprocessor,
        "which is 32 times warps_per_multiprocessor");
  if (device.memory_fetch_bytes != 32 && device.memory_fetch_bytes != 64 && device.memory_fetch_bytes != 128)
    refuse("memory_fetch_bytes", device.memory_fetch_bytes, "32, 64 or 128");
}

}  // namespace

std::shared_ptr<const Device> read_device_file(const std::string& path) {
  try {
    const DeviceJson json = parse_object(contents_of(path));
    const auto device = std::make_shared<OwnedDevice>(OwnedDevice{{}, "custom", ""});
    // The first pass names a misspelt field, which would otherwise be reported as missing.
    for (const auto& item : json.items()) set_any_field(*device, item.key(), item.value());
    static_cast<Device&>(*device) = base_of(json);
    for (const auto& item : json.items()) set_any_field(*device, item.key(), item.value());
    reconcile(*device, json);
    device->name = device->own_name;
    device->product = device->own_product.empty() ? device->own_name : device->own_product;
    return device;
  } catch (const InputError& error) {
    throw InputError(path, error.what());
  }
}

}  // namespace heddle::perf
