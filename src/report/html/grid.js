// The student-by-case grid. Only the rows in sight exist, so a class of any size is quick.

const ROW_HEIGHT = 26;
const SPARE_ROWS = 4;
// The student and the score come before the cases.
const FIXED_COLUMNS = 2;
const HEAD_ROW = -1;

const [grid, gridHead, gridBody] = ["grid", "grid-head", "grid-body"].map(byId);
const view = { rows: [], columns: [], cursor: { row: 0, column: 0 }, drawn: new Map() };

function drawGrid(asked) {
  Object.assign(view, filtered(asked));
  const shown = (some, all, noun) => `${some.length} of ${count(all.length, noun)}`;
  const tally = [shown(view.rows, students, "student"), shown(view.columns, cases, "case")];
  fill(byId("shown"), tally.join(", "));
  grid.setAttribute("aria-rowcount", view.rows.length + 1);
  gridBody.style.height = `${view.rows.length * ROW_HEIGHT}px`;
  gridBody.replaceChildren();
  view.drawn.clear();
  grid.scrollTo(0, 0);
  drawHead(asked);
  placeCursor(view.cursor.row, view.cursor.column);
}

const startsGroup = (column) => view.columns[column].group !== view.columns[column - 1]?.group;

function drawHead(asked) {
  const heading = (selector, key, title, ...content) => {
    const sorted = sortKey(asked) === key && (asked.down ? "descending" : "ascending");
    const attributes = { role: "columnheader", title, "aria-sort": sorted || "none" };
    return withAttributes(el(selector, content), attributes);
  };
  const caseHeading = (item, column) => {
    const short = item.name.replace(`${item.group}/`, "");
    const title = `${item.name}: ${tallyWords(item.passed, item.partial, item.judged)}`;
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
    el("bdi", nameOf(student)),
    // A long name is cut, but never the id that tells namesakes apart.
    student.label !== nameOf(student) && el("span", ` (${student.id})`),
    student.needsEye && withAttributes(el("b.flag", "⚑"), { title: "Needs your eye" }),
    remark && el("small", remark),
  );
  const cell = (item, column) => {
    const outcome = outcomeOf(student, item);
    const element = el(`div.${outcome.look}${startsGroup(column) ? ".first" : ""}`, LOOKS[outcome.look].sign);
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

const showCursor = () => byId("cursor").scrollIntoView({ block: "nearest", inline: "nearest" });

function activateCursor() {
  const { row, column } = view.cursor;
  const item = view.columns[column - FIXED_COLUMNS];
  if (row !== HEAD_ROW) return go(sheetFor(view.rows[row], item));
  const [asked, key] = [state(), item ?? ["student", "score"][column]];
  go({ sort: item ? `case:${item.name}` : key, down: sortKey(asked) === key && !asked.down && 1 });
  showCursor();
}

const isPlain = (event) => !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);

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
  if (!isPlain(event) || !(step || ["Enter", " "].includes(event.key))) return;
  event.preventDefault();
  if (!step) return activateCursor();
  placeCursor(view.cursor.row + step[0], view.cursor.column + step[1]);
  showCursor();
});

function drawLegend(element) {
  const entry = ([look, { words }]) => el("span", badge({ look }), ` ${words}`);
  fill(element, Object.entries(LOOKS).reverse().map(entry));
}

