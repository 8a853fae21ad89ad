// With --output the default variant's job, and so its time, is the alignment. The classic variant only ever finds the
// score; its alignment is the default's, found off the clock, and must agree.
#include "heddle/perf/workloads/wavefront/pairs/comparison.hpp"

#include "heddle/algorithms/wavefront/classic.hpp"
#include "heddle/algorithms/wavefront/sequences.hpp"
#include "heddle/core/io/output_file.hpp"
#include "heddle/core/io/utf8.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/wavefront/loops/loop.hpp"
#include "heddle/perf/workloads/wavefront/pairs/device_sequence.hpp"
#include "heddle/perf/workloads/wavefront/pairs/progress.hpp"
#include "heddle/perf/workloads/wavefront/pairs/sequence_input.hpp"

namespace heddle::perf {
namespace {

struct Comparison {
  Measure measure;
  Request request;
  Tile tile;
  HostSequence first;
  HostSequence second;
  std::function<ClassicPlan(const WavefrontOptions&)> plan_classic{};
  std::function<std::int64_t(const SequenceOptions&)> score{};
  std::function<Alignment(const SequenceOptions&)> align{};
  mutable std::map<std::int64_t, std::optional<std::string>> verdicts{};  // by score, since a check may take seconds
};

template <class Space>
void place_comparison(const Space& space, Comparison& job) {
  const DeviceSequence<Space> first(space, job.first);
  const DeviceSequence<Space> second(space, job.second);
  const auto bound = [&](auto* compare) {
    return [=](const auto& options) { return compare(space, first.symbols(), second.symbols(), options); };
  };
  const bool lcs = job.measure == Measure::lcs;
  job.plan_classic = bound(lcs ? &plan_classic_lcs<Space> : &plan_classic_edit<Space>);
  job.score = bound(lcs ? &lcs_length<Space> : &edit_distance<Space>);
  job.align = bound(lcs ? &lcs_alignment<Space> : &edit_alignment<Space>);
}

class ComparisonTrial final : public Trial {
 public:
  ComparisonTrial(const Comparison& job, bool classic) : job_(job) {
    if (!classic) return;
    WavefrontOptions options = wavefront_options(job.request);
    options.progress = [this](double share) {
      if (meter_) meter_(share);
    };
    options.chosen = &tiling_;
    classic_ = job.plan_classic(options);
  }

  void run(int times) override {
    for (int time = 0; time < times; ++time) classic_ ? run_classic() : run_default();
  }

  void assess(Run& run) const override {
    run.result = {{job_.measure == Measure::lcs ? "length" : "distance", score_}};
    run.explanation = classic_ ? to_string(tiling_) : explanation_;
    // No bytes are given: beside the cells they are nothing, and a verdict drawn from them would blame memory.
    if (job_.verdicts.count(score_) == 0)
      job_.verdicts[score_] = score_mismatch(job_.measure, job_.first, job_.second, score_);
    std::optional<std::string> mismatch = job_.verdicts[score_];
    if (aligns() && mismatch.value_or("").empty()) {
      if (classic_) alignment_ = {score_, job_.align(default_options()).steps};
      const std::string wrong = alignment_mismatch(job_.measure, job_.first, job_.second, alignment_);
      if (!wrong.empty()) mismatch = wrong;
    }
    if (mismatch) {
      run.verified = mismatch->empty();
      run.mismatch = *mismatch;
    } else {
      run.explanation += std::string(run.explanation.empty() ? "" : "; ") +
                         "too many edits to check that none can be saved" +
                         (aligns() ? ", but the alignment is checked and has this score" : "");
    }
  }

  void write(const std::string& path) const override {
    detail::OutputFile file(path);
    // The steps of a wrong alignment could lead outside the sequence.
    if (alignment_mismatch(job_.measure, job_.first, job_.second, alignment_).empty())
      file.write((job_.measure == Measure::lcs ? subsequence() : cigar(alignment_)) + '\n');
    file.close();
  }

 private:
  bool aligns() const { return !job_.request.output.empty(); }

  SequenceOptions default_options() const {
    SequenceOptions options;
    options.progress = progress_meter(job_.request.workload);
    return options;
  }

  void run_classic() {
    meter_ = progress_meter(job_.request.workload);
    score_ = classic_();
    meter_ = nullptr;
  }

  void run_default() {
    SequenceOptions options = default_options();
    options.tile = job_.tile;
    options.explanation = &explanation_;
    if (aligns()) alignment_ = job_.align(options);
    score_ = aligns() ? alignment_.score : job_.score(options);
  }

  std::string subsequence() const {
    if (job_.first.is_wide()) return detail::encode_utf8(common_subsequence(alignment_, job_.first.code_points.data()));
    const std::vector<std::uint8_t> common = common_subsequence(alignment_, job_.first.bytes.data());
    return job_.request.has("--bytes") ? std::string(common.begin(), common.end())
                                       : detail::encode_utf8({common.begin(), common.end()});
  }

  const Comparison& job_;
  ClassicPlan classic_;  // empty in the default variant
  std::function<void(double)> meter_;
  std::int64_t score_ = -1;
  mutable Alignment alignment_;
  Tiling tiling_;
  std::string explanation_;
};

class ComparisonProblem final : public Problem {
 public:
  ComparisonProblem(Measure measure, const Request& request)
      : job_{measure, request, request.has("--tile") ? parse_tile(request.option("--tile")) : Tile{},
             load_sequence(request, request.inputs.at(0)), load_sequence(request, request.inputs.at(1))} {
    with_space(request, [&](const auto& space) { place_comparison(space, job_); });
  }

  std::string describe() const override { return describe_sequences(job_.first, job_.second); }
  void reset() override {}  // each trial has an answer of its own
  std::unique_ptr<Trial> plan(const std::string& variant) override {
    return std::make_unique<ComparisonTrial>(job_, variant == "classic");
  }

 private:
  Comparison job_;
};

}  // namespace

Workload comparison_workload(Measure measure, const std::string& name, const std::string& summary) {
  WorkloadInfo info;
  info.name = name;
  info.summary = summary;
  info.options = {{"--tile", "WxH", "Symbols of SECOND by symbols of FIRST in a tile (default: the model's choice)"}};
  add_sequence_inputs(info);
  info.variants = info.compared_variants = {"classic", "auto"};
  info.default_variant = "auto";
  info.default_precision = "f64";
  return {info, [=](const Request& request) { return std::make_unique<ComparisonProblem>(measure, request); },
          write_generated_sequence};
}

}  // namespace heddle::perf
