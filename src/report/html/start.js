// Draws what the address asks for, and turns the controls and the keys into new addresses.

const TYPED_FILTERS = { find: "student-filter", cases: "case-filter" };

// What is on the screen, so that a step in the sheet does not draw the grid again.
const drawn = { filters: null, sheet: null };

function opened() {
  const asked = state();
  return [students.find((it) => it.id === asked.student), cases.find((it) => it.name === asked.case)];
}

function draw() {
  const asked = state();
  const filters = addressOf({ ...asked, ...CLOSED });
  const inSheet = JSON.stringify(SHEET_KEYS.map((key) => asked[key]));
  if (filters !== drawn.filters) drawFilters(asked);
  if (inSheet !== drawn.sheet) drawSheet(...opened());
  Object.assign(drawn, { filters, sheet: inSheet });
}

function drawFilters(asked) {
  for (const [key, id] of Object.entries(TYPED_FILTERS)) {
    if (byId(id).value !== (asked[key] ?? "")) byId(id).value = asked[key] ?? "";
  }
  byId("kind-filter").value = asked.show ?? "";
  byId("failed-filter").checked = Boolean(asked.failed);
  const group = groupOf(asked.group);
  byId("selection").hidden = !group;
  fill(byId("selection"), group && `${group.words.slice(0, 60)} ✕`);
  drawGrid(asked);
}

function drawSheet(student, item) {
  document.title = present([student?.label, item?.name, data.assignment, "casemark report"]).join(" · ");
  if (!student && !item) return sheet.close();
  const row = view.rows.indexOf(student);
  if (row >= 0) {
    placeCursor(row, view.columns.includes(item) ? FIXED_COLUMNS + view.columns.indexOf(item) : 0);
    showCursor();
  }
  openSheet(!student ? caseSheet(item) : item ? cellSheet(student, item) : studentSheet(student));
  const order = orderAround(student);
  fill(byId("position"), `${order.indexOf(student) + 1} of ${order.length}`);
}

// The grid's students, unless a link has opened one who is filtered out.
const orderAround = (student) => (view.rows.includes(student) ? view.rows : filtered({}).rows);

// To another student in the same case, or to another case of the same student.
function stepInSheet(rows, columns) {
  const [student, item] = opened();
  if (!student) return;
  const [order, items] = [orderAround(student), [undefined, ...view.columns]];
  const next = order[order.indexOf(student) + rows];
  const column = Math.max(items.indexOf(item), 0) + columns;
  if (!next || column < 0 || column >= items.length) return;
  // A marker reads the same file of each student.
  const file = !item && !state().line && state().file;
  go({ ...sheetFor(next, columns ? items[column] : item), file: !columns && file });
}

sheet.addEventListener("keydown", (event) => {
  // In a listing the arrow keys scroll.
  const arrows = { ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1] };
  const step = { j: [1, 0], k: [-1, 0], ...(!event.target.closest("pre") && arrows) }[event.key];
  if (!step || !isPlain(event) || !opened()[0]) return;
  event.preventDefault();
  stepInSheet(...step);
});
sheet.addEventListener("cancel", () => go(CLOSED));
sheet.addEventListener("close", () => sheet.open || go(CLOSED, true));
sheet.addEventListener("mousedown", (event) => event.target === sheet && go(CLOSED));
byId("close").addEventListener("click", () => go(CLOSED));
byId("previous").addEventListener("click", () => stepInSheet(-1, 0));
byId("next").addEventListener("click", () => stepInSheet(1, 0));

for (const [key, id] of Object.entries(TYPED_FILTERS)) {
  // A word that is typed is one step in the history.
  byId(id).addEventListener("input", ({ target: { value } }) => {
    go({ [key]: value }, Boolean(value && state()[key]));
    if (key === "find") byId("class").scrollIntoView();
  });
}
byId("student-filter").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || view.rows.length === 0) return;
  event.preventDefault();
  go(sheetFor(view.rows[0]));
});
byId("kind-filter").addEventListener("input", (event) => go({ show: event.target.value }));
byId("failed-filter").addEventListener("input", (event) => go({ failed: event.target.checked && 1 }));
byId("selection").addEventListener("click", () => go({ group: null, failed: null }));
byId("show-attention").addEventListener("click", () => {
  go({ show: "attention", group: null, find: null, cases: null, failed: null });
  byId("class").scrollIntoView();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || sheet.open || event.target.matches("input")) return;
  event.preventDefault();
  byId("student-filter").select();
});
addEventListener("popstate", draw);

for (const [key, words, ofKind] of KINDS) {
  const members = students.filter(ofKind).length;
  if (members > 0 || !key) byId("kind-filter").add(new Option(`${words} (${members})`, key));
}
grid.style.setProperty("--row", `${ROW_HEIGHT}px`);
drawHeader();
drawHistogram();
drawOverview();
drawLegend(byId("legend"));
draw();
if (drawn.filters !== "#") byId("class").scrollIntoView();
