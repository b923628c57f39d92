// The class at a glance: figures, histogram, pass rates, and what needs a person.

const scored = students.filter((student) => student.score !== null);
const tidy = (number) => Math.round(number * 100) / 100;
const orElse = (items, words) => (items.length ? items : el("li.quiet", words));

function drawHeader() {
  document.title = `${data.assignment} · casemark report`;
  fill(byId("title"), data.assignment);
  fill(byId("subtitle"), `${count(students.length, "student")} · ${count(cases.length, "case")}`);
  const exposed = !data.answers_hidden && cases.some((item) => item.judged > 0);
  fill(
    byId("banners"),
    data.concerns.filter((it) => it.kind === "set_up").map((it) => el("p.banner", `⚠ ${it.text}`)),
    !data.complete && el("p.banner", "⚠ The grading was interrupted: these results are incomplete."),
    exposed && el("p.banner", "⚠ The sandbox could not hide the expected outputs from the programs."),
  );
  const scores = scored.map((student) => student.score).sort((a, b) => a - b);
  const middle = (scores.length - 1) / 2;
  const outOf = (score) => (scores.length ? [tidy(score), el("small", `/${data.max_score}`)] : "–");
  const figures = {
    Mean: outOf(scores.reduce((sum, score) => sum + score, 0) / scores.length),
    Median: outOf((scores[Math.floor(middle)] + scores[Math.ceil(middle)]) / 2),
    "Full marks": scores.filter((score) => score >= data.max_score).length,
    "Build failed": students.filter((student) => student.status === "build_failed").length,
    "No score": students.length - scores.length,
  };
  const figure = ([name, value]) => el("div", el("dt", name), el("dd", value));
  fill(byId("figures"), Object.entries(figures).map(figure));
}

// Tenths of the most points, or single points where those are few; full marks have their own bar.
function drawHistogram() {
  const most = data.max_score;
  const steps = Number.isInteger(most) && most <= 12 ? most : 10;
  const edges = Array.from({ length: steps + 1 }, (_, step) => step && tidy((most * step) / steps));
  const bins = edges.map(() => []);
  for (const student of scored) {
    bins[Math.max(edges.findLastIndex((edge) => student.score >= edge), 0)].push(student);
  }
  const tallest = Math.max(1, ...bins.map((bin) => bin.length));
  const column = (bin, step) => {
    const words = step === steps ? "Full marks" : `From ${edges[step]} to under ${edges[step + 1]}`;
    const bar = el("span.bar");
    bar.style.setProperty("--share", bin.length / tallest);
    const select = () => selectStudents(bin, words);
    const edge = el("span.edge", edges[step], step < steps && "+");
    const element = button("button", select, el("b", bin.length || ""), bar, edge);
    element.disabled = bin.length === 0;
    const title = `${words}: ${count(bin.length, "student")}`;
    return withAttributes(element, { title, "aria-label": title });
  };
  fill(byId("histogram"), bins.map(column));
}

function concernEntry(concern) {
  const group = concern.students.map(([index]) => students[index]);
  const particular = ([index, detail]) =>
    el("p.prose", studentLink(students[index]), detail && el("span.quiet", "  ", el("bdi", detail)));
  const hasDetails = concern.students.some(([, detail]) => detail);
  return el(
    "li",
    group.length > 1 && showInGrid(group, concern.text.slice(0, 60)),
    el("p.prose", el("b", concern.text)),
    concern.remedy && el("p", "→ ", concern.remedy),
    hasDetails ? firstFew(concern.students, 2, particular) : el("p", studentLinks(group)),
  );
}

function drawAttention() {
  const twinEntry = (group) => el("li", el("b.kind", "identical sources: "), studentLinks(group));
  const entries = [...data.concerns.map(concernEntry), ...twins.map(twinEntry)];
  fill(byId("attention"), orElse(entries, "Nothing."));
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
      item.doubt && el("p.doubt", `⚠ ${item.doubt}`),
    );
  };
  fill(byId("rates"), [...cases].sort((a, b) => rate(a) - rate(b)).map(entry));
}

function alikeEntry(group) {
  const [first] = group;
  const { failed } = first;
  const verdicts = gather(failed, (item) => outcomeOf(first, item).verdict).map(
    ([item]) => VERDICTS[outcomeOf(first, item).verdict].words,
  );
  const sameAnswers = group.every((student) =>
    failed.every((item) => outcomeOf(student, item).way === outcomeOf(first, item).way),
  );
  const wrong = verdicts.includes(VERDICTS.wrong_answer.words);
  const hints = group.flatMap((student) => failed.map((item) => outcomeOf(student, item).hint));
  const [commonest] = gather(hints, (hint) => hint?.[0]);
  const which = failed.length === cases.length ? "every case" : count(failed.length, "case");
  const caseName = (item) => link(() => showCell(first, item), item.name);
  return el(
    "li",
    showInGrid(group, `${group.length} who fail the same way`),
    el("b", `${group.length} students fail ${which}`),
    el("span.quiet", ` · ${verdicts.join(", ")}`, wrong && sameAnswers && " · the same diffs"),
    el("p", el("span.quiet", "On "), firstFew(failed, 2, caseName, ", ")),
    el("p", el("span.quiet", "By "), firstFew(group, 4, studentLink, ", ")),
    commonest[0] && el("p.prose.quiet", `Commonest hint: ${commonest[0][1]}`),
  );
}

drawHeader();
drawHistogram();
drawAttention();
drawRates();
fill(byId("alike"), orElse(failingAlike.map(alikeEntry), "No two students fail the same cases."));
