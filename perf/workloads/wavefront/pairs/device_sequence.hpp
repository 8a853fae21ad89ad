// A sequence on a backend.
#pragma once

#include "heddle/algorithms/wavefront/sequence.hpp"
#include "heddle/core/host_sequence.hpp"

namespace heddle::perf {

template <class Space>
class DeviceSequence {
 public:
  DeviceSequence(const Space& space, const HostSequence& host)
      : bytes_(detail::to_device(space, host.bytes)), code_points_(detail::to_device(space, host.code_points)) {}

  Sequence<Space> symbols() const {
    return code_points_.size() != 0 ? Sequence<Space>(code_points_) : Sequence<Space>(bytes_);
  }

 private:
  Array<const std::uint8_t, Space> bytes_;
  Array<const std::uint32_t, Space> code_points_;
};

}  // namespace heddle::perf
