// The student-by-case grid. Only the rows in sight exist, so a class of any size is quick.

const ROW_HEIGHT = 26;
const SPARE_ROWS = 4;
// The student and the score come before the cases.
const FIXED_COLUMNS = 2;
const HEAD_ROW = -1;

const [grid, gridHead, gridBody] = ["grid", "grid-head", "grid-body"].map(byId);
const collator = new Intl.Collator(undefined, { numeric: true });
const view = {
  rows: [],
  columns: [],
  selection: null,
  // "student", "score" or a case.
  sortBy: "student",
  descending: false,
  cursor: { row: 0, column: 0 },
  drawn: new Map(),
};

const hasVerdict = (verdict) => (student) =>
  cases.some((item) => outcomeOf(student, item).verdict === verdict);

const KINDS = [
  ["Everyone", () => true],
  ["Below full marks", (student) => student.score !== null && student.score < data.max_score],
  ["Full marks", (student) => student.score !== null && student.score >= data.max_score],
  ["No score", (student) => student.score === null],
  ["Needs your eye", (student) => student.needsEye],
  ["Build failed", (student) => student.status === "build_failed"],
  ["Late", (student) => student.late],
  ["Adjusted", (student) => student.adjustments.length > 0],
  ...Object.entries(VERDICTS)
    .filter(([verdict]) => isFailure({ verdict }))
    .map(([verdict, { words }]) => [`Some case: ${words}`, hasVerdict(verdict)]),
];

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function matcher(id) {
  const words = folded(byId(id).value).split(/[\s,]+/);
  return (text) => words.every((word) => folded(text).includes(word));
}

function comparison() {
  const { sortBy } = view;
  if (sortBy === "student") return (a, b) => collator.compare(a.label, b.label);
  if (sortBy === "score") {
    const score = (student) => student.score ?? -Number.MAX_VALUE;
    return (a, b) => score(a) - score(b);
  }
  const order = Object.keys(VERDICTS);
  const ways = new Map(sortBy.ways.flatMap((way, rank) => way.map((student) => [student, rank])));
  const rank = (student) => order.indexOf(outcomeOf(student, sortBy).verdict);
  return (a, b) => rank(a) - rank(b) || (ways.get(a) ?? 0) - (ways.get(b) ?? 0);
}

function refresh() {
  const [named, caseNamed] = [matcher("student-filter"), matcher("case-filter")];
  const [, ofKind] = KINDS[byId("kind-filter").value];
  const compare = comparison();
  view.rows = (view.selection ?? students)
    .filter((student) => ofKind(student) && named(`${student.label} ${student.id}`))
    .sort((a, b) => (view.descending ? compare(b, a) : compare(a, b)));
  const failed = byId("failed-filter").checked && new Set(view.rows.flatMap((it) => it.failed));
  view.columns = cases.filter((item) => caseNamed(item.name) && (!failed || failed.has(item)));

  const shown = (some, all, noun) => `${some.length} of ${count(all.length, noun)}`;
  const tally = [shown(view.rows, students, "student"), shown(view.columns, cases, "case")];
  fill(byId("shown"), tally.join(", "));
  byId("selection").hidden = !view.selection;
  grid.setAttribute("aria-rowcount", view.rows.length + 1);
  gridBody.style.height = `${view.rows.length * ROW_HEIGHT}px`;
  gridBody.replaceChildren();
  view.drawn.clear();
  grid.scrollTop = 0;
  drawHead();
  placeCursor(view.cursor.row, view.cursor.column);
}

function selectStudents(group, words) {
  view.selection = group;
  byId("student-filter").value = "";
  byId("kind-filter").value = 0;
  fill(byId("selection"), `${words} ✕`);
  sheet.close();
  refresh();
  grid.focus({ preventScroll: true });
  byId("class").scrollIntoView();
}

const startsGroup = (column) => view.columns[column].group !== view.columns[column - 1]?.group;

function drawHead() {
  const heading = (selector, key, title, ...content) => {
    const sorted = view.sortBy === key && (view.descending ? "descending" : "ascending");
    const attributes = { role: "columnheader", title, "aria-sort": sorted || "none" };
    return withAttributes(el(selector, content), attributes);
  };
  const caseHeading = (item, column) => {
    const short = item.name.replace(`${item.group}/`, "");
    const title = `${item.name}: ${item.passed} of ${item.judged} passed`;
    if (!startsGroup(column)) return heading("div.case", item, title, el("span.upright", short));
    const band = el("span.band", el("span", item.group.replace(/^secret\//, "")));
    let end = column + 1;
    while (end < view.columns.length && !startsGroup(end)) end++;
    band.style.setProperty("--span", end - column);
    return heading("div.case.first", item, title, band, el("span.upright", short));
  };
  fill(
    gridHead,
    heading("div.student", "student", "Sort by name", "Student"),
    heading("div.score", "score", "Sort by score", "Score"),
    view.columns.map(caseHeading),
  );
}

function drawRow(student, row) {
  const status = student.status !== "graded" && student.status_words;
  const remark = status || (student.late && "late") || (student.adjustments.length > 0 && "adjusted");
  const name = el(
    "div.student",
    el("bdi", student.label),
    student.needsEye && withAttributes(el("b.flag", "⚑"), { title: "Needs your eye" }),
    remark && el("small", remark),
  );
  const cell = (item, column) => {
    const outcome = outcomeOf(student, item);
    const element = el(`div.${outcome.verdict}${startsGroup(column) ? ".first" : ""}`, signOf(outcome));
    return withAttributes(element, { role: "gridcell", title: `${item.name}: ${outcome.reason}` });
  };
  const element = el(
    "div",
    withAttributes(name, { role: "rowheader", title: student.id }),
    withAttributes(el("div.score", student.score ?? "–"), { role: "gridcell" }),
    view.columns.map(cell),
  );
  element.style.top = `${row * ROW_HEIGHT}px`;
  return withAttributes(element, { role: "row", "aria-rowindex": row + 2 });
}

const rowsInSight = () => Math.floor((grid.clientHeight - gridHead.offsetHeight) / ROW_HEIGHT);

function drawRowsInSight() {
  const top = Math.floor(grid.scrollTop / ROW_HEIGHT);
  const from = Math.max(top - SPARE_ROWS, 0);
  const to = Math.min(top + rowsInSight() + SPARE_ROWS, view.rows.length);
  for (const [row, element] of view.drawn) {
    if ((row >= from && row < to) || row === view.cursor.row) continue;
    element.remove();
    view.drawn.delete(row);
  }
  for (let row = from; row < to; row++) rowElement(row);
}

function rowElement(row) {
  if (row === HEAD_ROW) return gridHead;
  if (!view.drawn.has(row)) {
    // Screen readers follow the order of the document.
    const next = Math.min(...[...view.drawn.keys()].filter((other) => other > row));
    view.drawn.set(row, drawRow(view.rows[row], row));
    gridBody.insertBefore(view.drawn.get(row), view.drawn.get(next) ?? null);
  }
  return view.drawn.get(row);
}

function placeCursor(row, column) {
  const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
  view.cursor = {
    row: clamp(row, HEAD_ROW, view.rows.length - 1),
    column: clamp(column, 0, FIXED_COLUMNS + view.columns.length - 1),
  };
  byId("cursor")?.removeAttribute("id");
  rowElement(view.cursor.row).children[view.cursor.column].id = "cursor";
  grid.setAttribute("aria-activedescendant", "cursor");
  drawRowsInSight();
}

function activateCursor() {
  const { row, column } = view.cursor;
  const item = view.columns[column - FIXED_COLUMNS];
  if (row === HEAD_ROW) {
    const key = item ?? ["student", "score"][column];
    view.descending = view.sortBy === key && !view.descending;
    view.sortBy = key;
    refresh();
  } else if (item) {
    showCell(view.rows[row], item, true);
  } else {
    showStudent(view.rows[row], true);
  }
}

// Whether the key was one that moves the cursor.
function steer(event, firstRow) {
  const page = rowsInSight();
  const step = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [0, -Infinity],
    End: [0, Infinity],
  }[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return false;
  event.preventDefault();
  placeCursor(Math.max(view.cursor.row + step[0], firstRow), view.cursor.column + step[1]);
  byId("cursor").scrollIntoView({ block: "nearest", inline: "nearest" });
  return true;
}

grid.addEventListener("scroll", drawRowsInSight);
addEventListener("resize", drawRowsInSight);

grid.addEventListener("click", (event) => {
  const cell = event.target.closest("[role=row] > div");
  if (!cell) return;
  const row = cell.parentElement;
  placeCursor(row.getAttribute("aria-rowindex") - 2, [...row.children].indexOf(cell));
  activateCursor();
});

grid.addEventListener("keydown", (event) => {
  if (steer(event, HEAD_ROW) || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  activateCursor();
});

sheet.addEventListener("keydown", (event) => {
  const walks = sheet.classList.contains("follows") && event.key.startsWith("Arrow");
  if (walks && steer(event, 0)) activateCursor();
});

for (const [index, [words, ofKind]] of KINDS.entries()) {
  const members = students.filter(ofKind).length;
  if (members > 0 || index === 0) byId("kind-filter").add(new Option(`${words} (${members})`, index));
}
for (const id of ["student", "case", "kind", "failed"]) {
  byId(`${id}-filter`).addEventListener("input", refresh);
}
byId("selection").addEventListener("click", () => selectStudents(null, ""));

const legendEntry = (outcome, words) => el("span", badge(outcome), ` ${words}`);
fill(
  byId("legend"),
  Object.entries(VERDICTS).reverse().map(([verdict, { words }]) => legendEntry({ verdict }, words)),
  legendEntry({ verdict: "wrong_answer", partial: 0.5 }, "part of the points"),
);
grid.style.setProperty("--row", `${ROW_HEIGHT}px`);
refresh();

