// Which students and cases the address asks for, and in which order.

const collator = new Intl.Collator(undefined, { numeric: true });

const hasLook = (look) => (student) => tests.some((item) => outcomeOf(student, item).look === look);
const sheetNames = [...new Set(students.flatMap((student) => student.sheets))].sort(collator.compare);

// Each with its name in the address, its words, and whom it takes.
const KINDS = [
  ["", "Everyone", () => true],
  ["failed", "Failed any case", (it) => it.failed.length > 0 || it.unrun.length > 0],
  ["below-full", "Below full marks", (it) => it.score !== null && it.score < data.max_score],
  ["full", "Full marks", (it) => it.score !== null && it.score >= data.max_score],
  ["no-score", "No score", (it) => it.score === null],
  ["attention", "Needs your eye", (it) => it.needsEye],
  ["awaiting", "Awaiting marks", (it) => it.status === "awaiting_marks"],
  ...sheetNames.map((name) => [`sheet:${name}`, `In the sheet ${name}`, (it) => it.sheets.includes(name)]),
  ["build-failed", "Build failed", (it) => it.unrun.some(({ status }) => status === "build_failed")],
  ["late", "Late", (it) => it.late],
  ["adjusted", "Adjusted", (it) => it.adjustments.length > 0],
  ...Object.entries(LOOKS)
    .filter(([look]) => isFailure({ look }))
    .map(([look, { words }]) => [look, `Some case: ${words}`, hasLook(look)]),
];

// Tenths of the most points, or single points where those are few; full marks have their own bar.
const scoreBars = (() => {
  const most = data.max_score;
  const steps = Number.isInteger(most) && most <= 12 ? most : 10;
  const edges = Array.from({ length: steps + 1 }, (_, step) => step && tidy((most * step) / steps));
  const bars = edges.map((edge, step) => ({
    label: step < steps ? `${edge}+` : `${edge}`,
    words: step < steps ? `From ${edge} to under ${edges[step + 1]}` : "Full marks",
    students: [],
  }));
  for (const student of students.filter((it) => it.score !== null)) {
    bars[Math.max(edges.findLastIndex((edge) => student.score >= edge), 0)].students.push(student);
  }
  return bars;
})();

// The words, the students and perhaps the cases of a key such as `cause:2` or `way:0:sample/1`.
function groupOf(key = "") {
  const [kind, index, ...rest] = key.split(":");
  const concern = kind === "concern" && data.concerns[index];
  const item = kind === "way" && cases.find((it) => it.name === rest.join(":"));
  if (concern) return { words: concern.text, students: concern.students.map(([at]) => students[at]) };
  if (item && item.ways[index]) {
    return { words: `One way to fail ${item.name}`, students: item.ways[index], cases: [item] };
  }
  return kind === "score" ? scoreBars[index] : kind === "cause" ? sharedCauses[index] : undefined;
}

// Leaves only the group's students in the grid, and the cases that they fail.
function selectGroup(key) {
  const failed = groupOf(key).students.some((it) => it.failed.length > 0) && !key.startsWith("score");
  go({ ...CLOSED, group: key, failed: failed && 1, find: null, cases: null, show: null });
  byId("grid").focus({ preventScroll: true });
  byId("class").scrollIntoView();
}

const showInGrid = (key) => button("button.show", () => selectGroup(key), "Show in grid");

function matcher(typed = "") {
  const words = folded(typed).split(/[\s,]+/);
  return (text) => words.every((word) => text.includes(word));
}

// "student", "score" or a case.
const sortKey = ({ sort }) => cases.find((it) => `case:${it.name}` === sort) ?? (sort === "score" ? sort : "student");

function comparison(key) {
  if (key === "student") return (a, b) => collator.compare(a.label, b.label);
  if (key === "score") {
    const score = (student) => student.score ?? -Number.MAX_VALUE;
    return (a, b) => score(a) - score(b);
  }
  const order = Object.keys(LOOKS);
  const ways = new Map(key.ways.flatMap((way, rank) => way.map((student) => [student, rank])));
  const rank = (student) => order.indexOf(outcomeOf(student, key).look);
  return (a, b) => rank(a) - rank(b) || (ways.get(a) ?? 0) - (ways.get(b) ?? 0);
}

function filtered(asked) {
  const [named, caseNamed, group] = [matcher(asked.find), matcher(asked.cases), groupOf(asked.group)];
  const [, , ofKind] = KINDS.find(([key]) => key === asked.show) ?? KINDS[0];
  const compare = comparison(sortKey(asked));
  const rows = (group?.students ?? students)
    .filter((student) => ofKind(student) && named(student.searched))
    .sort((a, b) => (asked.down ? compare(b, a) : compare(a, b)));
  const failed = asked.failed && new Set(group?.cases?.length ? group.cases : rows.flatMap((it) => it.failed));
  return { rows, columns: cases.filter((it) => caseNamed(folded(it.name)) && (!failed || failed.has(it))) };
}

