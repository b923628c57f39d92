// The page on paper. The grid has only the rows in sight, so plain tables take its place.

// So many fit across A4 or Letter.
const PRINTED_COLUMNS = 30;

function printedTable(items) {
  const number = (item) => item.index + 1;
  const cell = (student, item) => {
    const { look } = outcomeOf(student, item);
    return el(`td.${look}`, LOOKS[look].sign);
  };
  const row = (student) =>
    el(
      "tr",
      el("th", el("bdi", student.label), student.status !== "graded" && el("small", ` ${student.status_words}`)),
      el("td.figure", student.score ?? "–"),
      items.map((item) => cell(student, item)),
    );
  const head = el("tr", el("th", "Student"), el("th.figure", "Score"), items.map((it) => el("td", number(it))));
  return [
    el("h2", `Cases ${number(items[0])} to ${number(items.at(-1))} of ${cases.length}`),
    el("div.names", items.map((item) => el("p", el("b", number(item)), " ", item.name))),
    el("table", el("thead", head), el("tbody", filtered({}).rows.map(row))),
  ];
}

function setPrinting(wanted) {
  if (wanted === isPrinting) return;
  isPrinting = wanted;
  drawOverview();
  const legend = el("p.legend");
  drawLegend(legend);
  const starts = cases.filter((item) => wanted && item.index % PRINTED_COLUMNS === 0);
  const tables = starts.map(({ index }) => printedTable(cases.slice(index, index + PRINTED_COLUMNS)));
  fill(byId("printed"), wanted && [legend, tables]);
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", (event) => setPrinting(event.matches));

