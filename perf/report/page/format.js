// Numbers, units and bases in words.

const prefixed = (unit, names) => names.map((name, power) => [1000 ** power, name + unit]);

// For each quantity, its units as a size and a name, the smallest first.
const quantities = {
  time: [
    [1e-9, "ns"],
    [1e-6, "us"],
    [1e-3, "ms"],
    [1, "s"],
  ],
  bytes: prefixed("B", ["", "k", "M", "G", "T"]),
  byteRate: prefixed("B/s", ["", "k", "M", "G", "T"]),
  flopRate: prefixed("flop/s", ["", "k", "M", "G", "T"]),
  count: prefixed("", ["", "thousand", "million", "billion"]),
  share: [[0.01, "%"]],
  perThousand: [[0.001, ""]],
  ratio: [[1, "×"]],
  plain: [[1, ""]],
};

function unitFor(quantity, value) {
  const units = quantities[quantity];
  const [size, name] = units.filter(([least]) => least <= Math.abs(value) * 1.0005).pop() || units[0];
  return { size, name };
}

function digits(value) {
  const options = Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return value.toLocaleString("en-US", options);
}

function show(quantity, value) {
  if (value === 0 && quantity === "time") return "0";
  if (quantity === "share") return `${(100 * value).toFixed(value > 0 && value < 0.0995 ? 1 : 0)}%`;
  const { size, name } = unitFor(quantity, value);
  return digits(value / size) + (name.length > 0 && name !== "×" ? " " : "") + name;
}

const counted = (count, noun) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;

const bases = {
  measured: { word: "measured", sentence: "Measured.", meaning: "by a clock or a hardware counter" },
  counted: { word: "counted", sentence: "Counted from executed code.", meaning: "from the instructions executed" },
  modelled: { word: "modelled", sentence: "Modelled, not measured.", meaning: "by a formula or a cache model" },
  uncalibrated: {
    word: "modelled, uncalibrated",
    sentence: "Modelled and uncalibrated: not a measurement.",
    meaning: "a GPU time from a model that has not met the hardware",
  },
};

const isModelled = (basis) => basis === "modelled" || basis === "uncalibrated";
const isNumber = (value) => typeof value === "number";
const distinct = (values) => [...new Set(values)];
const sum = (values) => values.reduce((total, value) => total + (value || 0), 0);
const greatest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
const least = (values) => values.reduce((fewest, value) => Math.min(fewest, value), Infinity);

// The groups of items with equal keys, in the order of their first.
function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

// Long names differ at their ends as often as at their starts, so the middle goes.
function shortened(text, length) {
  const letters = Array.from(text);
  if (letters.length <= length) return text;
  const head = Math.ceil((length - 1) / 2);
  return `${letters.slice(0, head).join("")}…${letters.slice(letters.length - (length - 1 - head)).join("")}`;
}

const fileName = (path) => path.split("/").pop() || path;
