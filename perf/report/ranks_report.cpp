// The ranks of a distributed run: what each held and sent, and how evenly they worked.
#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

struct RankColumn {
  const char* heading;
  std::function<double(const RankFigures&)> figure;
  std::function<std::string(double)> text;
};

// A saved profile may hold any number.
std::string whole(double count) {
  return count >= 0 && count < 0x1p64 ? grouped(static_cast<std::uint64_t>(count)) : fmt::format("{:.0f}", count);
}

std::vector<RankColumn> rank_columns(const RankFigures& first) {
  std::vector<RankColumn> columns{{"rows", &RankFigures::rows, whole},
                                  {"entries", &RankFigures::entries, whole},
                                  {"peers", &RankFigures::neighbors, whole},
                                  {"messages", &RankFigures::messages, whole},
                                  {"sent", &RankFigures::bytes_sent, data_size}};
  const auto add = [&](const char* heading, auto field, const std::function<std::string(double)>& text) {
    if (first.*field)
      columns.push_back({heading, [=](const RankFigures& rank) { return (rank.*field).value_or(0); }, text});
  };
  add("work", &RankFigures::work_seconds, duration);
  add("halo", &RankFigures::halo_seconds, duration);
  if (first.reductions != 0) add("sums", &RankFigures::reduction_seconds, duration);
  add("warp instructions", &RankFigures::warp_instructions, whole);
  return columns;
}

std::string rank_table(const Ranks& ranks) {
  constexpr std::size_t most_listed = 16;
  const std::vector<RankColumn> columns = rank_columns(ranks.each[0]);
  std::vector<std::string> headings{"rank"};
  for (const RankColumn& column : columns) headings.emplace_back(column.heading);
  Table table(headings, 1);
  const auto add_row = [&](const std::string& name, const std::function<double(const RankColumn&)>& figure_in) {
    std::vector<std::string> cells{name};
    for (const RankColumn& column : columns) cells.push_back(column.text(figure_in(column)));
    table.add(cells);
  };
  if (ranks.each.size() <= most_listed) {
    for (std::size_t rank = 0; rank < ranks.each.size(); ++rank)
      add_row(std::to_string(rank), [&](const RankColumn& column) { return column.figure(ranks.each[rank]); });
    return table.text();
  }
  for (const auto& [name, share] : {std::pair{"least", 0.0}, {"median", 0.5}, {"most", 1.0}}) {
    add_row(name, [&, place = share](const RankColumn& column) {
      std::vector<double> figures(ranks.each.size());
      std::transform(ranks.each.begin(), ranks.each.end(), figures.begin(), column.figure);
      std::sort(figures.begin(), figures.end());
      return figures[static_cast<std::size_t>(place * static_cast<double>(figures.size() - 1))];
    });
  }
  return table.text();
}

std::string parts_table(const Ranks& ranks) {
  constexpr std::size_t most_listed = 8;
  if (ranks.parts.empty()) return "";
  Table table({"over the ranks", "least", "mean", "most", "on rank"}, 1);
  for (std::size_t index = 0; index < std::min(most_listed, ranks.parts.size()); ++index) {
    const PartOverRanks& part = ranks.parts[index];
    table.add({short_label(part.name, 50), duration(part.least), duration(part.mean), duration(part.most),
               std::to_string(part.slowest)});
  }
  return "\n" + table.text();
}

std::string ranks_summary(const Ranks& ranks) {
  std::set<std::string> machines;
  std::set<std::pair<std::string, int>> gpus;
  double bytes = 0;
  double in_mpi = 0;
  double in_all = 0;
  std::uint64_t messages = 0;
  for (const RankFigures& rank : ranks.each) {
    machines.insert(rank.machine);
    if (rank.gpu) gpus.emplace(rank.machine, *rank.gpu);
    bytes += static_cast<double>(rank.bytes_sent);
    messages += static_cast<std::uint64_t>(rank.messages);
    in_mpi += rank.halo_seconds.value_or(0) + rank.reduction_seconds.value_or(0);
    in_all += rank.work_seconds.value_or(0);
  }
  in_all += in_mpi;
  std::string text = fmt::format("{} on {}", counted(ranks.each.size(), "rank", "ranks"),
                                 counted(machines.size(), "machine", "machines"));
  if (!gpus.empty()) {
    text += fmt::format(" with {}, messages {}", counted(gpus.size(), "GPU", "GPUs"),
                        ranks.gpu_aware ? "straight from GPU memory" : "staged on the host");
  }
  text +=
      fmt::format(", rows divided by {}. A run sends {} in {}, and takes {}. The fullest rank has {}x the mean entries",
                  ranks.division, data_size(bytes), counted(messages, "message", "messages"),
                  counted(ranks.each.empty() ? 0 : ranks.each[0].reductions, "reduction", "reductions"),
                  figure(ranks.entry_imbalance()));
  if (const std::optional<double> work = ranks.work_imbalance(); work && in_all > 0) {
    text += fmt::format(", the busiest works {}x the mean time, and {} of the ranks' time is spent in MPI",
                        figure(*work), percentage(in_mpi / in_all));
  }
  return text + ".";
}

}  // namespace

std::string ranks_report(const Profile& profile) {
  std::string text;
  for (const Run& run : profile.runs) {
    if (!run.ranks || run.ranks->each.empty()) continue;
    const std::string place = profile.runs.size() > 1 ? "[" + place_of(run) + "] " : "";
    text += "\n" + wrapped(place + ranks_summary(*run.ranks)) + "\n" + rank_table(*run.ranks) +
            parts_table(*run.ranks) + "\n" +
            wrapped(run.emulated() ? "Counted, for one run. The kernels' figures are those of the fullest rank."
                                   : "For one run: sizes and messages are counted. Measured are the time outside MPI "
                                     "(work), in halo exchanges (halo) and in reductions (sums), waiting included.");
  }
  return text;
}

}  // namespace heddle::perf
