// MiC's figures for a terminal: a kernel's rows on the CPU and the GPU together, and then what wastes most in each run.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "heddle/perf/report/mic_names.hpp"
#include "heddle/perf/report/mic_text.hpp"
#include "heddle/perf/report/mic_waste.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

constexpr std::size_t mic_kernels_listed = 6;  // of a workload's run; a program gets four times as many
constexpr std::size_t mic_items_listed = 5;

using BriefNames = std::map<std::string, std::string>;

struct MicRow {
  const Run* run;
  const Mic* mic;
};

// Each run's main kernels. A kernel's rows follow its first.
std::vector<MicRow> mic_rows(const Profile& profile, std::size_t& left_out) {
  std::vector<MicRow> rows;
  for (const Run& run : profile.runs) {
    if (!run.mic) continue;
    std::vector<const Mic*> kernels;
    for (const Mic& mic : *run.mic) kernels.push_back(&mic);
    std::stable_sort(kernels.begin(), kernels.end(), [](const Mic* a, const Mic* b) {
      return std::tie(a->warp_instructions, a->summary.instructions) >
             std::tie(b->warp_instructions, b->summary.instructions);
    });
    kernels.resize(std::min(kernels.size(), mic_kernels_listed * (run.variant.empty() ? 4 : 1)));
    left_out += run.mic->size() - kernels.size();
    for (const Mic* mic : kernels) {
      const auto same_variant = [&](const MicRow& row) { return row.run->variant == run.variant; };
      auto last = std::find_if(rows.rbegin(), rows.rend(),
                               [&](const MicRow& row) { return same_variant(row) && row.mic->name == mic->name; });
      if (last == rows.rend()) last = std::find_if(rows.rbegin(), rows.rend(), same_variant);
      rows.insert(last == rows.rend() ? rows.end() : last.base(), {&run, mic});
    }
  }
  return rows;
}

// A table with a row for each, under the kernel's name where it changes.
std::string kernel_table(const std::vector<MicRow>& rows, const BriefNames& names, std::vector<std::string> headings,
                         const std::function<std::vector<std::string>(const Mic&)>& cells_of) {
  const bool variants = std::any_of(rows.begin(), rows.end(),
                                    [&](const MicRow& row) { return row.run->variant != rows[0].run->variant; });
  headings.insert(headings.begin(), {"kernel", "on"});
  Table table(headings, 2);
  std::string last;
  for (const auto& [run, mic] : rows) {
    const std::string name = run->variant + " " + mic->name;
    std::vector<std::string> cells = cells_of(*mic);
    cells.insert(cells.begin(),
                 {name == last ? "" : (variants ? run->variant + " " : "") + short_label(names.at(mic->name), 60),
                  place_of(*run)});
    table.add(cells);
    last = name;
  }
  return "\n" + table.text();
}

std::vector<std::string> summary_cells(const Mic& mic) {
  const MicSummary& summary = mic.summary;
  return {compact(std::llround(summary.instructions_per_thread)),
          figure(summary.ilp),
          grouped(summary.reached_blocks),
          fmt::format("{:.1f}", summary.block_size),
          percentage(summary.reached_pareto_share),
          grouped(summary.loops),
          std::to_string(summary.loop_depth),
          summary.similarity ? fmt::format("{}{:.2f}", mic.sampled_threads != 0 ? "*" : "", *summary.similarity) : "-"};
}

std::vector<std::string> mix_cells(const Mic& mic) {
  using Class = InstructionClass;
  std::vector<std::string> cells;
  const auto* next = mic.mix.counts.begin();
  for (const Class last : {Class::integer, Class::f32, Class::f64, Class::load_parameter, Class::store_parameter,
                           Class::atomic, Class::branch, Class::synchronization, Class::other}) {
    const auto* end = mic.mix.counts.begin() + static_cast<std::size_t>(last) + 1;
    const double count = std::accumulate(next, end, 0.0);
    cells.push_back(count == 0 ? "-" : fmt::format("{:.1f}", 100 * share_of(count, mic.summary.instructions)));
    next = end;
  }
  return cells;
}

std::string source_row(const MicLine& source) {
  const std::string caller =
      source.caller.empty() ? "" : "  (from " + shortened(std::filesystem::path(source.caller).filename(), 32) + ")";
  return "    " + shortened(source.text, 96 - caller.size()) + caller;
}

std::uint32_t block_of(const MicBranch& branch) { return branch.block; }
std::uint32_t block_of(const MicAccess& access) { return access.block; }
std::uint32_t block_of(const MicLoop& loop) { return loop.header; }

// The weightiest items of all the run's kernels, each with its source line below it.
template <class List, class Weight, class Describe>
std::string item_table(const Run& run, const BriefNames& names, List list_of, std::vector<std::string> headings,
                       Weight weight, Describe cells_of) {
  std::vector<std::pair<const Mic*, typename std::invoke_result_t<List, const Mic&>::value_type>> items;
  for (const Mic& mic : *run.mic) {
    for (const auto& item : list_of(mic)) {
      if (weight(item) != 0) items.emplace_back(&mic, item);
    }
  }
  if (items.empty()) return "";
  std::stable_sort(items.begin(), items.end(), [&](auto& a, auto& b) { return weight(a.second) > weight(b.second); });
  items.resize(std::min(items.size(), mic_items_listed));
  headings.insert(headings.begin() + 1, "kernel");
  Table table(headings, 2);
  for (const auto& [mic, item] : items) {
    std::vector<std::string> cells = cells_of(item);
    if (item.source) cells[0] += " " + line_name(*item.source);
    cells.insert(cells.begin() + 1, short_label(names.at(mic->name), 40));
    table.add(cells);
    if (item.source && !item.source->text.empty()) table.add({source_row(*item.source)});
    if (const std::string callee = callee_at(*mic, block_of(item)); !item.source && !callee.empty())
      table.add({"    in " + shortened(callee, 90)});
  }
  return "\n" + table.text();
}

std::string waste_report(const Run& run, const BriefNames& names) {
  using Texts = std::vector<std::string>;
  double slots = 0, wasted = 0, instructions = 0;
  for (const Mic& mic : *run.mic) {
    slots += lane_slots(mic);
    wasted += static_cast<double>(mic.wasted);
    instructions += static_cast<double>(mic.summary.instructions);
  }
  if (slots == 0) return "";
  const auto waste = [](const auto& item) { return item.wasted; };
  const auto name_of = [](const auto& item) {
    return block_name(item.block) + (item.copies > 1 ? fmt::format("+{}", item.copies - 1) : "");
  };
  const auto branch_cells = [&](const Copies<MicBranch>& branch) {
    return Texts{name_of(branch), compact(branch.visits), compact(branch.splits), compact(branch.wasted),
                 percentage(share_of(branch.wasted, slots))};
  };
  const auto loop_cells = [&](const MicLoop& loop) {
    return Texts{block_name(loop.header),
                 std::to_string(loop.depth),
                 range_text(loop.histogram.front().least, loop.histogram.back().most),
                 figure(share_of(loop.trips, loop.entries)),
                 loop.pattern,
                 percentage(share_of(loop.instructions, instructions))};
  };
  const auto access_cells = [&](const Copies<MicAccess>& access) {
    return Texts{name_of(access), shortened(opcode_of(access), 20), compact(access.requests), compact(access.sectors),
                 compact(access.wasted)};
  };
  const auto loops_of = [](const Mic& mic) { return mic.loops; };
  const auto work = [](const MicLoop& loop) { return loop.histogram.empty() ? 0 : loop.instructions; };
  const std::string tables =
      item_table(run, names, wasteful_branches, {"branch", "visits", "splits", "wasted", "of all"}, waste,
                 branch_cells) +
      item_table(run, names, loops_of, {"loop", "depth", "trips", "mean", "pattern", "instr."}, work, loop_cells) +
      item_table(run, names, wasteful_accesses, {"access", "instruction", "requests", "sectors", "wasted"}, waste,
                 access_cells);
  std::string sentence =
      fmt::format("{} {}: divergence leaves {} of the lane-instructions idle.", place_of(run),
                  run.variant.empty() && !run.inputs.empty() ? run.inputs[0] : run.variant, percentage(wasted / slots));
  if (const double empty = 1 - (wasted + instructions) / slots; empty >= 0.01)
    sentence +=
        fmt::format(" Another {} have no thread, in blocks that do not fill their last warp.", percentage(empty));
  return "\n" + wrapped(sentence) + tables;
}

}  // namespace

std::string mic_report(const Profile& profile) {
  std::size_t left_out = 0;
  const std::vector<MicRow> rows = mic_rows(profile, left_out);
  if (rows.empty()) return "";
  const BriefNames names = brief_names(profile);
  const auto any = [&rows](auto holds) {
    return std::any_of(rows.begin(), rows.end(), [&](const MicRow& row) { return holds(*row.mic); });
  };
  std::string legend = "Counted from the executed instructions";
  if (any([](const Mic& mic) { return mic.on_gpu(); }))
    legend += ", which under simt are PTX and not a GPU's machine code";
  legend +=
      ". Blocks: the basic blocks that ran, and their mean size. Hot 10%: the share of executed instructions in the "
      "hottest tenth of their code. Alike: the mean similarity of two threads, from 0 to 1.";
  if (any([](const Mic& mic) { return mic.sampled_threads != 0; }))
    legend += fmt::format(" A * marks one from a random sample of {} threads; all else covers every thread.",
                          most_thread_groups);
  if (left_out != 0)
    legend += fmt::format(" The files also have {}.", counted(left_out, "smaller kernel", "smaller kernels"));
  std::string text =
      "\nMiC: instructions, basic blocks and threads\n" +
      kernel_table(rows, names, {"instr./thread", "ILP", "blocks", "size", "hot 10%", "loops", "depth", "alike"},
                   summary_cells) +
      kernel_table(rows, names, {"% int", "f32", "f64", "load", "store", "atomic", "branch", "sync", "other"},
                   mix_cells) +
      "\n" + wrapped(legend);
  std::string waste;
  for (const Run& run : profile.runs) waste += run.mic ? waste_report(run, names) : "";
  if (waste.empty()) return text;
  const bool unplaced = any([](const Mic& mic) { return mic.on_gpu() && mic.sources.empty(); });
  return text + waste + "\n" +
         wrapped(
             std::string("A branch wastes a lane-instruction for each lane that it leaves idle for one instruction. "
                         "An access wastes the sectors beyond those that its bytes would fill. B4+3 is that of block 4 "
                         "with three more on its source line, as unrolling or && makes.") +
             (unplaced ? " Compile with -lineinfo to see source lines." : ""));
}

}  // namespace heddle::perf
