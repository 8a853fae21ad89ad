#include "heddle/perf/peers/common/contest.hpp"

#include <algorithm>
#include <cstdio>
#include <limits>

namespace heddle::perf {
namespace {

constexpr double shortest_turn = 2e-3;
constexpr double long_run = 0.05;  // a cold cache and sleeping threads are lost in a run this long
constexpr double slow_run = 0.5;
constexpr double lasting_run = 5;   // and in one this long, so is the machine's noise
constexpr double far_behind = 2.5;  // more than a cold start explains

struct Standing {
  const Entrant* entrant;
  double first_run;
  Assessment assessment;
  bool repeats = true;
  int batch = 1;
  std::vector<double> samples{};

  Spread spread() const { return spread_of(samples.empty() ? std::vector{first_run} : samples, batch); }
};

void choose_batch(Standing& standing) {
  constexpr int largest = 1 << 16;
  if (standing.first_run >= long_run) return;
  while (standing.entrant->run(standing.batch) < shortest_turn && standing.batch < largest) standing.batch *= 2;
}

void take_samples(std::vector<Standing>& standings, int repeat) {
  double fastest_peer = std::numeric_limits<double>::infinity();
  for (std::size_t index = 1; index < standings.size(); ++index) {
    if (standings[index].assessment.verified) fastest_peer = std::min(fastest_peer, standings[index].first_run);
  }
  double slowest = 0;
  for (Standing& standing : standings) {
    const bool lasting =
        repeat == 0 && standing.first_run >= std::max(lasting_run, far_behind * standings[0].first_run);
    standing.repeats = &standing == standings.data() ||
                       (!lasting && standing.first_run < std::max(slow_run, far_behind * fastest_peer));
    if (!standing.repeats) continue;
    choose_batch(standing);
    slowest = std::max(slowest, standing.first_run);
  }
  const int rounds = repeat > 0 ? repeat : static_cast<int>(std::clamp(1 / slowest, 3.0, 15.0));
  for (int round = 0; round < rounds; ++round) {
    for (Standing& standing : standings) {
      if (!standing.repeats) continue;
      if (standing.first_run < long_run) standing.entrant->run(standing.batch);
      standing.samples.push_back(standing.entrant->run(standing.batch) / standing.batch);
    }
  }
}

}  // namespace

void hold_contest(BenchCase& result, const Entrant& heddle, const std::vector<Entrant>& peers, int repeat) {
  std::vector<Standing> standings;
  const auto enter = [&](const Entrant& entrant) {
    const double seconds = entrant.run(1);
    standings.push_back({&entrant, seconds, entrant.assess()});
  };
  enter(heddle);
  std::for_each(peers.begin(), peers.end(), enter);
  if (repeat != 1) take_samples(standings, repeat);

  result.seconds = standings[0].spread();
  result.plan_seconds = heddle.plan_seconds;
  result.verified = standings[0].assessment.verified;
  result.quality = standings[0].assessment.quality;
  for (std::size_t index = 1; index < standings.size(); ++index) {
    const Entrant& peer = *standings[index].entrant;
    const Assessment& assessment = standings[index].assessment;
    keep_best_path(result.peers, {peer.name, peer.version, peer.path, standings[index].spread(), peer.plan_seconds,
                                  assessment.verified, assessment.quality});
  }
}

void keep_best_path(std::vector<PeerTime>& peers, const PeerTime& path) {
  const auto same =
      std::find_if(peers.begin(), peers.end(), [&](const PeerTime& peer) { return peer.name == path.name; });
  if (same == peers.end()) return peers.push_back(path);
  const auto rank = [](const PeerTime& peer) { return std::pair(!peer.verified, peer.seconds.median); };
  if (rank(path) < rank(*same)) *same = path;
}

BenchCase blank_case(const Request& request, const Platform& platform, const std::string& workload,
                     const std::string& input) {
  BenchCase result;
  result.workload = workload;
  result.input = input;
  result.backend = request.backend;
  result.precision = request.precision;
  result.platform = platform;
  result.standard = std::count(request.inputs.begin(), request.inputs.end(), input) == 0;
  return result;
}

bool wanted(const Request& request, const std::string& workload) {
  return request.variants.empty() || std::count(request.variants.begin(), request.variants.end(), workload) != 0;
}

void log_case(const BenchCase& done) {
  std::fprintf(stderr, "heddle: %s %s (%s): %.3g s", done.backend.c_str(), done.workload.c_str(), done.problem.c_str(),
               done.seconds.median);
  for (const PeerTime& peer : done.peers) std::fprintf(stderr, ", %s %.3g", peer.name.c_str(), peer.seconds.median);
  std::fputs("\n", stderr);
}

}  // namespace heddle::perf
