// The reader of each format of features, and what they share.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <string_view>

#include "heddle/core/host_features.hpp"
#include "heddle/core/io/text_source.hpp"
#include "heddle/core/vertex_ids.hpp"

namespace heddle::detail {

constexpr std::string_view npy_magic = "\x93NUMPY";

template <class Scalar>
HostFeatures<Scalar> read_npy(InputFile& file, const VertexIds* vertices);

void write_npy(const std::string& path, const HostFeatures<float>::Dense& table);

template <class Scalar>
HostFeatures<Scalar> read_feature_table(TextSource& source, const VertexIds* vertices);

/// Throws InputError, with both sizes, unless `vertices` is null or has one for each row.
void check_feature_rows(const std::string& file, double rows, double columns, const VertexIds* vertices);

template <class Scalar>
bool is_feature(double value) {
  return std::abs(value) <= std::numeric_limits<Scalar>::max();
}

/// For a value that is none, such as "is not finite".
inline std::string why_no_feature(double value) {
  return std::isfinite(value) ? "is too large for f32; use --precision f64" : "is not finite";
}

}  // namespace heddle::detail
