#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/perf/analyze/rates.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

// Heddle's speed over the fastest peer that was right.
std::optional<double> lead_of(const BenchCase& bench_case) {
  std::optional<double> lead;
  for (const PeerTime& peer : bench_case.peers) {
    const double own = peer.seconds.median / bench_case.seconds.median;
    if (peer.verified && bench_case.verified) lead = std::min(own, lead.value_or(own));
  }
  return lead;
}

std::string name_of(const BenchCase& bench_case) { return std::filesystem::path(bench_case.input).filename(); }

std::string time_of(const Spread& seconds, bool verified) { return verified ? duration(seconds.median) : "WRONG"; }

using Cases = std::vector<BenchCase>;
using Cells = std::vector<std::string>;

// Each peer once, in order of appearance; not every peer takes every input.
std::vector<PeerTime> peers_of(const Cases& cases) {
  std::vector<PeerTime> peers;
  for (const BenchCase& each : cases) {
    for (const PeerTime& peer : each.peers) {
      if (std::none_of(peers.begin(), peers.end(), [&](const PeerTime& known) { return known.name == peer.name; }))
        peers.push_back(peer);
    }
  }
  return peers;
}

// A row for each case: its own cells, then one for each peer, then its own again.
template <class Before, class OfPeer, class After>
std::string table_with_peers(const Cases& cases, Cells headings, const Cells& last_headings, const Before& before,
                             const OfPeer& of_peer, const After& after) {
  const std::size_t text_columns = headings.size() - 1;
  const std::vector<PeerTime> peers = peers_of(cases);
  for (const PeerTime& peer : peers) headings.push_back(peer.name);
  headings.insert(headings.end(), last_headings.begin(), last_headings.end());
  Table table(headings, text_columns);
  for (const BenchCase& each : cases) {
    Cells cells = before(each);
    for (const PeerTime& column : peers) {
      const auto peer = std::find_if(each.peers.begin(), each.peers.end(),
                                     [&](const PeerTime& own) { return own.name == column.name; });
      cells.push_back(peer == each.peers.end() ? "-" : of_peer(*peer));
    }
    for (const std::string& cell : after(each)) cells.push_back(cell);
    table.add(cells);
  }
  return table.text();
}

std::string lead_text(const BenchCase& each) {
  const std::optional<double> lead = lead_of(each);
  return lead ? figure(*lead) + "x" : "-";
}

std::string peak_text(const BenchCase& each) {
  const std::optional<double>& bandwidth = each.platform.bandwidth;
  return bandwidth ? percentage(each.bytes / each.seconds.median / *bandwidth) : "-";
}

std::string products_tables(const Cases& cases) {
  const std::string times = table_with_peers(
      cases, {"input", "plan", "heddle"}, {"lead", "of peak"},
      [](const BenchCase& each) {
        return Cells{name_of(each), each.variant, time_of(each.seconds, each.verified)};
      },
      [](const PeerTime& peer) { return time_of(peer.seconds, peer.verified); },
      [](const BenchCase& each) {
        return Cells{lead_text(each), peak_text(each)};
      });
  const std::string plans = table_with_peers(
      cases, {"time to plan", "heddle"}, {"products", "memory"},
      [](const BenchCase& each) {
        return Cells{name_of(each), duration(each.plan_seconds)};
      },
      [](const PeerTime& peer) { return duration(peer.plan_seconds); },
      [](const BenchCase& each) {
        return Cells{figure(each.plan_seconds / each.seconds.median),
                     each.plan_peak_bytes ? figure(1 + *each.plan_peak_bytes / each.input_bytes) + "x" : "-"};
      });
  return times + "\n" + plans + "\n";
}

std::string with_quality(const std::string& time, const std::optional<double>& quality) {
  if (!quality) return time;
  const bool whole = *quality == std::floor(*quality) && std::abs(*quality) < 1e8;
  return time + (whole ? fmt::format(" ({:.0f})", *quality) : fmt::format(" ({:.4g})", *quality));
}

std::string workload_table(Cases cases) {
  // Where every answer is as good as Heddle's, as an exact one is, its figure says nothing.
  const auto all_alike = [](const BenchCase& each) {
    return !each.peers.empty() && std::all_of(each.peers.begin(), each.peers.end(),
                                              [&](const PeerTime& peer) { return peer.quality == each.quality; });
  };
  const bool solver = cases[0].workload == "cg";
  if (!solver && std::all_of(cases.begin(), cases.end(), all_alike)) {
    for (BenchCase& each : cases) {
      each.quality_name.reset();
      each.quality.reset();
      for (PeerTime& peer : each.peers) peer.quality.reset();
    }
  }
  const std::optional<std::string>& quality = cases[0].quality_name;
  Cells last_headings{"lead", "plan"};
  if (solver) last_headings.emplace_back("of peak");
  const std::string times = table_with_peers(
      cases, {cases[0].workload + (quality ? " (" + *quality + ")" : ""), "heddle"}, last_headings,
      [](const BenchCase& each) {
        return Cells{name_of(each), with_quality(time_of(each.seconds, each.verified), each.quality)};
      },
      [](const PeerTime& peer) { return with_quality(time_of(peer.seconds, peer.verified), peer.quality); },
      [solver](const BenchCase& each) {
        Cells cells{lead_text(each), each.plan_seconds > 0 ? duration(each.plan_seconds) : "-"};
        if (solver) cells.push_back(peak_text(each));
        return cells;
      });
  return times + "\n";
}

std::string workload_tables(Cases cases) {
  std::string text;
  while (!cases.empty()) {
    const std::string workload = cases[0].workload;
    const auto rest = std::stable_partition(cases.begin(), cases.end(),
                                            [&](const BenchCase& each) { return each.workload == workload; });
    text += workload_table({cases.begin(), rest});
    cases.erase(cases.begin(), rest);
  }
  return text;
}

template <class Filter>
std::string summary_of(const std::vector<BenchCase>& cases, const std::string& title, const Filter& counts) {
  std::map<std::string, std::vector<double>> over_peer;
  std::vector<double> leads;
  for (const BenchCase& each : cases) {
    const std::optional<double> lead = lead_of(each);
    if (!counts(each) || !lead) continue;
    leads.push_back(*lead);
    for (const PeerTime& peer : each.peers) {
      if (peer.verified) over_peer[peer.name].push_back(peer.seconds.median / each.seconds.median);
    }
  }
  if (leads.empty()) return "";
  std::string text = fmt::format("{} ({}), in geometric mean: ", title, leads.size());
  for (const auto& [name, ratios] : over_peer) text += figure(geometric_mean(ratios)) + "x " + name + ", ";
  return wrapped(fmt::format("{}{}x the fastest peer on each. Least lead: {}x.", text, figure(geometric_mean(leads)),
                             figure(*std::min_element(leads.begin(), leads.end()))));
}

// A solver's lead means little if it stopped sooner than its peers.
std::string iterations_summary(const Cases& cases) {
  std::optional<double> widest;
  for (const BenchCase& each : cases) {
    if (each.workload != "cg" || !each.verified || !each.quality) continue;
    const double own = *each.quality;
    for (const PeerTime& peer : each.peers) {
      const double theirs = peer.quality.value_or(0);
      if (peer.verified && theirs > 0) widest = std::max(widest.value_or(0), std::abs(own - theirs) / theirs);
    }
  }
  return widest ? fmt::format("Iterations differ from a peer's by at most {:.1f}%.\n", 100 * *widest) : "";
}

std::string summaries_of(const Cases& cases) {
  // Sparse features give a GNN a lead of another order, which would hide that on the large graphs.
  const auto is_dense_gnn = [](const BenchCase& each) {
    return each.standard && each.workload == "gnn" && each.problem.find("% stored") == std::string::npos;
  };
  return summary_of(cases, "Standard inputs", [](const BenchCase& each) { return each.standard; }) +
         summary_of(cases, "Those with dense features", is_dense_gnn) +
         summary_of(cases, "Given inputs", [](const BenchCase& each) { return !each.standard; });
}

std::string notes_on(const std::string& workload) {
  if (workload == "spmv") {
    return "Products: how many of Heddle's own its plan costs. Memory: the peak while planning, the input included, "
           "over the input's size.";
  }
  if (workload == "cg") {
    return "Every time includes its set-up, of which Heddle's is under Plan. A peer that takes a quarter longer than "
           "the fastest peer runs once. Of peak: the bytes that Heddle's iterations must move (modelled), over that "
           "time and the measured bandwidth.";
  }
  return "A peer that takes over half a second and 2.5 times the fastest peer's time runs once; without --repeat, so "
         "does one that takes over 5 s and 2.5 times Heddle's. Plan: Heddle's set-up, which like the peers' is not in "
         "the time.";
}

}  // namespace

std::string bench_report(const std::vector<BenchCase>& cases) {
  std::vector<std::string> versions;
  for (const PeerTime& peer : peers_of(cases)) versions.push_back(peer.name + " " + peer.version);
  const bool products = cases[0].workload == "spmv";
  const std::string legend =
      "Measured: medians of alternating repeats, every result checked. Lead: Heddle's speed over the fastest peer's. ";
  return describe_platform(cases[0].backend, cases[0].platform) +
         wrapped(fmt::format("{}, beside {}", cases[0].precision, fmt::join(versions, ", "))) + "\n" +
         (products ? products_tables(cases) : workload_tables(cases)) + wrapped(legend + notes_on(cases[0].workload)) +
         summaries_of(cases) + iterations_summary(cases);
}

}  // namespace heddle::perf
