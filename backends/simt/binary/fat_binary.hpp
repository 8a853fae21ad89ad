// The container in which nvcc embeds device code: a header, then PTX and machine code for each architecture. NVIDIA
// does not document it; the few fields read here were checked against the output of nvcc 11.8, 12.9 and 13.0.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::simt {

struct DeviceImage {
  bool is_ptx = false;
  bool compressed = false;
  int architecture = 0;
  std::string_view contents;
};

// The bytes of a fat binary in memory, whose size only its header tells. Empty if there is no such header.
std::string_view fat_binary_at(const void* start);
// The fat binaries that lie one after another in a section.
std::vector<std::string_view> split_fat_binaries(std::string_view section);
std::vector<DeviceImage> images_in(std::string_view fat_binary);

// The PTX that a device of this architecture would be given: the newest that is not newer, or else the oldest. Readable
// PTX comes before compressed. Null if there is none.
const DeviceImage* choose_ptx(const std::vector<DeviceImage>& images, int architecture);
// The registers that ptxas gave each kernel, from uncompressed machine code for that architecture, if there is any.
std::map<std::string_view, int> register_counts(const std::vector<DeviceImage>& images, int architecture);

// What to tell a user whose program cannot be traced as it was built.
extern const char* const static_runtime_advice;
extern const char* const compressed_ptx_advice;
extern const char* const missing_ptx_advice;

}  // namespace heddle::simt
