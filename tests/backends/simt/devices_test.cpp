// The descriptions of devices, occupancy on cases worked out from their limits, and the PTX that each is given.
#include "heddle/backends/devices.hpp"

#include "heddle/backends/simt/binary/fat_binary.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle {

TEST_CASE("devices are found by name") {
  for (const Device& device : devices) CHECK(find_device(device.name) == &device);
  CHECK(find_device("k40")->architecture == 35);
  CHECK(find_device("V100") == nullptr);
}

TEST_CASE("the scarcest resource decides occupancy") {
  const Device& v100 = *find_device("v100");
  CHECK(resident_blocks(v100, 32, 16, 0) == 32);
  CHECK(resident_blocks(*find_device("k40"), 32, 16, 0) == 16);
  CHECK(resident_blocks(v100, 257, 32, 0) == 7);  // 9 warps each, of 64
  CHECK(resident_blocks(v100, 256, 33, 0) == 6);  // 33 registers take 40, which leaves 48 warps
  CHECK(resident_blocks(v100, 1024, 65, 0) == 0);
  CHECK(resident_blocks(v100, 64, 32, 32 * 1024) == 3);
  CHECK(resident_blocks(v100, 64, 32, 32 * 1024 + 1) == 2);
  CHECK(resident_blocks(*find_device("h100"), 64, 32, 57 * 1024) == 3);  // four, but for the reserved kilobyte
  CHECK(resident_blocks(v100, 1025, 16, 0) == 0);
}

TEST_CASE("a device gets the newest readable PTX that it could run, or else the oldest") {
  const std::vector<simt::DeviceImage> images{
      {false, false, 35, ""}, {true, false, 80, ""}, {true, false, 60, ""}, {true, true, 70, ""}};
  CHECK(simt::choose_ptx(images, 90)->architecture == 80);
  CHECK(simt::choose_ptx(images, 70)->architecture == 60);
  CHECK(simt::choose_ptx(images, 35)->architecture == 60);
  CHECK(simt::choose_ptx({images[0]}, 35) == nullptr);
}

}  // namespace heddle
