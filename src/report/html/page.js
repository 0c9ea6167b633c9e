// Sorting and filtering. The page is complete without them.
"use strict";

function sortKey(cell) {
  if (!cell.classList.contains("n")) return cell.textContent;
  return Number(cell.dataset.value ?? cell.textContent.replaceAll(",", "")) || 0;
}

function sortBy(header) {
  const table = header.closest("table");
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : header.classList.contains("n");
  for (const each of header.parentNode.cells) each.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const rows = Array.from(table.tBodies[0].rows, row => [sortKey(row.cells[header.cellIndex]), row]);
  rows.sort(([left], [right]) => ((left > right) - (left < right)) * (descending ? -1 : 1));
  table.tBodies[0].append(...rows.map(([, row]) => row));
}

for (const header of document.querySelectorAll("table.sortable th")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}

for (const list of document.querySelectorAll("[data-filter]")) {
  const input = document.createElement("input");
  input.type = "search";
  input.placeholder = input.ariaLabel = list.dataset.filter;
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    for (const item of list.children) item.hidden = !item.textContent.toLowerCase().includes(wanted);
  });
  (list.closest(".scroll") ?? list).before(input);
}

// Paper cannot be clicked, so stacks are printed open.
let opened = [];
addEventListener("beforeprint", () => {
  opened = Array.from(document.querySelectorAll("details:not([open]):has(pre)"));
  for (const each of opened) each.open = true;
});
addEventListener("afterprint", () => {
  for (const each of opened) each.open = false;
});
