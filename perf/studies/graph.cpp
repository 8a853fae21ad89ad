// Xu, Jeon and Annavaram, "Graph processing on GPUs: where are the bottlenecks?": twelve graph programs, classic and
// tuned, beside two regular kernels.
#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/studies/graph_results.hpp"
#include "heddle/perf/studies/studies.hpp"

namespace heddle::perf {
namespace {

constexpr double graph_scale = 1.0 / 32;

// What the emulator gets through in about ten minutes.
constexpr double most_emulated_edges = 1e6;
constexpr double most_swept_edges = 2e5;

struct Subject {
  std::string workload;
  std::string whole;
  std::string scaled;
  std::string tiny;
  bool takes_any_graph;
};

std::vector<Subject> subjects() {
  std::vector<Subject> all;
  for (const char* workload : {"bfs", "sssp", "pagerank", "components", "mst", "mis", "color", "match", "cluster"})
    all.push_back({workload, "kronecker:17", "kronecker:12", "kronecker:6", true});
  all.insert(all.begin() + 2, {"apsp", "kronecker:10", "kronecker:8", "kronecker:5", false});
  all.push_back({"maxflow", "discs:540", "discs:96", "discs:16", false});
  all.push_back({"sat", "ksat:64000:4.0", "ksat:2000:4.0", "ksat:40:3", false});
  all.push_back({"dense", "608", "192", "32", false});
  all.push_back({"stencil", "2048", "362", "32", false});
  return all;
}

class GraphStudy {
 public:
  explicit GraphStudy(Lab& lab) : lab_(lab) {
    for (const std::string& backend : lab.backends()) (is_emulated(backend) ? devices_ : real_).push_back(backend);
    if (devices_.size() > 1) throw InputError("the graph study takes one simt device");
  }

  GraphProgram measure(const Subject& subject) {
    GraphProgram program{subject.workload, subject.workload == "dense" || subject.workload == "stencil", {}, {}};
    const std::optional<std::string> own = own_input(subject);
    for (const std::string& backend : real_) {
      const Request request =
          lab_.request_for(subject.workload, own.value_or(lab_.quick() ? subject.tiny : subject.whole), backend);
      for (const Run& run : run_variants(program, request, "")) {
        side_of(program, run).real[backend] = run;
        if (own) users_edges_ = std::max(users_edges_, size_in(run, "edges|arcs"));
      }
    }
    return program;
  }

  void emulate(const Subject& subject, GraphProgram& program) {
    if (devices_.empty()) return;
    const std::optional<std::string> own = own_input(subject);
    const bool emulates_own = own && users_edges_ <= most_emulated_edges;
    Request request = emulates_own ? lab_.request_for(subject.workload, *own, devices_[0])
                                   : lab_.request_for(subject.workload, lab_.quick() ? subject.tiny : subject.scaled,
                                                      devices_[0], graph_scale);
    for (const Run& run : run_variants(program, request, "")) side_of(program, run).emulated = run;
    if (emulates_own && users_edges_ > most_swept_edges) return;
    for (const Setting& setting : settings) {
      Request changed = request;
      changed.model.l1_scale *= setting.l1_scale;
      changed.model.l2_scale *= setting.l2_scale;
      changed.model.warp_order = setting.warp_order;
      for (const Run& run : run_variants(program, changed, setting.name))
        side_of(program, run).swept[setting.name] = run;
    }
  }

  std::string device() const { return devices_.empty() ? "simt" : devices_[0]; }

  std::vector<std::string> method() const {
    std::vector<std::string> method{
        "The paper ran twelve graph programs beside regular ones, and asked where they stall. Only its abstract and "
        "its list of programs were available, so each "
        "classic variant is Heddle's own, in the style that it studied. Every result is checked. Figures for a program "
        "cover all its kernels, and findings use the median program.",
        describe_inputs()};
    method.emplace_back(
        "Copies include Kokkos's own, such as the header of each view that a plan or a call allocates.");
    if (lab_.quick()) method.emplace_back(quick_run_note);
    if (!devices_.empty()) method.push_back(describe_users_graph() + describe_scaling(graph_scale));
    return method;
  }

 private:
  std::optional<std::string> own_input(const Subject& subject) const {
    return subject.takes_any_graph ? lab_.users_input() : std::nullopt;
  }

  static ProgramRuns& side_of(GraphProgram& program, const Run& run) {
    return run.variant == "classic" ? program.classic : program.tuned;
  }

  std::vector<Run> run_variants(const GraphProgram& program, const Request& request, const std::string& setting) {
    std::vector<std::string> variants{"auto"};
    if (!program.regular) variants.insert(variants.begin(), "classic");
    if (!request.emulated()) return lab_.run(request, variants, setting);
    // A warm-up would double the emulator's time. With a worker each, both variants start cold.
    Request cold = request;
    cold.repeat = 1;
    std::vector<Run> runs;
    runs.reserve(variants.size());
    for (const std::string& variant : variants) runs.push_back(lab_.run(cold, {variant}, setting).at(0));
    return runs;
  }

  std::string describe_inputs() const {
    std::vector<std::string> parts;
    for (const Subject& subject : subjects()) {
      const std::optional<std::string> own = own_input(subject);
      const std::string generated =
          lab_.quick() ? subject.tiny : fmt::format("{} (under simt {})", subject.whole, subject.scaled);
      if (subject.takes_any_graph && !parts.empty()) continue;
      parts.push_back(fmt::format("{} for {}", own ? std::filesystem::path(*own).filename().string() : generated,
                                  subject.takes_any_graph ? "most programs" : subject.workload));
    }
    return fmt::format("The inputs: {}.", fmt::join(parts, "; "));
  }

  std::string describe_users_graph() const {
    if (!lab_.users_input()) return "";
    if (users_edges_ > most_emulated_edges)
      return fmt::format("Your graph has over {:.0f} edges, too many to emulate, so under simt {} stands in for it. ",
                         most_emulated_edges, subjects()[0].scaled);
    return fmt::format("Your graph runs whole, on the whole device{}. The rest is of the generated inputs. ",
                       users_edges_ > most_swept_edges
                           ? fmt::format(", and with over {:.0f} edges is left out of the sweep", most_swept_edges)
                           : "");
  }

  Lab& lab_;
  std::vector<std::string> real_;
  std::vector<std::string> devices_;
  double users_edges_ = 0;
};

}  // namespace

Study study_graph(Lab& lab) {
  GraphStudy study(lab);
  GraphPrograms programs;
  const std::vector<Subject> all = subjects();
  programs.reserve(all.size());
  for (const Subject& subject : all) programs.push_back(study.measure(subject));
  for (std::size_t index = 0; index < all.size(); ++index) study.emulate(all[index], programs[index]);
  return {"Where graph processing on GPUs stalls (Xu, Jeon and Annavaram, 2014), redone", study.method(),
          graph_charts(programs, study.device()), graph_findings(programs, study.device())};
}

}  // namespace heddle::perf
