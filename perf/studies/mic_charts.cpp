// The MiC study's charts: the groups, each figure for every kernel on both sides, and where the defaults waste most.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include <fmt/format.h>

#include "heddle/perf/studies/mic_results.hpp"

namespace heddle::perf {
namespace {

using OfMic = std::function<double(const Mic&)>;

Chart counted_chart(const std::string& title, const std::string& category, const std::string& unit,
                    const std::vector<std::string>& series) {
  Chart chart;
  chart.title = title;
  chart.kind = "bars";
  chart.basis = "counted";
  chart.category_title = category;
  chart.value_title = unit;
  for (const std::string& name : series) chart.series.push_back({name, {}});
  return chart;
}

void add_category(Chart& chart, const std::string& name, const std::vector<std::optional<double>>& values) {
  chart.categories.push_back(name);
  for (std::size_t index = 0; index < chart.series.size(); ++index) chart.series[index].values.push_back(values[index]);
}

class MicCharts {
 public:
  MicCharts(const MicResults& results, const std::vector<KernelGroup>& groups) : results_(results), groups_(groups) {}

  Chart groups() const {
    Chart chart = counted_chart("The groups", "figure", "median", {});
    chart.logarithmic = true;
    for (const MicFeature& feature : mic_features()) chart.categories.push_back(feature.name);
    for (const KernelGroup& group : groups_) {
      std::vector<const Mic*> members;
      for (const std::size_t kernel : group.kernels) members.push_back(&results_.kernels[kernel].gpu);
      Series series{fmt::format("group {}", chart.series.size() + 1), {}};
      for (const MicFeature& feature : mic_features()) series.values.emplace_back(median_over(members, feature.of));
      chart.series.push_back(series);
    }
    return chart;
  }

  Chart both_sides(const std::string& title, const std::string& unit, bool logarithmic, const OfMic& figure) const {
    Chart chart = counted_chart(title, "group and kernel", unit, {"GPU", "CPU"});
    chart.logarithmic = logarithmic;
    for_each_kernel([&](const std::string& name, const StudiedKernel& kernel) {
      add_category(chart, name, {figure(kernel.gpu), kernel.host ? std::optional(figure(*kernel.host)) : std::nullopt});
    });
    for (const Mic& program : results_.programs) add_category(chart, program.name, {std::nullopt, figure(program)});
    return chart;
  }

  Chart thread_lengths() const {
    Chart chart = counted_chart("A GPU thread's work", "group and kernel", "instructions", {"least", "median", "most"});
    chart.logarithmic = true;
    for_each_kernel([&](const std::string& name, const StudiedKernel& kernel) {
      add_category(chart, name,
                   {kernel.gpu.least_instructions, kernel.gpu.median_instructions, kernel.gpu.most_instructions});
    });
    return chart;
  }

  Chart divergence() const {
    Chart chart = counted_chart("Divergence", "group and kernel", "%", {"similarity of threads", "idle lanes"});
    for_each_kernel([&](const std::string& name, const StudiedKernel& kernel) {
      add_category(
          chart, name,
          {std::round(100 * kernel.gpu.summary.similarity.value_or(1)), std::round(100 * idle_share(kernel.gpu))});
    });
    return chart;
  }

  Chart mix() const {
    using Class = InstructionClass;
    const std::vector<std::tuple<std::string, Class, Class>> parts{
        {"integer", Class::integer, Class::integer},
        {"real", Class::f32, Class::f64},
        {"load", Class::load_global, Class::load_parameter},
        {"store, atomic", Class::store_global, Class::atomic},
        {"branch", Class::branch, Class::branch},
        {"sync", Class::synchronization, Class::synchronization},
        {"other", Class::other, Class::other}};
    Chart chart = by_side("Instruction mix of the mean member");
    for (const auto& [name, first, last] : parts) {
      Series& series = chart.series.emplace_back(Series{name, {}});
      for (const MicSide& side : present_sides()) {
        double sum = 0;
        for (const Mic* mic : side.members) sum += share_of(*mic, first, last);
        series.values.emplace_back(std::round(100 * sum / static_cast<double>(side.members.size())));
      }
    }
    return chart;
  }

  Chart trips() const {
    Chart chart = by_side("Mean trips of the innermost loop");
    for (std::size_t kind = 0; kind < trip_classes.size(); ++kind) {
      Series& series = chart.series.emplace_back(Series{trip_classes[kind], {}});
      for (const MicSide& side : present_sides())
        series.values.emplace_back(std::abs(std::round(100 * shares_by_trips(side)[kind])));
    }
    return chart;
  }

  // Each default kernel's worst source line, for the ten where that wastes most.
  template <class Place>
  Chart worst(const std::string& title, const std::string& unit, std::vector<Place> Mic::*places,
              const std::function<std::uint64_t(const StudiedKernel&)>& whole) const {
    constexpr std::size_t shown = 10;
    std::multimap<double, std::string, std::greater<>> ranked;
    for (const StudiedKernel& kernel : results_.kernels) {
      if (!kernel.is_default || (kernel.gpu.*places).empty() || whole(kernel) == 0) continue;
      const Place& place = (kernel.gpu.*places)[0];
      const std::string line =
          !place.source ? ""
                        : fmt::format(" {}:{}", std::filesystem::path(place.source->file).filename().string(),
                                      place.source->line);
      ranked.emplace(100 * static_cast<double>(place.wasted) / static_cast<double>(whole(kernel)), kernel.name + line);
    }
    Chart chart = counted_chart(title, "kernel and line", unit, {"wasted"});
    for (const auto& [share, name] : ranked) {
      if (chart.categories.size() < shown) add_category(chart, name, {share});
    }
    return chart;
  }

 private:
  void for_each_kernel(const std::function<void(const std::string&, const StudiedKernel&)>& visit) const {
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      for (const std::size_t kernel : groups_[group].kernels)
        visit(fmt::format("{} {}", group + 1, results_.kernels[kernel].name), results_.kernels[kernel]);
    }
  }

  std::vector<MicSide> present_sides() const {
    std::vector<MicSide> present;
    for (const MicSide& side : sides_of(results_)) {
      if (!side.members.empty()) present.push_back(side);
    }
    return present;
  }

  Chart by_side(const std::string& title) const {
    Chart chart = counted_chart(title, "side", "% of the executed instructions", {});
    chart.kind = "stacked";
    for (const MicSide& side : present_sides()) chart.categories.push_back(side.name);
    return chart;
  }

  const MicResults& results_;
  const std::vector<KernelGroup>& groups_;
};

}  // namespace

std::vector<Chart> mic_charts(const MicResults& results, const std::vector<KernelGroup>& groups) {
  const MicCharts make(results, groups);
  std::vector<Chart> charts{
      make.groups(),
      make.mix(),
      make.both_sides("ILP", "instructions over the longest chain", false,
                      [](const Mic& mic) { return mic.summary.ilp; }),
      make.both_sides("Branch ratio", "% of the executed instructions", false,
                      [](const Mic& mic) { return 100 * mic.summary.branch_ratio; }),
      make.thread_lengths(),
      make.both_sides("Basic blocks", "blocks that ran", true,
                      [](const Mic& mic) { return static_cast<double>(mic.summary.reached_blocks); }),
      make.both_sides("Pareto share", "% executed in the hottest tenth", false,
                      [](const Mic& mic) { return 100 * mic.summary.reached_pareto_share; }),
      make.trips(),
      make.divergence(),
      make.worst("The default kernels' most wasteful branches", "% of the kernel's lane-instructions", &Mic::branches,
                 [](const StudiedKernel& kernel) { return kernel.gpu.wasted + kernel.gpu.summary.instructions; }),
      make.worst("The default kernels' most wasteful accesses", "% of the kernel's sectors", &Mic::accesses,
                 [](const StudiedKernel& kernel) { return kernel.sectors; })};
  const auto is_empty = [](const Chart& chart) { return chart.categories.empty() || chart.series.empty(); };
  charts.erase(std::remove_if(charts.begin(), charts.end(), is_empty), charts.end());
  return charts;
}

}  // namespace heddle::perf
