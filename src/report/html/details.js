// The sheet that opens over the page: one cell, one student or one case.

const sheet = byId("details");

// `followsCursor` lets the arrow keys walk the grid while the sheet is open.
function openSheet(title, body, followsCursor = false) {
  fill(byId("details-title"), title);
  fill(byId("details-body"), body);
  sheet.classList.toggle("follows", followsCursor);
  if (!sheet.open) sheet.showModal();
  byId("close").focus();
  sheet.scrollTop = 0;
}

byId("close").addEventListener("click", () => sheet.close());
sheet.addEventListener("mousedown", (event) => event.target === sheet && sheet.close());

const studentLink = (student) => link(() => showStudent(student), student.label);
const caseLink = (item) => link(() => showCase(item), item.name);
const studentLinks = (group) => firstFew(group, 8, studentLink, ", ");
const part = (title, ...content) => [el("h3", title), content];
const prose = (title, text) => text && part(title, el("p.prose", text));

const signOf = (outcome) => (outcome.partial > 0 ? "◐" : VERDICTS[outcome.verdict].sign);
const badge = (outcome) => el(`span.badge.${outcome.verdict}`, signOf(outcome));

function quote(title, quoted) {
  if (!quoted) return null;
  const cut = quoted.whole && el("small", ` part of ${quoted.whole}`);
  return part([title, cut], el("pre", quoted.text || el("i.quiet", "empty")));
}

function diffLine([sign, expectedLine, actualLine, spans, note]) {
  const text = spans.map(([words, emphasised]) => (emphasised ? el("mark", words) : words));
  return el(
    `tr.${{ "-": "expected", "+": "actual", " ": "same" }[sign]}`,
    el("td.number", expectedLine),
    el("td.number", actualLine),
    el("td.sign", sign),
    el("td.text", el("bdi", text), note && el("span.note", `← ${note}`)),
  );
}

function diffPart(diff) {
  const [expected, printed] = diff.lines.map((lines) => count(lines, "line"));
  const lines = diff.rows.flatMap((row) => data.rows[row]);
  if (diff.continues) lines.push([" ", null, null, [["…", false]], null]);
  return part(
    ["Diff", el("small", ` − expected (${expected})   + printed (${printed})`)],
    el("table.diff", lines.map(diffLine)),
  );
}

function transcriptPart(transcript) {
  const said = ([from, line]) => el("tr", el("td.number", from), el("td.text", el("bdi", line)));
  return part("Last lines exchanged", el("table.diff", transcript.map(said)));
}

function sessionPart({ rows, differs_at, is_cut }) {
  const cell = (line, tone) => {
    const [printed, typed] = line ?? ["", null];
    const text = el("bdi", printed, typed !== null && el("kbd", typed || "⏎"));
    return el(`td.text${tone}`, text);
  };
  const row = ([expected, actual], at) => {
    const tones = at === differs_at ? [".expected", ".actual"] : ["", ""];
    return el("tr", cell(expected, tones[0]), cell(actual, tones[1]));
  };
  const gap = (isCut) => isCut && el("tr", cell(["…", null], ""), cell(["…", null], ""));
  const heading = el("tr", el("th", "Expected"), el("th", "The program's"));
  const table = el("table.diff.session", heading, gap(is_cut[0]), rows.map(row), gap(is_cut[1]));
  return part("Session", table);
}

function outcomeParts(outcome) {
  const { more, diff, stdout, stderr, message, staff_message, transcript, sought, session } =
    evidenceOf(outcome);
  return [
    el("p.verdict", badge(outcome), " ", outcome.reason),
    more && el("pre", more),
    outcome.hint && el("p.hint", el("b", "Hint "), outcome.hint[1]),
    session && sessionPart(session),
    sought && !session && [quote("Wanted", sought[0]), quote("Found", sought[1])],
    diff && diffPart(diff),
    quote("Output", stdout),
    transcript && transcriptPart(transcript),
    quote("Standard error", stderr),
    quote("The checker says", message && { text: message }),
    quote("The checker tells the staff", staff_message && { text: staff_message }),
  ];
}

const inputParts = (item) => [
  quote("Script", item.script),
  quote("Call", item.call),
  quote("Arguments", item.args && { text: item.args }),
  quote("Input", item.input),
  prose("The author's advice", item.advice),
];

const obstacle = (program) =>
  program.status !== "graded" && [
    el("p.verdict", program.status_words),
    program.reason && el("p.prose", program.reason),
    program.build_hint && el("p.hint", el("b", "Hint "), program.build_hint),
  ];

const compilerPart = ({ program, compiler }) =>
  quote(program ? `Compiler, on ${program}` : "Compiler", compiler);

const guessPart = ({ guesses }) => prose("casemark had to guess", guesses.join("\n"));

const showInGrid = (group, words) =>
  button("button.show", () => selectStudents(group, words), "Show in grid");

function showCell(student, item, followsCursor) {
  const outcome = outcomeOf(student, item);
  const alike = item.ways.find((way) => way.includes(student)) ?? [];
  const others = alike.filter((other) => other !== student);
  const isItsPart = (it) => it.program === item.program && it.calls_functions === item.calls_functions;
  const program = student.parts.find(isItsPart) ?? student.parts[0];
  const stopped = outcome.verdict === "skipped" && program.status !== "graded";
  const body = [
    stopped ? [obstacle(program), compilerPart(program)] : outcomeParts(outcome),
    outcome.verdict !== "passed" && guessPart(student),
    outcome.verdict !== "skipped" && inputParts(item),
    others.length > 0 &&
      part(`${count(others.length, "other")} with the same failure`, el("p", studentLinks(others))),
  ];
  openSheet([studentLink(student), " · ", caseLink(item)], body, followsCursor);
}

function groupTable(student) {
  const most = new Map(data.groups);
  const row = ([name, score, passed, total, note]) =>
    el(
      "tr",
      el("td", name),
      el("td.figure", `${passed} of ${total} passed`),
      el("td.figure", most.get(name) > 0 && `${score}/${most.get(name)}`),
      el("td.quiet", note),
    );
  return part("Groups", el("table.plain", student.groups.map(row)));
}

function adjustmentTable({ raw_score, adjustments }) {
  const row = (figure, text) => el("tr", el("td.figure", figure), el("td.prose", text));
  const steps = adjustments.map(([by, text]) => row(by > 0 ? `+${by}` : by || "", text));
  const start = raw_score !== null && row(raw_score, "From the cases");
  return part("Adjustments", el("table.plain", start, steps));
}

function showStudent(student, followsCursor) {
  const facts = [
    student.score === null ? "No score" : `Score ${student.score}/${data.max_score}`,
    ...new Set(student.parts.map((it) => it.language)),
    student.submitted && `handed in ${student.submitted}`,
    student.late && "late",
    student.commit && `commit ${student.commit}`,
  ];
  const same = (twins.find((group) => group.includes(student)) ?? []).filter((it) => it !== student);
  const failure = (item) => {
    const outcome = outcomeOf(student, item);
    const name = link(() => showCell(student, item), item.name);
    return el("p", badge(outcome), " ", name, " ", el("span.quiet", outcome.reason));
  };
  const ran = cases.some((item) => outcomeOf(student, item).verdict !== "skipped");
  const body = [
    el("p", present(facts).join(" · ")),
    student.parts.map(obstacle),
    student.attention.map((text) => el("p.hint", text)),
    same.length > 0 && el("p.hint", "Identical sources: ", studentLinks(same)),
    guessPart(student),
    student.adjustments.length > 0 && adjustmentTable(student),
    ran && student.score !== null && groupTable(student),
    student.failed.length > 0 && part("Failed cases", firstFew(student.failed, 12, failure)),
    student.parts.map(compilerPart),
    prose("Renamed for grading", student.renamed.join("\n")),
  ];
  const title = [el("bdi", student.label), student.name && el("small", ` ${student.id}`)];
  openSheet(title, body, followsCursor);
}

function showCase(item) {
  const way = (group) =>
    el(
      "div.way",
      showInGrid(group, `Same failure on ${item.name}`),
      el("p", el("b", `${count(group.length, "student")}: `), studentLinks(group)),
      outcomeParts(outcomeOf(group[0], item)),
    );
  openSheet(
    [item.name, item.secret && el("small", " secret")],
    [
      el("p", `${item.passed} of ${item.judged} passed`),
      item.doubt && el("p.hint", item.doubt),
      inputParts(item),
      firstFew(item.ways, 5, way),
    ],
  );
}

