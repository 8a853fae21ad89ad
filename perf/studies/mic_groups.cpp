// Groups kernels by similarity. Each starts alone, and the two groups whose union adds least to the squared distances
// from the groups' centres are merged, again and again.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "heddle/perf/studies/mic_results.hpp"

namespace heddle::perf {
namespace {

struct KernelCluster {
  std::vector<std::size_t> kernels;
  std::vector<double> centre;

  double weight() const { return static_cast<double>(kernels.size()); }

  double cost_of_joining(const KernelCluster& other) const {
    double squares = 0;
    for (std::size_t axis = 0; axis < centre.size(); ++axis) squares += std::pow(centre[axis] - other.centre[axis], 2);
    return squares * weight() * other.weight() / (weight() + other.weight());
  }

  void join(const KernelCluster& other) {
    for (std::size_t axis = 0; axis < centre.size(); ++axis)
      centre[axis] += (other.centre[axis] - centre[axis]) * other.weight() / (weight() + other.weight());
    kernels.insert(kernels.end(), other.kernels.begin(), other.kernels.end());
  }
};

std::vector<KernelCluster> lone_kernels(const std::vector<StudiedKernel>& kernels) {
  std::vector<KernelCluster> clusters(kernels.size());
  for (std::size_t index = 0; index < kernels.size(); ++index) clusters[index].kernels = {index};
  const auto count = static_cast<double>(kernels.size());
  for (const MicFeature& feature : mic_features()) {
    double mean = 0, variance = 0;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      const double value = feature.of(kernels[index].gpu);
      mean += clusters[index].centre.emplace_back(feature.logarithmic ? std::log1p(value) : value) / count;
    }
    for (const KernelCluster& each : clusters) variance += std::pow(each.centre.back() - mean, 2) / count;
    constexpr double rounding = 1e-12;
    for (KernelCluster& each : clusters)
      each.centre.back() = variance < rounding ? 0 : (each.centre.back() - mean) / std::sqrt(variance);
  }
  return clusters;
}

std::string traits_at(const std::vector<double>& centre) {
  std::vector<std::size_t> axes(centre.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_sort(axes.begin(), axes.end(),
                   [&](std::size_t one, std::size_t other) { return std::abs(centre[one]) > std::abs(centre[other]); });
  const auto trait = [&](std::size_t axis) {
    return (centre[axis] > 0 ? "high " : "low ") + mic_features()[axis].name;
  };
  return trait(axes[0]) + ", " + trait(axes[1]);
}

}  // namespace

std::vector<KernelGroup> group_kernels(const std::vector<StudiedKernel>& kernels, std::size_t groups) {
  std::vector<KernelCluster> clusters = lone_kernels(kernels);
  while (clusters.size() > groups) {
    auto kept = clusters.begin(), gone = kept;
    double least = std::numeric_limits<double>::infinity();
    for (auto one = clusters.begin(); one != clusters.end(); ++one) {
      for (auto other = one + 1; other != clusters.end(); ++other) {
        const double cost = one->cost_of_joining(*other);
        if (cost < least) std::tie(least, kept, gone) = std::tuple(cost, one, other);
      }
    }
    kept->join(*gone);
    clusters.erase(gone);
  }
  std::stable_sort(clusters.begin(), clusters.end(),
                   [](const KernelCluster& one, const KernelCluster& other) { return one.weight() > other.weight(); });
  std::vector<KernelGroup> found;
  found.reserve(clusters.size());
  for (const KernelCluster& cluster : clusters) found.push_back({cluster.kernels, traits_at(cluster.centre)});
  return found;
}

}  // namespace heddle::perf
