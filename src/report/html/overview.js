// The class at a glance: who needs a person, the figures, pass rates, and shared causes.

const orElse = (items, words) => (items.length ? items : el("li.quiet", words));

function drawHeader() {
  fill(byId("title"), data.assignment);
  fill(byId("subtitle"), `${count(students.length, "student")} · ${count(tests.length, "case")}`);
  const exposed = !data.answers_hidden && cases.some((item) => item.judged > 0);
  fill(
    byId("banners"),
    data.concerns.filter((it) => it.kind === "set_up").map((it) => el("p.banner", `⚠ ${it.text}`)),
    !data.complete && el("p.banner", "⚠ The grading was interrupted: these results are incomplete."),
    exposed && el("p.banner", "⚠ The sandbox could not hide the expected outputs from the programs."),
  );
  const scores = present(students.map((student) => student.score)).sort((a, b) => a - b);
  const middle = (scores.length - 1) / 2;
  const outOf = (score) => (scores.length ? [tidy(score), el("small", `/${data.max_score}`)] : "–");
  const figures = {
    Mean: outOf(scores.reduce((sum, score) => sum + score, 0) / scores.length),
    Median: outOf((scores[Math.floor(middle)] + scores[Math.ceil(middle)]) / 2),
    "Full marks": scores.filter((score) => score >= data.max_score).length,
    "Build failed": students.filter((it) => it.unrun.some(({ status }) => status === "build_failed")).length,
    "No score": students.length - scores.length,
  };
  const figure = ([name, value]) => el("div", el("dt", name), el("dd", value));
  fill(byId("figures"), Object.entries(figures).map(figure));
}

function drawHistogram() {
  const tallest = Math.max(1, ...scoreBars.map((it) => it.students.length));
  const column = ({ label, words, students: { length } }, step) => {
    const bar = el("span.bar");
    bar.style.setProperty("--share", length / tallest);
    const select = () => selectGroup(`score:${step}`);
    const element = button("button", select, el("b", length || ""), bar, el("span.edge", label));
    element.disabled = length === 0;
    const title = `${words}: ${count(length, "student")}`;
    return withAttributes(element, { title, "aria-label": title });
  };
  fill(byId("histogram"), scoreBars.map(column));
}

// Everyone is named. Only what is particular to each may be folded away.
function concernEntry(concern, index) {
  const group = concern.students.map(([at]) => students[at]);
  const particular = ([at, detail]) =>
    el("p.prose", studentLink(students[at]), detail && el("span.quiet", "  ", el("bdi", detail)));
  const hasDetails = concern.students.some(([, detail]) => detail);
  const detailed = !hasDetails ? 0 : isPrinting || group.length <= 6 ? group.length : 3;
  const mostNamed = concern.kind === "awaiting_marks" ? 8 : Infinity;
  return el(
    "li",
    group.length > 1 && showInGrid(`concern:${index}`),
    el("p.prose", el("b", concern.text)),
    concern.remedy && el("p", "→ ", concern.remedy),
    concern.students.slice(0, detailed).map(particular),
    el("p", studentLinks(group.slice(detailed), mostNamed)),
  );
}

function drawAttention() {
  const twinEntry = (group) => el("li", el("b.kind", "identical sources: "), studentLinks(group, Infinity));
  const entries = [...data.concerns.map(concernEntry), ...twins.map(twinEntry)];
  fill(byId("attention"), orElse(entries, "Nothing."));
  const flagged = students.filter((student) => student.needsEye).length;
  const awaiting = students.filter((student) => student.status === "awaiting_marks").length;
  fill(
    byId("attention-count"),
    `: ${flagged} of ${count(students.length, "student")}`,
    awaiting > 0 && el("small", ` ${awaiting} awaiting marks`),
  );
  byId("show-attention").hidden = flagged === 0;
}

function drawRates() {
  const rate = (item) => (item.judged ? item.passed / item.judged : 1);
  const entry = (item) => {
    const bar = el("span.bar");
    bar.style.setProperty("--share", item.judged && rate(item));
    // Rounded down, so that 100% means everyone.
    const percent = item.judged ? `${Math.floor((100 * item.passed) / item.judged)}%` : "–";
    return el(
      "li",
      caseLink(item),
      el("span.track", bar),
      el("b.figure", percent),
      el("span.figure.quiet", `${item.passed}/${item.judged}`),
      item.partial > 0 && el("p.doubt.quiet", `◐ ${item.partial} more with partial credit`),
      item.doubt && el("p.doubt", `⚠ ${item.doubt}`),
    );
  };
  fill(byId("rates"), [...tests].sort((a, b) => rate(a) - rate(b)).map(entry));
}

function causeEntry({ words, students: group, cases: failed }, index) {
  const which = failed.length === tests.length ? "every case" : count(failed.length, "case");
  const cellOf = (student) => {
    const first = failed.find((item) => student.failed.includes(item) && words.includes(causeOf(student, item)?.words));
    return link(sheetFor(student, first), el("bdi", student.label));
  };
  return el(
    "li",
    showInGrid(`cause:${index}`),
    el("p.prose", el("b", `${group.length} students with `, el("bdi", words))),
    failed.length > 0 && el("p", el("span.quiet", `In ${which}: `), firstFew(failed, 2, caseLink, ", ")),
    el("p", el("span.quiet", "By "), firstFew(group, 6, cellOf, ", ")),
  );
}

function drawRepairs() {
  const proposed = students.filter((it) => it.repair);
  const entry = (it) => el("li", el("p", studentLink(it), " is ", el("b", it.repair.words)), patchParts(it));
  fill(byId("repair-list"), proposed.map(entry));
  byId("repairs").hidden = proposed.length === 0;
}

function drawOverview() {
  drawRepairs();
  drawAttention();
  drawRates();
  fill(byId("alike"), orElse(sharedCauses.map(causeEntry), "No two students fail for the same cause."));
}

