// Liu, Chen and Yu, "MiC: multi-level characterization and optimization of GPGPU kernels": the main kernels of every
// variant, beside their host builds and three ordinary programs.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/studies/mic_programs.hpp"
#include "heddle/perf/studies/mic_results.hpp"
#include "heddle/perf/studies/studies.hpp"

namespace heddle::perf {
namespace {

constexpr std::size_t kernel_groups = 6;
constexpr double most_characterized_edges = 3e5;  // what the emulator and Callgrind get through in ten minutes

struct MicSubject {
  std::string workload;
  std::string usual;
  std::string tiny;
  std::vector<std::string> variants{"auto", "classic"};
  bool takes_any_graph = false;
};

std::vector<MicSubject> mic_subjects() {
  std::vector<MicSubject> all;
  for (const char* workload : {"bfs", "sssp", "pagerank", "components", "mst", "mis", "color", "match", "cluster"})
    all.push_back({workload, "kronecker:12", "kronecker:6", {"auto", "classic"}, true});
  all.push_back({"apsp", "kronecker:8", "kronecker:5"});
  all.push_back({"maxflow", "discs:64", "discs:16"});
  all.push_back({"sat", "ksat:1000:4.0", "ksat:40:3"});
  all.push_back({"spmv", "rmat:14", "rmat:8", {"auto", "csr-scalar", "csr-vector", "hyb", "merge", "kokkos-kernels"}});
  all.push_back({"spmv", "stencil27:24", "stencil27:6", {"auto"}});
  all.push_back({"dense", "128", "32", {"auto"}});
  all.push_back({"stencil", "256", "32", {"auto"}});
  all.push_back({"blas", "128", "32", {"axpby", "dot", "gemv", "gemv-transposed", "gemm"}});
  return all;
}

std::string without_ending(const std::string& text, const std::string& ending) {
  const std::size_t place = text.size() - std::min(text.size(), ending.size());
  return text.substr(place) == ending ? text.substr(0, place) : text;
}

// A GPU runs a program's small steps in a kernel of their own, where a CPU has one for all.
std::optional<Mic> host_build_of(const Mic& kernel, const Run* host) {
  if (host == nullptr || !host->sound() || !host->mic) return std::nullopt;
  const auto found = std::find_if(host->mic->begin(), host->mic->end(), [&](const Mic& each) {
    return each.name == without_ending(kernel.name, "::small_steps") && each.summary.instructions != 0;
  });
  return found == host->mic->end() ? std::nullopt : std::optional(*found);
}

class MicStudy {
 public:
  explicit MicStudy(Lab& lab) : lab_(lab) {
    for (const std::string& backend : lab.backends()) {
      std::string& side = is_emulated(backend) ? device_ : host_;
      if (backend == "cuda" || !side.empty())
        throw InputError("the mic study takes one simt device and one CPU backend, and cannot see into a GPU");
      side = backend;
    }
    if (device_.empty()) throw InputError("the mic study needs a simt device, such as simt:v100");
    if (lab.users_input()) check_size(*lab.users_input());
  }

  Study conduct() {
    if (!host_.empty()) results_.programs = characterize_ordinary_programs(lab_);
    for (const MicSubject& subject : mic_subjects()) {
      const std::vector<Run> hosts = host_.empty() ? std::vector<Run>{} : run_on(host_, subject);
      const std::vector<Run> emulated = run_on(device_, subject);
      for (std::size_t index = 0; index < emulated.size(); ++index)
        add_main_kernels(emulated[index], index < hosts.size() ? &hosts[index] : nullptr);
    }
    const std::vector<KernelGroup> groups = group_kernels(results_.kernels, kernel_groups);
    return {"Multi-level characterization of GPU kernels (Liu, Chen and Yu, 2019), redone", method(groups),
            mic_charts(results_, groups), mic_findings(results_)};
  }

 private:
  Request plain_request(const std::string& workload, const std::string& input, const std::string& backend) const {
    Request request = lab_.request_for(workload, input, backend);
    request.repeat = 1;
    request.explain = false;
    return request;
  }

  void check_size(const std::string& graph) {
    const double edges = size_in(lab_.run(plain_request("components", graph, host_), {"auto"}).at(0), "edges|arcs");
    if (edges > most_characterized_edges)
      throw InputError(graph, fmt::format("it has {:.0f} edges, and the mic study takes up to {:.0f}", edges,
                                          most_characterized_edges));
  }

  std::vector<Run> run_on(const std::string& backend, const MicSubject& subject) {
    const std::string generated = lab_.quick() ? subject.tiny : subject.usual;
    Request request = plain_request(
        subject.workload, subject.takes_any_graph ? lab_.users_input().value_or(generated) : generated, backend);
    request.mic = true;
    return lab_.run(request, lab_.quick() ? std::vector{subject.variants[0]} : subject.variants);
  }

  // A label that comes again, in another variant or on another input, is the same kernel.
  void add_main_kernels(const Run& run, const Run* host) {
    if (!run.sound() || !run.mic || !run.counts) return;
    std::uint64_t instructions = 0;
    for (const Mic& kernel : *run.mic) instructions += kernel.warp_instructions;
    for (const Mic& kernel : *run.mic) {
      const bool known = std::any_of(results_.kernels.begin(), results_.kernels.end(),
                                     [&](const StudiedKernel& each) { return each.gpu.name == kernel.name; });
      if (known || 10 * kernel.warp_instructions < instructions || kernel.summary.instructions == 0) continue;
      const bool ours = kernel.name.rfind("heddle::", 0) == 0;
      StudiedKernel& studied = results_.kernels.emplace_back();
      studied.name = ours ? kernel.name.substr(kernel.name.find("::") + 2) : kernel.name;
      studied.is_default = run.variant == "auto" && studied.name.rfind("regular::", 0) != 0;
      studied.gpu = kernel;
      studied.host = host_build_of(kernel, host);
      for (const KernelCounts& counts : run.counts->kernels)
        studied.sectors += counts.name == kernel.name ? counts.global_sectors : 0;
    }
  }

  std::vector<std::string> method(const std::vector<KernelGroup>& groups) const {
    const auto sides = sides_of(results_);
    std::vector<std::string> programs;
    for (const Mic& program : results_.programs) programs.push_back(program.name);
    std::vector<std::string> method{
        fmt::format(
            "The paper characterized 34 GPU kernels by their instructions, basic blocks and threads, beside CPU "
            "programs. Only its abstract was available, so the definitions and the thresholds are Heddle's own. "
            "Here are {} kernels: each one that executes a tenth or more of a variant's instructions, in "
            "Heddle's graph and SpMV workloads, its regular ones, and Kokkos Kernels' dense algebra. The graph is "
            "{}. Every result is checked.",
            results_.kernels.size(),
            lab_.users_input().value_or(lab_.quick() ? mic_subjects()[0].tiny : mic_subjects()[0].usual)),
        fmt::format(
            "The GPU's figures are counted from PTX on {}, and ptxas would fuse and drop some of those "
            "instructions. The CPU's are counted from machine code, on one thread under Callgrind: {} host builds "
            "of the kernels{}, and as ordinary programs {}. Blocks and Pareto shares are of the code that "
            "ran, as Callgrind sees no other.",
            device_, sides[1].members.size(), sides[1].members.empty() ? "" : ", for " + sides[1].members[0]->level,
            programs.empty() ? "none" : fmt::format("{}", fmt::join(programs, ", ")))};
    if (lab_.quick())
      method.emplace_back("This is a quick run of fewer kernels on tiny inputs: its findings mean little.");
    method.emplace_back(
        "The kernels are grouped by Ward's method, on the standard scores of the figures in the first "
        "chart. Blocks and thread length, the instructions of the mean thread, are taken as logarithms.");
    for (std::size_t index = 0; index < groups.size(); ++index) {
      std::vector<std::string> names;
      for (const std::size_t kernel : groups[index].kernels) names.push_back(results_.kernels[kernel].name);
      method.push_back(fmt::format("Group {} ({}): {}.", index + 1, groups[index].traits, fmt::join(names, ", ")));
    }
    return method;
  }

  Lab& lab_;
  std::string host_;
  std::string device_;
  MicResults results_;
};

}  // namespace

Study study_mic(Lab& lab) { return MicStudy(lab).conduct(); }

}  // namespace heddle::perf
