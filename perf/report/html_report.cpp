// The page is a fixed template with the profile's figures in it as JSON, from which its script draws everything. The
// figures are cut down to what a page can show, so its size does not grow with a run's kernels or events.
#include <algorithm>
#include <map>

#include "heddle/core/error.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/exports.hpp"
#include "heddle/perf/report/figures.hpp"
#include "heddle/perf/report/mic_exports.hpp"
#include "heddle/perf/report/tracks.hpp"

namespace heddle::perf {

// From page/embed.cmake: the template before and after its data. Both are empty in a build without Vega.
extern const char page_start[];
extern const char page_end[];

namespace {

constexpr std::size_t parts_shown = 40;  // of each kind, in each run
constexpr std::size_t lanes_shown = 12;
constexpr std::int64_t timeline_steps = 1000;  // about a pixel each

double value_in(const Part& part, const std::string& name) {
  const auto found =
      std::find_if(part.figures.begin(), part.figures.end(), [&](const Figure& figure) { return figure.name == name; });
  return found == part.figures.end() ? 0 : found->value;
}

// What ranks the parts of one kind: time where there is one, and else work.
std::vector<double> weight_of(const Part& part) {
  std::vector<double> weight;
  for (const char* name : {"seconds", "nsight_seconds", "warp_instructions", "cpu_instructions", "bytes", "count"})
    weight.push_back(value_in(part, name));
  return weight;
}

Json verdict_data(const std::optional<Verdict>& verdict) {
  if (!verdict) return nullptr;
  return {{"cause", verdict->cause}, {"evidence", verdict->evidence}, {"advice", verdict->advice}};
}

Json part_data(const Part& part) {
  Json figures = Json::object();
  for (const Figure& figure : part.figures) figures[figure.name] = {figure.value, basis_name(figure.basis)};
  return {{"name", part.name},
          {"within", part.within},
          {"text", part.text},
          {"verdict", verdict_data(part.verdict)},
          {"figures", figures}};
}

// For each kind of part: the weightiest, and the number and the time of them all.
Json parts_data(const std::vector<Part>& parts) {
  std::map<std::string, std::vector<std::pair<std::vector<double>, const Part*>>> kinds;
  for (const Part& part : parts) kinds[part.kind].emplace_back(weight_of(part), &part);
  Json data;
  for (auto& [kind, ranked] : kinds) {
    std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
    Json shown = Json::array();
    double seconds = 0;
    for (const auto& [weight, part] : ranked) {
      if (shown.size() < parts_shown) shown.push_back(part_data(*part));
      seconds += weight.front();
    }
    data[kind] = {{"shown", shown}, {"count", ranked.size()}, {"seconds", seconds}};
  }
  return data;
}

Json roofline_data(const RunAnalysis& analysis) {
  Json points = Json::array();
  const auto add = [&](const std::string& kernel, const std::optional<RooflinePoint>& point) {
    if (!point || points.size() == parts_shown) return;
    points.push_back({{"kernel", kernel},
                      {"operations", point->operations},
                      {"intensity", point->intensity},
                      {"rate", point->rate},
                      {"bandwidth", point->bandwidth},
                      {"peak_rate", point->peak_rate}});
  };
  for (const KernelAnalysis& kernel : analysis.kernels) add(kernel.name, kernel.roofline);
  if (points.empty()) add("", analysis.roofline);
  return points;
}

// The slices at each depth. Those that start within one step and are shorter than it become one, under the name and the
// kind of the longest.
std::vector<std::vector<Slice>> lanes_of(const Track& track, std::int64_t step) {
  std::vector<std::vector<Slice>> lanes;
  std::vector<std::int64_t> longest(lanes_shown);
  for (const Slice& slice : track.slices) {
    const auto depth = static_cast<std::size_t>(slice.depth);
    if (depth >= lanes_shown) continue;
    lanes.resize(std::max(lanes.size(), depth + 1));
    std::vector<Slice>& lane = lanes[depth];
    const std::int64_t length = slice.end - slice.start;
    if (lane.empty() || lane.back().start / step != slice.start / step || (length >= step && slice.nested)) {
      lane.push_back(slice);
      longest[depth] = length;
      continue;
    }
    lane.back().end = std::max(lane.back().end, slice.end);
    lane.back().events += slice.events;
    if (length <= longest[depth]) continue;
    longest[depth] = length;
    lane.back().kind = slice.kind;
    lane.back().name = slice.name;
  }
  return lanes;
}

// The recorded tracks if there are any, and else the totals.
Json timeline_data(std::vector<Track> tracks) {
  if (tracks.empty()) return nullptr;
  const bool recorded = tracks.front().recorded;
  while (tracks.back().recorded != recorded) tracks.pop_back();
  std::int64_t end = 0;
  std::uint64_t left_out = 0;
  for (const Track& track : tracks) {
    for (const Slice& slice : track.slices) {
      end = std::max(end, slice.end);
      left_out += slice.events;
    }
  }
  Json lanes = Json::array();
  std::map<std::string, std::size_t> numbers;
  std::vector<std::string> names;
  for (const Track& track : tracks) {
    for (const std::vector<Slice>& lane : lanes_of(track, end / timeline_steps + 1)) {
      if (lanes.size() == lanes_shown) break;
      Json slices = Json::array();
      for (const Slice& slice : lane) {
        const auto [number, added] = numbers.try_emplace(slice.name, names.size());
        if (added) names.push_back(slice.name);
        slices.push_back({slice.kind, number->second, slice.start, slice.end, slice.events});
        left_out -= slice.events;
      }
      lanes.push_back({{"track", track.name}, {"slices", slices}});
    }
  }
  return {{"recorded", recorded}, {"lanes", lanes}, {"names", names}, {"left_out", left_out}};
}

Json run_data(const Run& run, const RunAnalysis& analysis) {
  Run brief = run;
  brief.set_up.reset();
  brief.nsight.reset();
  brief.mic.reset();
  if (brief.counts) brief.counts->kernels.clear();
  if (brief.counters) brief.counters->kernels.clear();
  if (brief.activity) brief.activity = {0, {}, {}, {}, {}, run.activity->spans_left_out, run.activity->warnings};
  Json data = brief;
  data["title"] = analysis.title;
  data["status"] = status_name(run);
  data["times"] = basis_name(basis_of_times(run));
  data["parts"] = parts_data(parts_of(run, analysis));
  data["roofline"] = roofline_data(analysis);
  data["timeline"] = timeline_data(tracks_of(run, analysis));
  return data;
}

Json page_data(const Profile& profile, const Analysis& analysis, const GraphLayout& lay_out) {
  Json data{{"runs", Json::array()},     {"cases", profile.cases},    {"study", nullable(profile.study)},
            {"pay_offs", Json::array()}, {"scalings", Json::array()}, {"contrast", analysis.contrast}};
  std::vector<Json> mics = mic_page_data(profile, lay_out);
  for (std::size_t index = 0; index < profile.runs.size(); ++index)
    data["runs"].emplace_back(run_data(profile.runs[index], analysis.runs[index]))["mic"] = std::move(mics[index]);
  for (const PayOff& pay_off : analysis.pay_offs) {
    data["pay_offs"].push_back(
        {{"gpu", pay_off.gpu_run}, {"cpu", pay_off.cpu_run}, {"repeats", nullable(pay_off.repeats)}});
  }
  for (const Scaling& scaling : analysis.scalings) {
    Json points = Json::array();
    for (const ScalingPoint& point : scaling.points)
      points.push_back({{"threads", point.threads}, {"seconds", point.seconds}, {"speedup", point.speedup}});
    data["scalings"].push_back({{"title", scaling.title}, {"points", points}});
  }
  for (std::size_t index = 0; profile.study && index < profile.study->charts.size(); ++index)
    data["study"]["charts"][index]["basis"] = basis_name(basis_of_chart(profile.study->charts[index]));
  return data;
}

}  // namespace

void require_chart_library() {
  if (page_start[0] != '\0') return;
  throw InputError(
      "--report needs the chart library Vega, and this heddle was built without it. Install Debian's libjs-vega or "
      "conda-forge's vega-cli, or set Vega_DIR to a folder that holds vega.min.js, and build again. --save, --csv and "
      "--timeline need nothing more.");
}

std::string html_report(const Profile& profile, const Analysis& analysis, const GraphLayout& lay_out) {
  require_chart_library();
  std::string page = page_start;
  // Without a "<", no text can end the element that holds it.
  for (const char c : page_data(profile, analysis, lay_out).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  return page + page_end;
}

}  // namespace heddle::perf
