// Yan et al., "Memory bandwidth optimization of SpMV on GPGPUs": the formats side by side, and a sweep of strip width.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/studies/spmv_results.hpp"
#include "heddle/perf/studies/studies.hpp"

namespace heddle::perf {
namespace {

const std::vector<std::string> formats{"csr-scalar", "csr-vector", "hyb", "hyb-recursive", "csr-blocked", "auto"};

constexpr double matrix_scale = 1.0 / 16;
constexpr double most_emulated_entries = 2e7;  // about a minute a device

struct Matrix {
  std::string name;
  std::string whole;
  std::string scaled;
  bool swept;  // its columns are scattered, which is what blocking is for
};

std::vector<Matrix> matrices_for(const Lab& lab) {
  if (const auto input = lab.users_input()) return {{std::filesystem::path(*input).filename(), *input, *input, true}};
  if (lab.quick()) return {{"stencil", "stencil27:15", "stencil27:6", false}, {"power law", "rmat:13", "rmat:9", true}};
  return {{"stencil", "stencil27:96", "stencil27:38", false},
          {"banded", "banded:1600000", "banded:100000", false},
          {"power law", "rmat:22", "rmat:18", true},
          {"uniform", "uniform:22", "uniform:18", true}};
}

SpmvCase run_case(Lab& lab, const Matrix& matrix, const std::string& backend) {
  const bool scaled = is_emulated(backend) && matrix.scaled != matrix.whole;
  Request request = lab.request_for("spmv", scaled ? matrix.scaled : matrix.whole, backend, scaled ? matrix_scale : 1);
  SpmvCase result{backend, matrix.name, {}, {}};
  for (const Run& run : lab.run(request, formats)) result.variants[run.variant] = run;
  const double columns = size_in(result.variants.at("auto"), "[0-9]+ entries");
  request.explain = request.emulated();  // which on a real backend only costs time
  for (const int strips : strip_counts) {
    if (!matrix.swept || columns < strip_counts.back()) break;
    request.options["--strip-columns"] = fmt::format("{:.0f}", std::ceil(columns / strips));
    result.strip_seconds.push_back(
        seconds_of_run(lab.run(request, {"csr-blocked"}, fmt::format("{} strips", strips))[0]));
  }
  return result;
}

const char* basis_for(const std::string& backend) { return is_emulated(backend) ? "modelled" : "measured"; }

Chart formats_chart(const std::string& backend, const std::vector<SpmvCase>& cases) {
  Chart chart{"The formats on " + backend, "bars", basis_for(backend), "matrix", "time of a product, ms", true, {}, {}};
  for (const std::string& format : formats) chart.series.push_back({format, {}});
  for (const SpmvCase& each : cases) {
    if (each.backend != backend) continue;
    chart.categories.push_back(each.matrix);
    for (Series& series : chart.series) {
      const std::optional<double> seconds = each.seconds(series.name);
      series.values.push_back(seconds ? std::optional(*seconds * 1e3) : std::nullopt);
    }
  }
  return chart;
}

Chart strips_chart(const std::string& backend, const std::vector<SpmvCase>& cases) {
  Chart chart{"Strip width on " + backend,
              "lines",
              basis_for(backend),
              "strip width, as a share of x",
              "speed over one strip",
              false,
              {},
              {}};
  for (const int strips : strip_counts) chart.categories.push_back(strips == 1 ? "1" : fmt::format("1/{}", strips));
  for (const SpmvCase& each : cases) {
    if (each.backend != backend || each.strip_seconds.empty()) continue;
    Series& series = chart.series.emplace_back(Series{each.matrix, {}});
    const std::optional<double> whole = each.strip_seconds[0];
    for (const std::optional<double>& seconds : each.strip_seconds)
      series.values.push_back(whole && seconds ? std::optional(*whole / *seconds) : std::nullopt);
  }
  return chart;
}

std::string describe_matrices(const std::vector<Matrix>& matrices) {
  std::string text = "The matrices:";
  for (const Matrix& matrix : matrices) {
    text += " " + matrix.name +
            (matrix.scaled == matrix.whole ? "" : fmt::format(" ({}; under simt {})", matrix.whole, matrix.scaled));
    text += &matrix == &matrices.back() ? "." : ",";
  }
  return text + " Every product is checked. Times on a real backend are measured, as the median of the repeats.";
}

}  // namespace

std::optional<double> SpmvCase::clear_gain() const {
  constexpr double without_noise = 1.05;
  std::vector<double> spreads{1};
  for (const auto& variant : variants) {
    const std::optional<Seconds>& time = variant.second.seconds;
    if (time && time->kernel.samples == 1) return std::nullopt;
    if (time) spreads.push_back(time->kernel.median / time->kernel.min);
  }
  return without_noise * spread_of(spreads).median;
}

std::optional<double> SpmvCase::seconds(const std::string& variant) const {
  return seconds_of_run(variants.at(variant));
}

std::optional<double> SpmvCase::speedup(const std::string& variant, const std::string& over) const {
  const std::optional<double> own = seconds(variant);
  const std::optional<double> other = seconds(over);
  return own && other ? std::optional(*other / *own) : std::nullopt;
}

Study study_spmv(Lab& lab) {
  const std::vector<Matrix> matrices = matrices_for(lab);
  Study study{"Memory bandwidth optimization of SpMV (Yan et al., 2015), redone", {}, {}, {}};
  study.method = {
      "The paper has two methods: recursive HYB, which splits HYB's remainder again and again, and blocking "
      "CSR into strips so that a piece of x stays in cache. Only its abstract and its companion papers were "
      "available, so the formats are Heddle's own definitions of them.",
      describe_matrices(matrices)};
  if (lab.quick()) study.method.emplace_back(quick_run_note);
  if (std::any_of(lab.backends().begin(), lab.backends().end(), is_emulated)) {
    study.method.push_back(lab.users_input() ? "Under simt the matrix runs whole, on the whole device. Those times are "
                                               "modelled, and the model is uncalibrated."
                                             : describe_scaling(matrix_scale));
  }

  std::vector<SpmvCase> cases;
  for (const std::string& backend : lab.backends()) {
    if (lab.users_input() && is_emulated(backend) &&
        size_in(cases[0].variants.at("auto"), "entries") > most_emulated_entries) {
      study.method.push_back(fmt::format("{} is left out: it takes matrices of up to {:.0f} million entries.", backend,
                                         most_emulated_entries / 1e6));
      continue;
    }
    for (const Matrix& matrix : matrices) cases.push_back(run_case(lab, matrix, backend));
    study.charts.push_back(formats_chart(backend, cases));
    if (const Chart strips = strips_chart(backend, cases); !strips.series.empty()) study.charts.push_back(strips);
  }
  study.findings = spmv_findings(cases);
  return study;
}

}  // namespace heddle::perf
