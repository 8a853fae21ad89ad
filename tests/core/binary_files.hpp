// The bytes of .npy and safetensors files, made without Heddle's writers. They assume a little-endian machine.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle::test {

template <class Number>
std::string raw(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

inline std::string npy(const std::string& type, bool by_columns, const std::string& shape, const std::string& data) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + (by_columns ? "True" : "False") +
                             ", 'shape': " + shape + ", }  \n";
  return "\x93NUMPY" + std::string{1, 0} + raw<std::uint16_t>({static_cast<std::uint16_t>(header.size())}) + header +
         data;
}

inline std::string with_header(const std::string& header, const std::string& data) {
  return raw<std::uint64_t>({header.size()}) + header + data;
}

struct Stored {
  std::string name;
  std::vector<int> shape;
  std::string data{};  ///< if empty, the tensor's place in the list, from 1, in each F32
  std::string type = "F32";
};

inline std::string safetensors(const std::vector<Stored>& tensors, const std::string& metadata = R"({"format":"pt"})") {
  std::string header = R"({"__metadata__":)" + metadata;
  std::string data;
  float place = 0;
  for (const Stored& tensor : tensors) {
    std::size_t count = 1;
    header += ",\"" + tensor.name + R"(":{"dtype":")" + tensor.type + R"(","shape":[)";
    for (const int size : tensor.shape) {
      header += (header.back() == '[' ? "" : ",") + std::to_string(size);
      count *= size;
    }
    header += R"(],"data_offsets":[)" + std::to_string(data.size());
    ++place;
    data += tensor.data.empty() ? raw(std::vector<float>(count, place)) : tensor.data;
    header += "," + std::to_string(data.size()) + "]}";
  }
  return with_header(header + "}  ", data);
}

}  // namespace heddle::test
