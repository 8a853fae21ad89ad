// MiC's two drawings of a kernel's threads: the similarity matrix, and the flow graph that Graphviz has laid out.

const codeFont = "Liberation Mono, Menlo, Consolas, monospace";
const codeLine = 15;
const splitColor = "#d55e00";
const loopColor = "#009e73";

// Unlike threads are dark, so that they stand out. The stops are those of the colour scale cividis.
function similarityColor(value) {
  const stops = [
    [0, 32, 77],
    [65, 77, 107],
    [124, 123, 120],
    [188, 175, 111],
    [255, 234, 70],
  ];
  const place = Math.min(Math.max(value, 0) * 4, 3.999);
  const [low, high] = stops.slice(Math.floor(place));
  return `rgb(${low.map((part, index) => Math.round(part + (high[index] - part) * (place % 1))).join(",")})`;
}

function similarityChart(kernel, title) {
  const { groups, sampled_threads: sampled } = kernel;
  const side = 330;
  const step = side / groups.length;
  const nameOfGroup = (group) =>
    `thread ${digits(group.thread)}${kernel.launches > 1 ? ` of launch ${group.launch}` : ""}` +
    `${group.threads > 1 ? ` and ${digits(group.threads - 1)} more` : ""}: ${digits(group.instructions)} instructions`;
  const names = groups.map(nameOfGroup);
  const cells = groups.flatMap((_, row) =>
    groups.map((__, column) => {
      const value = row === column ? 1 : groups[Math.max(row, column)].cells[Math.min(row, column)] / 1000;
      const fill = similarityColor(value);
      const tooltip = `${value.toFixed(3)}\n${names[row]}\n${names[column]}`;
      const place = { x: column * step, y: row * step, width: step, height: step };
      return { ...place, fill, stroke: fill, strokeWidth: 0.4, tooltip };
    }),
  );
  const largest = greatest(groups.map((group) => group.threads));
  const sizes = groups.map((group, row) => ({
    x: side + 6,
    yc: (row + 0.5) * step,
    width: Math.max(1, (50 * group.threads) / largest),
    height: Math.min(0.8 * step, 14),
    fill: faintInk,
    tooltip: names[row],
  }));
  const stride = Math.ceil(groups.length / 8);
  const ticks = groups.flatMap((group, row) =>
    row % stride === 0 ? [{ x: -5, y: (row + 0.5) * step, text: digits(group.instructions), align: "right" }] : [],
  );
  const key = Array.from({ length: 50 }, (_, index) => ({
    x: 130 + 4 * index,
    y: side + 12,
    width: 4.4,
    height: 10,
    fill: similarityColor(index / 49),
  }));
  const words = [
    { x: -5, y: -10, text: "Instructions", align: "right" },
    { x: side + 6, y: -10, text: `Threads (≤ ${show("count", largest)})`, align: "left" },
    { x: 115, y: side + 17, text: "Similarity", align: "right" },
    ...[0, 0.5, 1].map((value) => ({ x: 130 + 200 * value, y: side + 32, text: `${value}`, align: "center" })),
  ];
  const cover = sampled > 0 ? `A random sample of ${sampled} of the` : "All";
  const note = `${cover} ${counted(kernel.threads, "thread")}, in ${counted(groups.length, "group")} of equal ones.`;
  return chartFigure({ title, note }, bases.counted.sentence, {
    width: side,
    height: side,
    axes: [],
    layers: [
      layer("rect", cells),
      layer("rect", sizes),
      layer("rect", key),
      layer(
        "text",
        [...ticks, ...words].map((each) => ({ ...each, fontSize: 12 })),
      ),
    ],
  });
}

const numbersIn = (text) => text.match(/-?[\d.]+(e[-+]?\d+)?/g).map(Number);

// Graphviz gives an arrow as its tip, and then the points of Bézier curves that end at the foot of its head.
function arrowPaths(spline, at) {
  const [tip, ...points] = spline.split(" ").map(at);
  const foot = points[points.length - 1];
  const across = [(foot[1] - tip[1]) / 2, (tip[0] - foot[0]) / 2];
  const barbs = [1, -1].map((sign) => foot.map((value, axis) => value + sign * across[axis]));
  return { shaft: `M${points[0]}C${points.slice(1).join(" ")}`, head: `M${tip}L${barbs.join("L")}Z` };
}

function flowChart(kernel, title) {
  const { boxes, arrows, frames, corners, folded_blocks: folded } = kernel.graph;
  const [, , width, height] = numbersIn(corners);
  const at = (point) => numbersIn(point).map((value, axis) => (axis === 0 ? value : height - value));
  const lines = (text, x, top, fill, bold = false) =>
    text.map((line, index) => ({
      x,
      y: top + (index + 0.5) * codeLine,
      text: line,
      fill,
      font: codeFont,
      fontSize: 12,
      fontWeight: bold && index === 0 ? "bold" : "normal",
    }));
  const placedBoxes = boxes.map((box) => {
    const [[x, y], [wide, high]] = [at(box.centre), box.inches.map((inches) => 72 * inches)];
    return { box, x: x - wide / 2, y: y - high / 2, width: wide, height: high };
  });
  const placedFrames = frames.map(({ text, corners: ends }) => {
    const [left, bottom, right, top] = numbersIn(ends);
    return { text, place: { x: left, y: height - top, width: right - left, height: top - bottom } };
  });
  const paths = arrows.map((arrow) => ({ ...arrow, ...arrowPaths(arrow.spline, at) }));
  const texts = [
    ...placedBoxes.flatMap(({ box, x, y, height: high }) =>
      lines(box.text, x + 7, y + (high - codeLine * box.text.length) / 2, ink, !box.folded),
    ),
    ...placedFrames.flatMap(({ text, place: { x, y } }) => lines(text, x + 8, y + 4, "#06603f", true)),
    ...arrows.flatMap(({ text, centre }) => {
      const [x, y] = at(centre);
      const letters = greatest(text.map((line) => line.length));
      return lines(text, x + 3 - 3.6 * letters, y - (codeLine * text.length) / 2, faintInk);
    }),
  ];
  const note =
    "An arrow has the threads that took it, and how many times in all. Warps split at the end of an orange block; " +
    "darker blocks take more of the warps' instructions. Loops are framed, with how often they made so many trips." +
    (folded > 0 ? ` ${counted(folded, "cooler block")} are folded into dashed boxes; --dot draws them.` : "");
  const made = chartFigure({ title, note, width: wideChart }, bases.counted.sentence, {
    width,
    height,
    axes: [],
    layers: [
      layer(
        "rect",
        placedFrames.map(({ place }) => ({ ...place, stroke: loopColor, fill: "#f2faf7", cornerRadius: 8 })),
      ),
      layer(
        "path",
        paths.map(({ shaft, width: strokeWidth, call }) => ({
          path: shaft,
          stroke: faintInk,
          strokeWidth,
          strokeDash: call ? dashedLine : solidLine,
        })),
      ),
      layer(
        "path",
        paths.map(({ head }) => ({ path: head, fill: faintInk, stroke: faintInk })),
      ),
      layer(
        "rect",
        placedBoxes.map(({ box, ...place }) => ({
          ...place,
          fill: box.fill,
          stroke: box.splits ? splitColor : faintInk,
          strokeWidth: box.splits ? 2.2 : 0.8,
          strokeDash: box.folded ? [4, 3] : solidLine,
        })),
      ),
      layer(
        "rect",
        placedFrames.map(({ text, place: { x, y } }) => ({
          x: x + 6,
          y: y + 4,
          width: 7.2 * greatest(text.map((line) => line.length)) + 4,
          height: codeLine * text.length,
          fill: "#f2faf7",
          fillOpacity: 0.85,
        })),
      ),
      layer("text", texts),
    ],
  });
  made.classList.add("flow");
  // A little too wide is shrunk to fit. Much too wide would be unreadable, and scrolls.
  made.style.setProperty("--least-width", `${Math.round(0.7 * width)}px`);
  return made;
}
