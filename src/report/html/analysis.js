// What follows from the results: tallies, and who fails for the same cause.

const data = JSON.parse(byId("data").textContent);
const { students, cases } = data;

let recordLines = null;

// A long text, a diff or a student's files. Each is parsed only when it is shown.
function record(index) {
  recordLines ??= byId("records").textContent.split("\n");
  return index === undefined ? null : JSON.parse(recordLines[index]);
}

// In the order in which a case's column sorts.
const LOOKS = {
  grader_fault: { sign: "!", words: "the grader failed" },
  wrong_answer: { sign: "✗", words: "wrong answer" },
  crashed: { sign: "C", words: "crashed" },
  time_limit: { sign: "T", words: "time limit" },
  memory_limit: { sign: "M", words: "memory limit" },
  output_limit: { sign: "O", words: "output limit" },
  skipped: { sign: "–", words: "not run or not marked" },
  partial: { sign: "◐", words: "partial credit" },
  passed: { sign: "✓", words: "passed" },
};
const NOT_RUN = { verdict: "skipped", look: "skipped", reason: "skipped" };
const FEWEST_TO_DOUBT = 3;

const isFailure = ({ look }) => !["passed", "skipped", "grader_fault"].includes(look);
const outcomeOf = (student, item) => data.outcomes[student.cells[item.index]] ?? NOT_RUN;
const causeOf = (student, item) => data.causes[outcomeOf(student, item).cause];
const tidy = (number) => Math.round(number * 100) / 100;

const marks = cases.filter((item) => item.kind === "mark");
const tests = cases.filter((item) => item.kind !== "mark");

// The groups of items with equal keys, largest first.
function gather(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

// Letters that Unicode does not take apart.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

// Without accents, apostrophes and letter case.
const folded = (text) =>
  text
    .replace(/['`´‘’ʻʼ′]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/\P{ASCII}/gu, (letter) => PLAIN_LETTERS[letter] ?? letter);

// Why the case itself may be at fault.
function doubtAbout(item) {
  if (item.judged < FEWEST_TO_DOUBT || !["case", "unit_test"].includes(item.kind)) return null;
  const wrong = item.failing.filter((student) => outcomeOf(student, item).look === "wrong_answer");
  if (item.passed + item.partial === 0 && wrong.length >= FEWEST_TO_DOUBT) {
    return "Nobody passed: is the case right?";
  }
  const same = item.ways.find(([one]) => wrong.includes(one) && causeOf(one, item)?.kind === "output");
  if (!same || same.length < FEWEST_TO_DOUBT || same.length <= item.passed) return null;
  return `${same.length} agree on another answer, more than passed.`;
}

for (const outcome of data.outcomes) outcome.look = outcome.partial > 0 ? "partial" : outcome.verdict;

for (const [index, item] of cases.entries()) {
  const withLook = (look) => students.filter((it) => outcomeOf(it, item).look === look).length;
  item.index = index;
  item.failing = students.filter((student) => isFailure(outcomeOf(student, item)));
  [item.passed, item.partial] = [withLook("passed"), withLook("partial")];
  item.judged = item.passed + item.failing.length;
  // A failure of unknown cause is like no other.
  item.ways = gather(item.failing, (student) => causeOf(student, item) ?? student);
  item.doubt = doubtAbout(item);
}

const nameOf = (student) => student.name ?? student.id;

for (const namesakes of gather(students, (student) => folded(nameOf(student)))) {
  for (const it of namesakes) {
    it.label = namesakes.length > 1 && it.name ? `${it.name} (${it.id})` : nameOf(it);
  }
}

// That marks are still to come is the usual state of a class, and is counted apart.
const concerns = data.concerns.filter((it) => it.kind !== "awaiting_marks");
const concerned = new Set(concerns.flatMap((it) => it.students.map(([index]) => index)));

for (const [index, student] of students.entries()) {
  student.index = index;
  student.searched = folded(`${nameOf(student)} ${student.id}`);
  student.failed = tests.filter((item) => isFailure(outcomeOf(student, item)));
  student.unrun = student.parts.filter((it) => ["build_failed", "no_program"].includes(it.status));
  student.needsEye =
    concerned.has(index) || student.attention.length > 0 || student.identical_group !== null;
}

const twins = gather(
  students.filter((student) => student.identical_group !== null),
  (student) => student.identical_group,
);

// Each with its words, its students, and the cases in which it shows.
const sharedCauses = (() => {
  const failures = students.flatMap((student) =>
    student.failed.map((item) => ({ student, item, cause: causeOf(student, item) })),
  );
  const [errors, answers] = [true, false].map((isError) =>
    failures.filter(({ cause }) => (cause?.kind === "error") === isError),
  );
  const entry = (words, members) => ({
    words,
    students: [...new Set(members.map((it) => it.student))],
    cases: [...new Set(members.flatMap((it) => it.item ?? []))].sort((a, b) => a.index - b.index),
  });
  const byError = gather(errors, (it) => it.cause).map((all) => entry(all[0].cause.words, all));

  const builds = students.flatMap((student) =>
    student.unrun.filter((it) => it.error).map(({ error }) => ({ student, error })),
  );
  const byBuild = gather(builds, (it) => it.error).map((all) =>
    entry(`the compiler error: ${all[0].error}`, all),
  );

  // Wrong answers are alike only if they are wrong in the same cases, and the same in each.
  const wrongAnswers = gather(answers, (it) => it.student).filter((own) => own.every((it) => it.cause));
  const keyOf = (own) => own.map((it) => [it.item.index, outcomeOf(it.student, it.item).cause]).join();
  const byAnswer = gather(wrongAnswers, keyOf).map((group) =>
    entry([...new Set(group[0].map((it) => it.cause.words))].join(" or "), group.flat()),
  );
  const shared = [...byBuild, ...byError, ...byAnswer].filter((it) => it.students.length > 1);
  return shared.sort((a, b) => b.students.length - a.students.length);
})();

