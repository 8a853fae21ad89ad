// MiC: every kernel's figures in one table, and then one kernel at a time, on the CPU and the GPU side by side.

const countedAs = (value) => isNumber(value) && [value, "counted"];
const countedColumn = (title, quantity, valueOf) => ({ title, quantity, figure: (row) => countedAs(valueOf(row)) });
const onGpu = (kernel) => kernel.level === "ptx";
const fraction = (part, whole) => (whole > 0 ? part / whole : undefined);
const idleShare = (kernel) => fraction(kernel.wasted, 32 * kernel.warp_instructions);
const sideName = ({ run, kernel }) => `${run.title} (${onGpu(kernel) ? "PTX" : kernel.level})`;

const briefName = ({ brief, name }) => Object.assign(nameOf(brief, 44), { title: name });

// A side is one kernel in one run.
const micFigures = [
  ["Threads", "count", (kernel) => kernel.threads],
  ["Instructions", "count", ({ summary }) => summary.instructions],
  ["Instructions a thread", "count", ({ summary }) => summary.instructions_per_thread, true],
  ["Fewest in a thread", "count", (kernel) => onGpu(kernel) && kernel.least_instructions],
  ["Most in a thread", "count", (kernel) => onGpu(kernel) && kernel.most_instructions],
  ["Branch ratio", "share", ({ summary }) => summary.branch_ratio, true],
  ["Conditional branches", "share", ({ summary }) => summary.conditional_branch_ratio],
  ["ILP", "plain", ({ summary }) => summary.ilp, true],
  ["Blocks in the code", "plain", (kernel) => onGpu(kernel) && kernel.summary.static_blocks],
  ["Blocks that ran", "plain", ({ summary }) => summary.reached_blocks, true],
  ["Block size", "plain", ({ summary }) => summary.block_size],
  ["Block size, by executions", "plain", ({ summary }) => summary.executed_block_size],
  ["Hottest tenth", "share", ({ summary }) => summary.reached_pareto_share, true],
  ["Hottest tenth, with code that never ran", "share", (kernel) => onGpu(kernel) && kernel.summary.pareto_share],
  ["Loops", "plain", ({ summary }) => summary.loops, true],
  ["Deepest nesting", "plain", ({ summary }) => summary.loop_depth],
  ["Instructions in loops", "share", ({ summary }) => summary.loop_share],
  ["Similarity", "plain", ({ summary }) => summary.similarity, true],
  ["Idle lanes", "share", idleShare, true],
];

function micOverview(entries) {
  const rows = entries.flatMap((sides) => sides.map((side, index) => ({ ...side, first: index === 0 })));
  return table(rows, [
    { title: "Kernel", cell: ({ kernel, first }) => first && briefName(kernel) },
    {
      title: "Run",
      cell: ({ run, kernel }) => [
        runName(run),
        kernel.sampled_threads > 0 && element("span.aside", `similarity of ${kernel.sampled_threads} sampled`),
      ],
    },
    ...micFigures
      .filter(([, , , main]) => main)
      .map(([title, quantity, valueOf]) => countedColumn(title, quantity, ({ kernel }) => valueOf(kernel))),
  ]);
}

function sideBySide(sides) {
  const rows = micFigures.filter(([, , valueOf]) => sides.some(({ kernel }) => isNumber(valueOf(kernel))));
  const columnOf = (side) => ({
    title: nameOf(sideName(side), 40),
    cell: ([, quantity, valueOf]) => isNumber(valueOf(side.kernel)) && show(quantity, valueOf(side.kernel)),
  });
  const figures = table(rows, [{ title: basisTag("counted"), cell: ([title]) => title }, ...sides.map(columnOf)]);
  return element("div.sides", figures);
}

function mixChart(sides) {
  const kinds = Object.keys(sides[0].kernel.mix).filter((kind) => sides.some(({ kernel }) => kernel.mix[kind] > 0));
  const rowHeight = 12 * sides.length + 8;
  const bars = kinds.flatMap((kind, row) =>
    sides.map(({ run, kernel }, index) => ({
      share: fraction(kernel.mix[kind], kernel.summary.instructions) || 0,
      y: row * rowHeight + 10 + 12 * index,
      fill: run.color || faintInk,
    })),
  );
  const label = (kind, row) => ({ x: -8, y: (row + 0.5) * rowHeight, text: kind.replace("_", ", "), align: "right" });
  const shares = bars.map(({ share }) => 100 * share);
  return chartFigure({ title: "Instruction mix" }, bases.counted.sentence, {
    width: narrowChart - 160,
    height: kinds.length * rowHeight,
    axes: [valueAxis("x", "Executed instructions (%)", shares)],
    layers: [
      layer(
        "rect",
        bars.map(({ share, y, fill }) => ({ x: 0, x2: 100 * share, yc: y, height: 10, fill })),
        alongX,
      ),
      layer(
        "text",
        bars.map(({ share, y }) => ({ x: 100 * share, y, dx: 4, fontSize: 11, text: show("share", share) })),
        alongX,
      ),
      layer("text", kinds.map(label)),
      legendLayers(
        sides.map((side) => ({ label: sideName(side), color: side.run.color || faintInk })),
        -110,
        narrowChart - 20,
      ),
    ],
  });
}

// Over the instructions that ran, since no others are known on a CPU.
function paretoChart(sides) {
  const lines = sides.map(({ run, kernel: { pareto, summary } }) => {
    const stretch = fraction(summary.static_instructions, summary.reached_instructions) || 1;
    const points = pareto.map(({ code, executed }) => [Math.min(100, 100 * code * stretch), 100 * executed]);
    return { color: run.color || faintInk, dash: solidLine, points };
  });
  const tenths = sides.map((side, index) => ({
    x: 10,
    y: 100 * side.kernel.summary.reached_pareto_share,
    color: lines[index].color,
    basis: "counted",
    label: show("share", side.kernel.summary.reached_pareto_share),
    tooltip: sideName(side),
  }));
  const rule = { x: 10, y: 90, color: faintInk, basis: "counted", shape: "cross", tooltip: "The 90/10 rule" };
  const about = {
    title: "Pareto curve",
    keys: [
      ...sides.map((side, index) => ({ ...lines[index], label: sideName(side) })),
      { ...rule, label: "90/10 rule" },
    ],
    x: { title: "Static instructions that ran, the hottest first (%)", values: [0, 100] },
    y: { title: "Executed instructions (%)", values: [0, 100] },
  };
  return xyChart(about, bases.counted.sentence, lines, [...tenths, rule]);
}

function placeColumns(title, nameOfRow) {
  const placeOf = (path, prefix = "") =>
    Object.assign(nameOf(prefix + fileName(path), 48, "span.aside"), { title: path });
  const calleeOf = ({ callee }) => callee && nameOf(`in ${callee}`, 80, "span.aside");
  const codeOf = ({ text, caller }) => [text && nameOf(text, 200, "code"), caller && placeOf(caller, "inlined at ")];
  return [
    { title, cell: (row) => [nameOfRow(row), row.source && placeOf(`${row.source.file}:${row.source.line}`)] },
    { title: "Source", prose: true, cell: (row) => (row.source ? codeOf(row.source) : calleeOf(row)) },
  ];
}

const blockAndCopies = ({ block, copies }) => `B${block}${copies > 1 ? ` and ${copies - 1} more` : ""}`;

function tripHistogram({ histogram }) {
  const highest = greatest(histogram.map((bin) => bin.entries));
  const range = (from, to) => (from === to ? digits(from) : `${digits(from)} – ${digits(to)}`);
  const bars = histogram.map((bin) => {
    const bar = element("span");
    bar.style.height = `${(100 * bin.entries) / highest}%`;
    return Object.assign(bar, { title: `${range(bin.least, bin.most)} trips: ${counted(bin.entries, "time")}` });
  });
  return (
    bars.length > 0 && [
      element("span.histogram", bars),
      element("span.aside", range(histogram[0].least, histogram[histogram.length - 1].most)),
    ]
  );
}

function micTables({ run, kernel }) {
  const branches = table(kernel.branches, [
    ...placeColumns("Branch", blockAndCopies),
    countedColumn("Visits", "count", (branch) => branch.visits),
    countedColumn("Splits", "count", (branch) => branch.splits),
    countedColumn("Wasted lane-instructions", "count", (branch) => branch.wasted),
    countedColumn("Of all", "share", (branch) => fraction(branch.wasted, 32 * kernel.warp_instructions)),
  ]);
  const loops = table(kernel.loops, [
    ...placeColumns("Loop", ({ number, header }) => `${number}, at B${header}`),
    countedColumn("Depth", "plain", (loop) => loop.depth),
    countedColumn("Entries", "count", (loop) => loop.entries),
    countedColumn("Mean trips", "count", (loop) => fraction(loop.trips, loop.entries)),
    { title: "Trips", cell: tripHistogram },
    { title: "Pattern", cell: (loop) => loop.pattern && nameOf(loop.pattern, 20, "span") },
    countedColumn("Instructions", "share", (loop) => fraction(loop.instructions, kernel.summary.instructions)),
  ]);
  const accesses = table(kernel.accesses, [
    ...placeColumns("Access", blockAndCopies),
    { title: "Instruction", cell: (access) => nameOf(access.instruction, 40, "span") },
    countedColumn("Requests", "count", (access) => access.requests),
    countedColumn("Sectors", "count", (access) => access.sectors),
    countedColumn("Wasted sectors", "count", (access) => access.wasted),
  ]);
  return [
    panel(["Branches that waste most on", runName(run)], true, branches),
    panel(["Main loops on", runName(run)], onGpu(kernel), loops),
    panel(["Accesses that waste most on", runName(run)], true, accesses),
  ];
}

function micDetails(sides) {
  const gpus = sides.filter(({ kernel }) => onGpu(kernel));
  const titled = (title, { run }) => (gpus.length > 1 ? `${title}, ${run.title}` : title);
  const graphOf = (side) => {
    if (side.kernel.graph) return flowChart(side.kernel, titled("Divergence flow", side));
    const reason = side.kernel.no_graph || "the page has those of the main kernels only";
    return element("div.contrast", element("p", `No flow graph: ${shortened(reason, 300)}. --dot writes it as text.`));
  };
  const heatMaps = gpus
    .filter(({ kernel }) => kernel.groups.length > 0)
    .map((side) => similarityChart(side.kernel, titled("Thread similarity", side)));
  const charts = [sideBySide(sides), mixChart(sides), paretoChart(sides), ...heatMaps];
  return element("div", element("div.grid.paired", charts), [sides.map(micTables), gpus.map(graphOf)]);
}

function micSection(runs) {
  const owners = runs.filter((run) => run.mic && run.status !== "wrong");
  const sides = owners.flatMap((run) => run.mic.shown.map((kernel) => ({ run, kernel })));
  const weight = (entry) => greatest(entry.map(({ kernel }) => kernel.warp_instructions));
  const entries = groupsOf(sides, ({ run, kernel }) => [run.variant, kernel.name]);
  entries.sort((a, b) => weight(b) - weight(a));
  if (entries.length === 0) return null;
  const variants = distinct(owners.map((run) => run.variant)).length > 1;
  const optionOf = ([{ run, kernel }]) =>
    new Option(shortened((variants ? `${run.variant}: ` : "") + kernel.brief, 110));
  const menu = element("select", entries.map(optionOf));
  const holder = element("div.kernel");
  const choose = () => holder.replaceChildren(micDetails(entries[menu.selectedIndex]));
  menu.addEventListener("change", choose);
  choose();
  const leftOut = sum(owners.map((run) => run.mic.count - run.mic.shown.length));
  const overview = panel(
    "Instructions, basic blocks and threads of each kernel",
    true,
    sides.length > 1 && micOverview(entries),
    leftOut > 0 && element("p.aside", `${counted(leftOut, "smaller kernel")} are in the JSON and CSV files only.`),
  );
  return section("MiC", overview, element("label.menu", element("b", "Kernel"), menu), holder);
}
