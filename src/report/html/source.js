// A student's files beside the sheet, open at the line that a hint, an error or a rule names.

const placeLink = (student, item, [file, line]) =>
  link({ ...sheetFor(student, item), file, line }, `Show line ${line}`);

// A place is named from the top of its program, and a file from the top of the submission.
function fileNamed(files, name, program) {
  const ends = (path, end) => `/${path.toLowerCase()}`.endsWith(`/${end.toLowerCase()}`);
  const fitting = files.filter((it) => ends(it.name, name) || ends(name, it.name) || ends(it.name, `${name}.txt`));
  const rank = (it) => [it.parts.includes(program), it.parts.length > 0, it.name === name].map(Number).join("");
  return fitting.sort((a, b) => rank(b).localeCompare(rank(a)))[0];
}

// `places` are marked, and the first that is in one of the student's files is shown.
function sourceParts(student, item, places) {
  const files = record(student.source);
  if (files.length === 0) return el("p.quiet", "There is no source file to show.");
  const program = item?.program ?? null;
  const found = places.map(([name, line]) => ({ file: fileNamed(files, name, program), line }));
  const asked = state();
  const chosen =
    asked.file &&
    ((!asked.line && files.find((it) => it.name === asked.file)) || fileNamed(files, asked.file, program));
  const ofPart = files.find((it) => it.parts.includes(program));
  const file = chosen || (found.find((it) => it.file)?.file ?? ofPart ?? files[0]);
  const lines = present([chosen && Number(asked.line), found.filter((it) => it.file === file).map((it) => it.line)]);

  const tab = (it) => {
    const element = link({ ...sheetFor(student, item), file: it.name }, el("bdi", it.name));
    return withAttributes(element, { "aria-current": it === file });
  };
  const piece = (it) => (typeof it === "string" ? it : el(`span.${it[0]}`, it[1]));
  const code = listing("code", file.lines.map((line) => line.map(piece)), (at) => lines.includes(at + 1));
  code.children[lines.find((it) => it > 0) - 1]?.classList.add("first-marked");
  return [el("nav.tabs", files.map(tab), cutNote(file)), code];
}

// Brings the first marked line of each listing into sight, without moving anything else.
function scrollToMarks(within) {
  for (const box of within.querySelectorAll(".listing")) {
    const row = box.querySelector(".first-marked") ?? box.querySelector(".marked");
    if (row) box.scrollTop = row.offsetTop - box.clientHeight / 3;
  }
}

