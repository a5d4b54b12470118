"use strict";
const table = document.getElementById("students");
if (table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...document.getElementById("headings").cells];
  const search = document.getElementById("search");
  const verdict = document.getElementById("verdict");
  const only = document.getElementById("only");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const statusOrder = { "✗": "1", "?": "2", "✓": "3" };

  const keyOf = (cell) => cell.dataset.key ?? statusOrder[cell.textContent] ?? cell.textContent;

  const sortBy = (heading) => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = heading.classList.contains("points") ? (a, b) => a - b : collator.compare;
    const keyed = rows.map((row) => [keyOf(row.cells[heading.cellIndex]), row]);
    // Rows without a value come last in both directions.
    keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
    body.replaceChildren(...keyed.map(([, row]) => row));
  };

  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const searchable = rows.map((row) => {
    const failed = [...row.querySelectorAll(".fails")].map((cell) => headings[cell.cellIndex].dataset.rule);
    return folded([row.cells[0].textContent, ...failed].join(" "));
  });

  const filter = () => {
    const words = folded(search.value).split(/\s+/);
    rows.forEach((row, index) => {
      const hasVerdict = !verdict.value || row.dataset.verdict === verdict.value;
      const hasTag = !only.value || row.dataset.tags.split(" ").includes(only.value);
      row.hidden = !(hasVerdict && hasTag && words.every((word) => searchable[index].includes(word)));
    });
    document.getElementById("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };

  headings.forEach((heading) => heading.firstChild.addEventListener("click", () => sortBy(heading)));
  search.addEventListener("input", filter);
  verdict.addEventListener("change", filter);
  only.addEventListener("change", filter);
  document.querySelectorAll("button.only").forEach((button) => {
    button.hidden = false;
    button.addEventListener("click", () => {
      [search.value, verdict.value, only.value] = ["", "", button.value];
      filter();
      only.focus();
      table.scrollIntoView({ block: "nearest" });
    });
  });
  document.getElementById("controls").hidden = false;
  filter();
}
