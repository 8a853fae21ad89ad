// The spmv workload where the product is complex, transposed, or of several vectors.
#pragma once

#include <memory>
#include <string>

#include "heddle/algorithms/sparse/spmv_options.hpp"
#include "heddle/perf/workloads/sparse/general/host_product.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {

std::unique_ptr<Problem> load_general_product(const Request& request, const AnyMatrix& matrix,
                                              const SpmvOptions& options, bool narrow_offsets);

inline SpmvOptions with_variant(SpmvOptions options, const std::string& variant, bool emulated) {
  for (const SpmvVariantName& known : spmv_variant_names) {
    if (known.name == variant) options.variant = known.variant;
  }
  if (emulated && options.variant == SpmvVariant::timed) throw Declined("it would time the emulator, not a GPU");
  return options;
}

}  // namespace heddle::perf
