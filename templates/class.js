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

  let order = null;

  const sortBy = (heading, sign) => {
    order = [heading.cellIndex, sign];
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
    return folded([row.dataset.find, ...failed].join(" "));
  });

  // Within a word, "ram" would find "params".
  const has = (text, word) => {
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      if (!/[a-z]/.test(text[at - 1] ?? "")) return true;
    }
    return false;
  };
  const fields = [search, verdict, only];
  const remember = () => history.replaceState({ values: fields.map((field) => field.value), order }, "");
  const filter = () => {
    const words = folded(search.value).split(/\s+/);
    rows.forEach((row, index) => {
      const hasVerdict = !verdict.value || row.dataset.verdict === verdict.value;
      const hasTag = !only.value || row.dataset.tags.split(" ").includes(only.value);
      row.hidden = !(hasVerdict && hasTag && words.every((word) => has(searchable[index], word)));
    });
    document.getElementById("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
    remember();
  };

  const buttons = headings.map((heading) => heading.firstChild);
  buttons.forEach((button, at) => {
    button.addEventListener("click", () => {
      sortBy(headings[at], headings[at].getAttribute("aria-sort") === "ascending" ? -1 : 1);
      remember();
    });
    // The headings are one stop for Tab, and the arrow keys move among them.
    button.tabIndex = at === 0 ? 0 : -1;
    button.addEventListener("keydown", (event) => buttons[at + { ArrowLeft: -1, ArrowRight: 1 }[event.key]]?.focus());
  });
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
  // As they were left, after Back.
  history.state?.values.forEach((value, at) => (fields[at].value = value));
  if (history.state?.order) sortBy(headings[history.state.order[0]], history.state.order[1]);
  filter();
}
