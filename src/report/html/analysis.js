// What follows from the results: tallies, and who fails alike.

const data = JSON.parse(byId("data").textContent);
const { students, cases } = data;

// In the order in which a case's column sorts.
const VERDICTS = {
  grader_fault: { sign: "!", words: "the grader failed" },
  wrong_answer: { sign: "✗", words: "wrong answer" },
  crashed: { sign: "C", words: "crashed" },
  time_limit: { sign: "T", words: "time limit" },
  memory_limit: { sign: "M", words: "memory limit" },
  output_limit: { sign: "O", words: "output limit" },
  skipped: { sign: "–", words: "not run" },
  passed: { sign: "✓", words: "passed" },
};
const NOT_RUN = { verdict: "skipped", reason: "skipped" };
const FEWEST_TO_DOUBT = 3;

const isFailure = ({ verdict }) => !["passed", "skipped", "grader_fault"].includes(verdict);
const outcomeOf = (student, item) => data.outcomes[student.cells[item.index]] ?? NOT_RUN;
const evidenceOf = (outcome) => data.evidence[outcome.evidence] ?? {};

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

// Equal for the same mistake, whatever else the programs wrote to stderr.
function wayOf(outcome) {
  if (outcome.verdict === "crashed") return outcome.reason;
  if (outcome.verdict !== "wrong_answer") return outcome.verdict;
  const { diff, stdout, message, transcript, sought, session } = evidenceOf(outcome);
  return JSON.stringify(diff ?? [outcome.reason, stdout, message, transcript, sought, session]);
}

// Why the case itself may be at fault.
function doubtAbout(item) {
  if (item.judged < FEWEST_TO_DOUBT) return null;
  const wrong = item.failing.filter((student) => outcomeOf(student, item).verdict === "wrong_answer");
  if (item.passed === 0 && wrong.length >= FEWEST_TO_DOUBT) return "Nobody passed: is the case right?";
  const [commonest = []] = item.ways;
  const agree = commonest.length >= FEWEST_TO_DOUBT && commonest.length > item.passed;
  if (!agree || outcomeOf(commonest[0], item).verdict !== "wrong_answer") return null;
  return `${commonest.length} agree on another answer, more than passed.`;
}

for (const outcome of data.outcomes) outcome.way = wayOf(outcome);

for (const [index, item] of cases.entries()) {
  item.index = index;
  item.failing = students.filter((student) => isFailure(outcomeOf(student, item)));
  item.passed = students.filter((student) => outcomeOf(student, item).verdict === "passed").length;
  item.judged = item.passed + item.failing.length;
  item.ways = gather(item.failing, (student) => outcomeOf(student, item).way);
  item.doubt = doubtAbout(item);
}

for (const [index, student] of students.entries()) {
  student.index = index;
  student.label = student.name ?? student.id;
  student.failed = cases.filter((item) => isFailure(outcomeOf(student, item)));
  student.needsEye = student.attention.length > 0 || student.identical_group !== null;
}

const twins = gather(
  students.filter((student) => student.identical_group !== null),
  (student) => student.identical_group,
);

const failingAlike = gather(
  students.filter((student) => student.failed.length > 0),
  (student) => student.failed.map((item) => item.index + outcomeOf(student, item).verdict).join(),
).filter((group) => group.length > 1);

