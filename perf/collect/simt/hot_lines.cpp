// Adds up instructions and sectors by source line.
#include <algorithm>

#include "heddle/perf/collect/simt/collector.hpp"
#include "heddle/perf/collect/simt/source_lines.hpp"

namespace heddle::simt {
namespace {

constexpr std::size_t most_lines = 12;

class LineCounter final : public Collector {
 public:
  void launch_began(const LaunchEvent& launch) override { kernels_.select(launch.name); }

  void basic_block(const BasicBlockEvent& event) override {
    Visits& visits = tally_of(event.function).blocks[number_of(event)];
    ++visits.warps;
    visits.lanes += __builtin_popcount(event.lanes);
  }

  void memory_request(const MemoryRequest& request) override {
    if (request.space != Space::global) return;
    tally_of(request.function).sectors[number_of(request)] += request.footprint().sector_count;
  }

  void report(perf::Counts& counts) override {
    kernels_.report(counts, [this](perf::KernelCounts& kernel, const ByFunction<Tally>& tallies) {
      detail_of(kernel).lines = hottest(kernel, by_line(tallies));
    });
  }

 private:
  using Place = SourceLines::Place;

  struct Visits {
    std::uint64_t warps = 0, lanes = 0;
  };
  struct Tally {
    const std::vector<SourceLines::Site>* sites;  // for each instruction
    std::vector<Visits> blocks;
    std::vector<std::uint64_t> sectors;
  };

  Tally& tally_of(const Function& function) {
    return kernels_.running().of(function, [this](const Function& met) {
      return Tally{&sources_.sites_in(met), std::vector<Visits>(met.blocks.size()),
                   std::vector<std::uint64_t>(met.code.size())};
    });
  }

  static std::vector<perf::SourceLine> by_line(const ByFunction<Tally>& tallies) {
    std::map<const Place*, perf::SourceLine> sums;
    for (const auto& [function, tally] : tallies.all()) {
      for (std::size_t index = 0; index < function->code.size(); ++index) {
        const Visits& visits = tally->blocks[function->code[index].block];
        const Place* place = (*tally->sites)[index].line;
        if (place == nullptr || visits.warps == 0) continue;
        perf::SourceLine& line = sums[place];
        line.warp_instructions += visits.warps;
        line.lane_instructions += visits.lanes;
        line.global_sectors += tally->sectors[index];
      }
    }
    std::vector<perf::SourceLine> lines;
    for (auto& [place, line] : sums) {
      std::tie(line.file, line.line) = *place;
      lines.push_back(std::move(line));
    }
    return lines;
  }

  // A line earns its place by its share of the instructions or of the sectors: a gather is one instruction.
  std::vector<perf::SourceLine> hottest(const perf::KernelCounts& kernel, std::vector<perf::SourceLine> lines) {
    const auto sort_by = [&lines](auto heat) {
      std::sort(lines.begin(), lines.end(), [&](const perf::SourceLine& a, const perf::SourceLine& b) {
        return heat(a) != heat(b) ? heat(a) > heat(b) : std::tie(a.file, a.line) < std::tie(b.file, b.line);
      });
    };
    sort_by([&kernel](const perf::SourceLine& line) {
      return std::max(line.warp_instructions / (kernel.warp_instructions + 1.0),
                      line.global_sectors / (kernel.global_sectors + 1.0));
    });
    lines.resize(std::min(lines.size(), most_lines));
    sort_by([](const perf::SourceLine& line) { return line.warp_instructions; });
    for (perf::SourceLine& line : lines) line.text = sources_.text_at({line.file, line.line});
    return lines;
  }

  ByKernel<ByFunction<Tally>> kernels_;
  SourceLines sources_;
};

}  // namespace

std::unique_ptr<Collector> make_line_counter() { return std::make_unique<LineCounter>(); }

}  // namespace heddle::simt
