// Chen and Shang, "Supernode transformation on GPGPUs": time over the plane of tiles, beside a model that picks one.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/studies/studies.hpp"
#include "heddle/perf/studies/tiling_results.hpp"

namespace heddle::perf {
namespace {

// Two multiprocessors of a V100, so that a loop which the emulator can run has more tiles than it has room for.
constexpr double tiled_device_scale = 1.0 / 40;
constexpr double most_emulated_cells = 4.2e6;  // half a minute a loop

struct SweptLoop {
  std::string loop;
  std::string shape;
  std::string size;
  std::string emulated_size;
  bool mapped;  // whether its plane is drawn
};

std::vector<SweptLoop> loops_for(const Lab& lab) {
  if (const auto size = lab.users_input())
    return {{"lcs", *size, *size, *size, true}, {"gauss-seidel", *size, *size, *size, true}};
  if (lab.quick())
    return {{"lcs", "small", "256x256", "64x64", true}, {"gauss-seidel", "small", "130x130", "66x66", true}};
  return {{"lcs", "square", "8192x8192", "2048x2048", true},
          {"lcs", "100:1", "51200x512", "12800x128", true},
          {"lcs", "1:100", "512x51200", "128x12800", false},
          {"lcs", "small", "512x512", "128x128", false},
          {"gauss-seidel", "square", "2050x2050", "514x514", true},
          {"gauss-seidel", "100:1", "19202x194", "6402x66", false},
          {"gauss-seidel", "1:100", "194x19202", "66x6402", false},
          {"gauss-seidel", "small", "258x258", "130x130", false}};
}

class SweepFile {
 public:
  SweepFile() {
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) throw Error("cannot make a file in " + std::filesystem::temp_directory_path().string());
    close(descriptor);
  }
  ~SweepFile() { unlink(path_.c_str()); }
  SweepFile(const SweepFile&) = delete;
  SweepFile& operator=(const SweepFile&) = delete;

  const std::string& path() const { return path_; }

  std::vector<SweepRow> rows() const {
    std::vector<SweepRow> all;
    std::ifstream file(path_);
    for (SweepRow row; file >> row.kind >> row.width >> row.height >> row.seconds >> row.predicted_seconds;)
      all.push_back(row);
    return all;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "heddle-sweep-XXXXXX";
};

TilingCase sweep_case(Lab& lab, const SweptLoop& swept, const std::string& backend) {
  const bool scaled = is_emulated(backend) && !lab.users_input();
  const std::string size = scaled ? swept.emulated_size : swept.size;
  const SweepFile file;
  Request request = lab.request_for("tiling", size, backend, scaled ? tiled_device_scale : 1);
  request.options["--loop"] = swept.loop;
  request.output = file.path();
  request.explain = request.emulated();  // which on a real backend only costs time
  if (request.emulated()) request.repeat = 1;
  const bool sound = lab.run(request, {"auto"}).at(0).sound();
  return {backend, swept.loop, swept.shape, size, sound ? file.rows() : std::vector<SweepRow>{}};
}

double cells_of(const std::string& size) {
  const std::size_t cross = size.find_first_of("xX");
  return std::atof(size.substr(0, cross).c_str()) *
         std::atof(size.c_str() + (cross == std::string::npos ? 0 : cross + 1));
}

std::string describe_loops(const std::vector<SweptLoop>& loops, bool emulated) {
  std::string text = "The loops, in rows by columns:";
  for (const SweptLoop& swept : loops) {
    text += fmt::format(" {} {}", swept.loop, swept.size);
    if (emulated && swept.emulated_size != swept.size) text += " (under simt " + swept.emulated_size + ")";
    text += &swept == &loops.back() ? "." : ",";
  }
  return text + " The LCS keeps only its tiles' edges. Gauss-Seidel has five points, and works in place.";
}

}  // namespace

const SweepRow* TilingCase::find(const std::string& kind) const {
  const auto row = std::find_if(rows.begin(), rows.end(), [&](const SweepRow& each) { return each.kind == kind; });
  return row == rows.end() || !(row->seconds > 0) ? nullptr : &*row;
}

std::optional<double> TilingCase::ratio(const std::string& kind, const std::string& over) const {
  const SweepRow *const own = find(kind), *const other = find(over);
  return own && other ? std::optional(own->seconds / other->seconds) : std::nullopt;
}

std::optional<double> TilingCase::predicted_over_found() const {
  std::vector<double> ratios;
  for (const SweepRow& row : rows) {
    if (row.kind == "fresh" && row.seconds > 0) ratios.push_back(row.predicted_seconds / row.seconds);
  }
  return ratios.empty() ? std::nullopt : std::optional(spread_of(ratios).median);
}

std::optional<double> TilingCase::calibration_seconds() const {
  double longest = 0;
  for (const SweepRow& row : rows) longest = std::max(longest, row.kind == "calibration" ? row.seconds : 0);
  return longest > 0 ? std::optional(longest) : std::nullopt;
}

Study study_tiling(Lab& lab) {
  const std::vector<SweptLoop> loops = loops_for(lab);
  const bool emulated = std::any_of(lab.backends().begin(), lab.backends().end(), is_emulated);
  Study study{"Supernode transformation (Chen and Shang, 2017), redone", {}, {}, {}};
  study.method = {
      "The paper cuts a doubly nested loop into tiles, runs each wavefront of tiles together, and derives the best "
      "tile from a closed form for the time. Only its abstract was available, so the schedule and the model are "
      "Heddle's own.",
      describe_loops(loops, emulated),
      "On a real backend the costs are calibrated three times, and the model's tile is timed straight after each, "
      "which "
      "tests the prediction. Then each tile whose sides are powers of two is timed three times, each time against a "
      "run "
      "of the first calibration's tile next to it, so that drift in the machine's speed cancels. The least of many "
      "noisy times is too low, so the four best tiles and the two best squares are timed afresh, 21 times, and their "
      "results are checked. Figures are medians."};
  if (lab.quick()) study.method.emplace_back(quick_run_note);
  if (emulated) {
    study.method.push_back(
        "Under simt the costs come from the device's description, and the times that they are compared with come from "
        "the emulator's model, which is uncalibrated. So one model is checked against another, and nothing is "
        "measured." +
        (lab.users_input()
             ? ""
             : fmt::format(" The device has 1/{:.0f} of its multiprocessors, L2 and rates.", 1 / tiled_device_scale)));
  }

  std::vector<TilingCase> cases;
  std::vector<Chart> planes;
  for (const std::string& backend : lab.backends()) {
    if (lab.users_input() && is_emulated(backend) && cells_of(*lab.users_input()) > most_emulated_cells) {
      study.method.push_back(fmt::format("{} is left out: it takes loops of up to {:.1f} million cells.", backend,
                                         most_emulated_cells / 1e6));
      continue;
    }
    for (const SweptLoop& swept : loops) {
      cases.push_back(sweep_case(lab, swept, backend));
      if (!swept.mapped) continue;
      for (const Chart& chart : plane_charts(cases.back())) planes.push_back(chart);
    }
    for (const Chart& chart : summary_charts(backend, cases)) study.charts.push_back(chart);
  }
  study.charts.insert(study.charts.end(), planes.begin(), planes.end());
  study.findings = tiling_findings(lab.backends(), cases);
  return study;
}

}  // namespace heddle::perf
