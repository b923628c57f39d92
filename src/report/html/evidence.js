// What is shown of one failure: the diff, the whole texts, and what the judge said.

// The pairs of lines that are compared to find those which differ.
const MOST_COMPARED = 4e6;

const part = (title, ...content) => [el("h3", title), content];
const prose = (title, text) => text && part(title, el("p.prose", text));
const badge = ({ look }) => el(`span.badge.${look}`, LOOKS[look].sign);
const cutNote = ({ cut }) => cut && el("small", ` only ${cut}`);

function quote(title, quoted) {
  return quoted && part([title, cutNote(quoted)], el("pre", quoted.text || el("i.quiet", "empty")));
}

function diffLine([sign, expectedLine, actualLine, note, stretches]) {
  const text = stretches.map((words, at) => (at % 2 && words ? el("mark", words) : words));
  return el(
    `tr.${{ "-": "expected", "+": "actual", " ": "same" }[sign]}`,
    el("td.number", expectedLine || null),
    el("td.number", actualLine || null),
    el("td.sign", sign),
    el("td.text", el("bdi", text), note && el("span.note", `← ${note}`)),
  );
}

function diffPart({ rows, lines, continues }) {
  const [expected, printed] = lines.map((it) => count(it, "line"));
  return part(
    ["First difference", el("small", ` − expected (${expected})   + printed (${printed})`)],
    el("table.diff", rows.map(diffLine), continues && diffLine([" ", 0, 0, "", ["…"]])),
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

const linesOf = (text) => (text ? text.replace(/\n$/, "").split("\n") : []);

// For each of two lists of lines, the indices of those that the other lacks.
function unmatched(...lists) {
  const [a, b] = lists.map((lines) => lines.map((line) => line.trimEnd()));
  if (a.length * b.length > MOST_COMPARED) {
    const unequal = (own, other) => new Set([...own.keys()].filter((at) => own[at] !== other[at]));
    return [unequal(a, b), unequal(b, a)];
  }
  // common[i][j] is how many lines a from i on and b from j on can share.
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const ifUnequal = Math.max(common[i + 1][j], common[i][j + 1]);
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : ifUnequal;
    }
  }
  const found = [new Set(), new Set()];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) [i, j] = [i + 1, j + 1];
    else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) found[0].add(i++);
    else found[1].add(j++);
  }
  return found;
}

// Numbered lines. The style sheet draws the numbers, so that a copy of the text has none.
function listing(selector, lines, isMarked) {
  const row = (line, at) => el(isMarked(at) ? "span.row.marked" : "span.row", line, "\n");
  const element = el(`pre.listing.${selector}`, lines.length ? lines.map(row) : el("i.quiet", "empty"));
  return withAttributes(element, { tabindex: 0 });
}

// `showsChanges` tints the lines of each that the other lacks.
function outputs(expected, printed, showsChanges) {
  const lists = [expected, printed].map((it) => linesOf(it?.text));
  const isCompared = showsChanges && expected && printed && !expected.cut && !printed.cut;
  const changed = isCompared ? unmatched(...lists) : [new Set(), new Set()];
  const side = (title, selector, quoted, at) =>
    quoted &&
    el(
      "div",
      el("h3", title, cutNote(quoted) || el("small", ` ${count(lists[at].length, "line")}`)),
      listing(selector, lists[at], (line) => changed[at].has(line)),
    );
  const sides = [side("Expected output", "wanted", expected, 0), side("Printed", "got", printed, 1)];
  return el("div.sides", sides);
}

const NO_ROOM =
  "The class printed more than this page holds, so the rest of this output is left out. " +
  "To see it, run `casemark check` on this submission with `--case`.";

const givenParts = (item) => [
  quote("Script", item.script),
  quote("Call", item.call),
  quote("Arguments", item.args && { text: item.args }),
  quote("Input", record(item.texts)[0]),
];

// `student` makes the hint a link to its line.
function outcomeParts(outcome, item, student) {
  const found = record(outcome.evidence) ?? {};
  const { more, diff, stdout, stderr, message, staff_message, transcript, sought, session } = found;
  const hint = [el("b", "Hint "), outcome.hint, "  "];
  return [
    el("p.verdict", badge(outcome), " ", outcome.look === "partial" && "Partial credit: ", outcome.reason),
    more && el("pre", more),
    outcome.hint && el("p.hint", hint, outcome.place && placeLink(student, item, outcome.place)),
    session && sessionPart(session),
    sought && !session && [quote("Wanted", sought[0]), quote("Found", sought[1])],
    diff && diffPart(diff),
    transcript && transcriptPart(transcript),
    quote("Standard error", record(found.errors) ?? stderr),
    quote("The checker says", message && { text: message }),
    quote("The checker tells the staff", staff_message && { text: staff_message }),
    outputs(record(item.texts)[1], record(found.printed) ?? stdout, diff || session),
    found.lacks_room && el("p.quiet", NO_ROOM),
  ];
}

