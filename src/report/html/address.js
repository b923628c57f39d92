// The page's state is the part of its address after `#`, so links, reload, Back and Forward work.
//
//   student, case, file, line    what the sheet shows
//   find, cases, show, failed    the grid's filters
//   group                        the students of a bar, a concern or a cause
//   sort, down                   the grid's order

const SHEET_KEYS = ["student", "case", "file", "line"];
const CLOSED = Object.fromEntries(SHEET_KEYS.map((key) => [key, null]));

const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(wanted) {
  const given = Object.entries(wanted).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`.replaceAll("%2F", "/");
}

// A key with no value is taken out. `replaces` leaves no step in the history.
function go(changes, replaces = false) {
  const address = addressOf({ ...state(), ...changes });
  if (address !== (location.hash || "#")) history[replaces ? "replaceState" : "pushState"](null, "", address);
  draw();
}

// A click keeps the filters. A copy of the link, or a new tab, has only `changes`.
function link(changes, ...content) {
  const element = withAttributes(el("a.link", content), { href: addressOf(changes) });
  element.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  });
  return element;
}

const sheetFor = (student, item) => ({ ...CLOSED, student: student?.id, case: item?.name });
const studentLink = (student) => link(sheetFor(student), el("bdi", student.label));
const caseLink = (item) => link(sheetFor(null, item), item.name);

