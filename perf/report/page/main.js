// Reads the figures, and lays out the page.

// Characters that SVG cannot hold, or that would reorder the text round them.
// eslint-disable-next-line no-control-regex
const unprintable = /[\x00-\x08\x0b-\x1f\x7f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g;

function readProfile() {
  const text = document.getElementById("figures").textContent;
  return JSON.parse(text, (_, value) => (typeof value === "string" ? value.replace(unprintable, "\ufffd") : value));
}

function titleOf({ study, runs, cases }) {
  if (study) return study.title;
  const subjects = distinct(runs.map(subjectOf));
  if (subjects.length === 0) return cases.length > 0 ? "Heddle beside its peers" : "An empty profile";
  return subjects.length <= 2
    ? subjects.join("; ")
    : `${counted(runs.length, "run")} of ${distinct(runs.map((run) => run.workload)).join(", ")}`;
}

function fillHeader(profile) {
  const title = shortened(titleOf(profile), 140);
  const problems = distinct(profile.runs.map((run) => run.problem).filter(Boolean));
  const backends = distinct([...profile.runs, ...profile.cases].map((each) => each.backend));
  const facts = [
    problems.length === 1 && problems[0],
    profile.runs.length > 1 && counted(profile.runs.length, "run"),
    backends.join(", "),
  ];
  document.title = `${title} – Heddle`;
  document.querySelector("header").append(
    element(
      "div",
      element("p.brand", "Heddle report"),
      element("h1", title),
      element("p.facts", shortened(facts.filter(Boolean).join("  ·  "), 300)),
    ),
    element(
      "dl.key",
      Object.entries(bases).map(([basis, { meaning }]) => [element("dt", basisTag(basis)), element("dd", meaning)]),
    ),
  );
}

function runSections(runs, profile, sentences) {
  const charted = runs.filter((run) => run.charted);
  return [
    summarySection(runs, sentences),
    timeSection(charted, profile),
    rankSection(charted),
    verdictSection(runs),
    kernelSection(charted),
    timelineSection(charted),
    laneSection(charted),
    micSection(runs),
    cpuCounterSection(charted),
    nsightSection(charted),
    sourceSection(charted),
    movementSection(charted),
  ];
}

function fillNavigation() {
  const links = [...document.querySelectorAll("main section")].map((each) =>
    Object.assign(element("a", each.firstChild.textContent), { href: `#${each.id}` }),
  );
  document.querySelector("nav").replaceChildren(element("div", links));
}

// A menu of the sets of runs. A study starts with none chosen, since its own charts tell its story.
function setMenu(sets, study, draw) {
  const options = sets.map(
    (set, index) => new Option(`${shortened(set.name, 90)} (${counted(set.runs.length, "run")})`, index),
  );
  const menu = element("select", study && new Option("Choose an input…", ""), options);
  menu.addEventListener("change", () => draw(sets[menu.value]));
  return section("Runs", element("label.menu", "Show the runs of", menu));
}

function layOut(profile) {
  const { study, runs, cases } = profile;
  const sets = setsOf(runs);
  const holder = element("div");
  const draw = (set) => {
    const sections = set ? runSections(set.runs, profile, study ? [] : profile.contrast) : [];
    holder.replaceChildren(...[...sections, machineSection(set ? set.runs : runs, cases)].filter(Boolean));
    fillNavigation();
  };
  fillHeader(profile);
  const menu = (sets.length > 1 || (study && sets.length > 0)) && setMenu(sets, study, draw);
  document
    .querySelector("main")
    .append(element("div", study && studySections(study, runs), benchmarkSection(cases), menu), holder);
  draw(study ? null : sets[0]);
}

layOut(readProfile());
