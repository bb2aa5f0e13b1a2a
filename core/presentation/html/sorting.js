// Sorts a table (see markup.py) by the column whose heading was clicked.
function sortTable(event) {
  const heading = event.target.closest(".lc-table th:has(button)");
  if (!heading) return;
  const body = heading.closest("table").tBodies[0];
  const getCell = (row) => row.cells[heading.cellIndex];
  const isNumeric = !heading.matches(".lc-left");
  const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumeric;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = isAscending ? "ascending" : "descending";
  const compareCells = (a, b) =>
    isNumeric ? (+a.dataset.value || 0) - (+b.dataset.value || 0) : a.textContent.localeCompare(b.textContent);
  body.append(...[...body.rows].sort((a, b) => (isAscending ? 1 : -1) * compareCells(getCell(a), getCell(b))));
}
