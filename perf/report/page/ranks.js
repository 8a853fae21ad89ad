// The ranks of a distributed run: where the time of each goes, what it holds, and what it sends.

const mostRanksCharted = 16;

function rankCharts(run) {
  if (!run.ranks) return null;
  const all = run.ranks.each.map((rank, index) => ({ ...rank, index }));
  const weight = (rank) => (isNumber(rank.work_seconds) ? rank.work_seconds : rank.entries);
  const heaviest = [...all].sort((a, b) => weight(b) - weight(a));
  const cut = all.length > mostRanksCharted;
  const half = mostRanksCharted / 2;
  const shown = cut ? [...heaviest.slice(0, half), ...heaviest.slice(-half)] : all;
  const which = cut && `The ${half} busiest and ${half} idlest of ${counted(all.length, "rank")}.`;
  const chart = (about, note, basis, valuesOf, remarkOf = () => "") =>
    barChart(
      { ...about, note: [note, which].filter(Boolean).join(" ") },
      shown.map((rank) => ({
        label: `rank ${rank.index}`,
        color: run.color,
        basis,
        values: valuesOf(rank),
        remark: remarkOf(rank),
      })),
    );
  const { entries, work_seconds: work } = run.ranks.imbalance;
  return element(
    "div.grid",
    chart(
      {
        title: "Work and waiting",
        axis: "Time of a run",
        quantity: "time",
        series: ["work", "halo", "reductions"],
        stacked: true,
      },
      isNumber(work) && `The busiest rank works ${show("ratio", work)} the mean time.`,
      "measured",
      (rank) => [rank.work_seconds, rank.halo_seconds, rank.reduction_seconds],
    ),
    chart(
      { title: "Entries", axis: "Entries", quantity: "count", series: ["own columns", "halo"], stacked: true },
      `The fullest rank has ${show("ratio", entries)} the mean.`,
      "counted",
      (rank) => [rank.entries - rank.halo_entries, rank.halo_entries],
    ),
    chart(
      { title: "Communication", axis: "Sent in a run", quantity: "bytes" },
      "",
      "counted",
      (rank) => [rank.bytes_sent],
      (rank) => counted(rank.messages, "message"),
    ),
  );
}

const rankSection = (runs) => section("Ranks", runPanels(runs, "Ranks of", rankCharts));
