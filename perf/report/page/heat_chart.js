// A figure for each category and series, as a map: categories across, series upward. Each cell shows its number.

// From the least to the greatest, falling evenly in lightness so that print and colour-blind readers keep the order.
const heatColors = [
  [255, 250, 225],
  [170, 218, 190],
  [70, 160, 190],
  [35, 85, 155],
  [20, 30, 80],
];
const markStyles = [
  { color: "#d55e00", dash: [1, 0], inset: 1.5 },
  { color: ink, dash: [4, 3], inset: 5 },
];

function heatColor(share) {
  const place = Math.min(share, 0.9999) * (heatColors.length - 1);
  const [from, to] = heatColors.slice(Math.floor(place));
  return `rgb(${from.map((part, index) => Math.round(part + (to[index] - part) * (place % 1))).join()})`;
}

function heatCells(chart) {
  return chart.series.flatMap((series, row) =>
    chart.categories
      .map((category, column) => ({ row, column, category, name: series.name, value: series.values[column] }))
      .filter(({ value }) => Number.isFinite(value)),
  );
}

// Maps that follow each other with the same axes are there to be compared, so they share their colours.
function heatRange(chart, charts) {
  const axesOf = (each) =>
    JSON.stringify([each.kind, each.value_title, each.categories, each.series.map((series) => series.name)]);
  const place = charts.findIndex((each) => each.title === chart.title);
  const neighbour = charts[place % 2 === 0 ? place + 1 : place - 1];
  const alike = neighbour && axesOf(neighbour) === axesOf(chart) ? [chart, neighbour] : [chart];
  const values = alike.flatMap(heatCells).map((cell) => cell.value);
  return [least(values), greatest(values)];
}

// `chart` is as a study gives it, among `charts`. Null if it has nothing to draw.
function heatChart(chart, charts) {
  const cells = heatCells(chart);
  if (cells.length === 0) return null;
  const [low, high] = heatRange(chart, charts);
  const log = chart.logarithmic && low > 0;
  const stretch = log ? Math.log : (value) => value;
  const shareOf = (value) => (stretch(value) - stretch(low)) / (stretch(high) - stretch(low) || 1);

  const width = narrowChart - axisRoom - 16;
  const [across, down] = [width / chart.categories.length, Math.min(44, Math.max(28, 250 / chart.series.length))];
  const height = down * chart.series.length;
  const box = ({ row, column }, inset) => ({
    x: column * across + inset,
    width: across - 2 * inset,
    y: height - (row + 1) * down + inset,
    height: down - 2 * inset,
  });
  const marks = (chart.marks || [])
    .map((mark, index) => ({ ...markStyles[index], label: mark.label, row: mark.series, column: mark.category }))
    .filter((mark) => mark.color && mark.row in chart.series && mark.column in chart.categories);

  const x = categoryAxis(chart, width);
  const y = {
    scale: { name: "y", domain: [0, chart.series.length], range: "height" },
    axis: {
      scale: "y",
      orient: "left",
      title: fitted(chart.series_title || "", height + 40),
      values: chart.series.map((_, row) => row + 0.5),
      tickCount: chart.series.length,
      encode: { labels: { update: { text: { signal: "data('rows')[floor(datum.value)].name" } } } },
    },
  };
  const colorKeys = [
    `${withUnit(chart.value_title, {}, log)}: from ${digits(low)}, the lightest, to ${digits(high)}.`,
    chart.note,
  ];
  return chartFigure({ ...chart, note: colorKeys.filter(Boolean).join(" ") }, basisSentence([chart.basis]), {
    width,
    height,
    axes: [x, y],
    tables: [
      { name: "categories", values: x.names.map((name) => ({ name })) },
      { name: "rows", values: chart.series.map((series) => ({ name: fitted(series.name, 44) })) },
    ],
    layers: [
      layer(
        "rect",
        cells.map((cell) => ({
          ...box(cell, 0.5),
          fill: heatColor(shareOf(cell.value)),
          tooltip: `${cell.category}\n${cell.name}\n${digits(cell.value)}\n${bases[chart.basis].word}`,
        })),
      ),
      layer(
        "text",
        cells.map((cell) => ({
          x: (cell.column + 0.5) * across,
          y: height - (cell.row + 0.5) * down,
          text: widthOf(digits(cell.value)) < across ? digits(cell.value) : "",
          align: "center",
          fontSize: 11.5,
          fontStyle: isModelled(chart.basis) ? "italic" : "normal",
          fill: shareOf(cell.value) > 0.55 ? "#fff" : ink,
        })),
        {},
        { interactive: false },
      ),
      layer(
        "rect",
        marks.map((mark) => ({
          ...box(mark, mark.inset),
          stroke: mark.color,
          strokeDash: mark.dash,
          strokeWidth: mark.inset < 2 ? 3 : 1.5,
        })),
      ),
      legendLayers(marks, -axisRoom + 12, narrowChart - 20),
    ],
  });
}
