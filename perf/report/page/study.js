// A study's findings, its charts and its method.

const outcomeStyles = new Map([
  ["holds", "verified"],
  ["holds in part", "partly"],
  ["does not hold", "wrong"],
]);

function studySections(study, runs) {
  const models = runs.map((run) => run.counts && run.counts.model).filter(Boolean);
  const scaled = models.some((model) => model.device_scale !== 1 || model.cache_scale !== 1);
  const noted = (chart) => ({
    ...chart,
    note: scaled && isModelled(chart.basis) && "The modelled device is scaled with its inputs.",
  });
  const draw = (chart) => (chart.kind === "heat" ? heatChart(chart, study.charts) : columnChart(chart));
  const findings = table(study.findings, [
    { title: "Claim", prose: true, cell: (finding) => element("b", finding.claim) },
    {
      title: "Outcome",
      cell: (finding) => element(`span.status.${outcomeStyles.get(finding.outcome) || "declined"}`, finding.outcome),
    },
    {
      title: "Evidence",
      prose: true,
      cell: (finding) => element("span.lines", finding.evidence.replace(/\. /g, ".\n")),
    },
  ]);
  return [
    section("Findings", findings),
    section("Figures", study.charts.map(noted).map(draw)),
    section(
      "Method",
      study.method.length > 0 &&
        element(
          "div.method",
          study.method.map((paragraph) => element("p", paragraph)),
        ),
    ),
  ];
}
