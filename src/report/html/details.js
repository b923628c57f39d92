// The sheet that opens over the page: one cell, one student or one case.

const sheet = byId("details");

const studentLinks = (group, most = 8) => firstFew(group, most, studentLink, ", ");

// Only a student's sheet has a `source`.
function openSheet({ title, body, source }) {
  fill(byId("details-title"), title);
  fill(byId("details-body"), body);
  fill(byId("source"), source);
  sheet.classList.toggle("with-source", Boolean(source));
  if (!sheet.open) sheet.showModal();
  if (!sheet.contains(document.activeElement)) byId("close").focus();
  byId("details-body").scrollTop = 0;
  scrollToMarks(sheet);
}

const obstacle = (student, item) => (program) =>
  program.status !== "graded" && [
    el("p.verdict", program.status_words),
    program.reason && el("p.prose", program.reason),
    program.build_hint && el("p.hint", el("b", "Hint "), program.build_hint),
    program.places.length > 0 && el("p", placeLink(student, item, program.places[0])),
  ];

const compilerPart = ({ program, compiler }) =>
  quote(program ? `Compiler, on ${program}` : "Compiler", compiler);

const guessPart = ({ guesses }) => prose("casemark had to guess", guesses.join("\n"));

function cellSheet(student, item) {
  const outcome = outcomeOf(student, item);
  const alike = item.ways.find((way) => way.includes(student)) ?? [];
  const others = alike.filter((other) => other !== student);
  const isItsPart = (it) => it.program === item.program && it.calls_functions === item.calls_functions;
  const program = student.parts.find(isItsPart) ?? student.parts[0];
  const stopped = outcome.verdict === "skipped" && program.status !== "graded" && item.kind !== "mark";
  const otherCell = (other) => link(sheetFor(other, item), el("bdi", other.label));
  const body = [
    stopped ? [obstacle(student, item)(program), compilerPart(program)] : outcomeParts(outcome, item, student),
    givenParts(item),
    item.kind === "mark" && marksPart(student),
    prose("The author's advice", item.advice),
    outcome.verdict !== "passed" && guessPart(student),
    others.length > 0 &&
      part(
        `${count(others.length, "other")} with ${causeOf(student, item).words}`,
        el("p", firstFew(others, 8, otherCell, ", ")),
      ),
  ];
  const places = stopped ? program.places : [outcome.place].filter(Boolean);
  const title = [studentLink(student), " · ", caseLink(item)];
  return { title, body, source: sourceParts(student, item, places) };
}

// "2 of 4 passed, 1 with partial credit".
function tallyWords(passed, partial, all) {
  return `${passed} of ${all} passed${partial ? `, ${partial} with partial credit` : ""}`;
}

function groupTable(student) {
  const most = new Map(data.groups);
  const row = ([name, score, note]) => {
    const looks = tests.filter((it) => it.group === name).map((it) => outcomeOf(student, it).look);
    const withLook = (look) => looks.filter((it) => it === look).length;
    const isOpen = marks.some((it) => it.group === name && outcomeOf(student, it).look === "skipped");
    return el(
      "tr",
      el("td", name),
      el("td.figure", most.get(name) > 0 && `${isOpen ? "–" : score}/${most.get(name)}`),
      el("td", looks.length ? tallyWords(withLook("passed"), withLook("partial"), looks.length) : "by hand"),
      el("td.quiet", note),
    );
  };
  return part("Groups", el("table.plain", student.groups.map(row)));
}

function marksPart(student) {
  const row = (item) => {
    const { look, partial } = outcomeOf(student, item);
    const mark = look === "skipped" ? "–" : tidy(item.max_points * (partial ?? Number(look === "passed")));
    return el("tr", el("td", item.name), el("td.figure", `${mark}/${item.max_points}`));
  };
  const sheets = student.sheets.length > 0 && el("small", ` in the sheet ${student.sheets.join(", ")}`);
  const comment = student.comment && el("p.prose.remark", student.comment);
  return part(["Hand marks", sheets], el("table.plain", marks.map(row)), comment);
}

function adjustmentTable({ raw_score, adjustments }) {
  const row = (figure, text) => el("tr", el("td.figure", figure), el("td.prose", text));
  const steps = adjustments.map(([by, text]) => row(by > 0 ? `+${by}` : by || "", text));
  const start = raw_score !== null && row(raw_score, "Before adjustments");
  return part("Adjustments", el("table.plain", start, steps));
}

function patchParts(student) {
  const tones = { "-": "actual", "+": "expected", " ": "same" };
  const row = ([sign, text]) => el(`tr.${tones[sign]}`, el("td.sign", sign), el("td.text", el("bdi", text)));
  return student.repair.edits.map(({ place, kind, lines }) => [
    el("p", placeLink(student, null, place), el("span.quiet", ` · ${kind}`)),
    el("table.diff.patch", lines.map(row)),
  ]);
}

function repairPart(student) {
  const { words, option } = student.repair;
  const advice = el("p.quiet", "No score has changed. To accept it, grade again with ", el("code", el("bdi", option)));
  return part(["Proposed repair", el("small", words)], patchParts(student), advice);
}

function studentSheet(student) {
  const isAwaiting = student.status === "awaiting_marks";
  const facts = [
    student.score === null ? `No score: ${isAwaiting ? "awaiting marks" : student.status_words}` : `Score ${student.score}/${data.max_score}`,
    ...new Set(student.parts.map((it) => it.language)),
    student.submitted && `handed in ${student.submitted}`,
    student.late && "late",
    student.commit && `commit ${student.commit}`,
  ];
  const same = (twins.find((group) => group.includes(student)) ?? []).filter((it) => it !== student);
  const failure = (item) => {
    const outcome = outcomeOf(student, item);
    const name = link(sheetFor(student, item), item.name);
    return el("p", badge(outcome), " ", name, " ", el("span.quiet", outcome.reason));
  };
  const isScored = student.score !== null || isAwaiting;
  const ran = tests.some((item) => outcomeOf(student, item).verdict !== "skipped");
  const body = [
    el("p", present(facts).join(" · ")),
    student.parts.map(obstacle(student)),
    student.attention.map((text) => el("p.hint", text)),
    same.length > 0 && el("p.hint", "Identical sources: ", studentLinks(same)),
    student.repair && repairPart(student),
    guessPart(student),
    marks.length > 0 && student.status !== "missing" && marksPart(student),
    student.adjustments.length > 0 && adjustmentTable(student),
    ran && isScored && groupTable(student),
    student.failed.length > 0 && part("Failed cases", firstFew(student.failed, 12, failure)),
    student.parts.map(compilerPart),
    prose("Renamed for grading", student.renamed.join("\n")),
  ];
  const hinted = student.failed.map((item) => outcomeOf(student, item).place).filter(Boolean);
  const mended = (student.repair?.edits ?? []).map((it) => it.place);
  const places = [...mended, ...student.unrun.flatMap((it) => it.places), ...hinted];
  const title = [el("bdi", nameOf(student)), student.name && el("small", ` ${student.id}`)];
  return { title, body, source: sourceParts(student, null, places) };
}

function caseSheet(item) {
  const way = (group) => {
    const cause = causeOf(group[0], item);
    const cell = (student) => link(sheetFor(student, item), el("bdi", student.label));
    return el(
      "div.way",
      showInGrid(`way:${item.ways.indexOf(group)}:${item.name}`),
      el(
        "p",
        el("b", count(group.length, "student"), group.length > 1 && ` with ${cause.words}`, ": "),
        firstFew(group, 8, cell, ", "),
      ),
      group.length > 1 && cause.kind !== "output" && el("p.quiet", "For example, ", el("bdi", group[0].label), ":"),
      outcomeParts(outcomeOf(group[0], item), item, group[0]),
    );
  };
  const body = [
    el("p", tallyWords(item.passed, item.partial, item.judged)),
    item.doubt && el("p.hint", item.doubt),
    givenParts(item),
    item.ways.length === 0 && outputs(record(item.texts)[1], null, false),
    prose("The author's advice", item.advice),
    firstFew(item.ways, 5, way),
  ];
  return { title: [item.name, item.secret && el("small", " secret")], body };
}

