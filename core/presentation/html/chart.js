// Draws the charts of a page (see markup.py), and exports them as PNG and CSV.

const EXPORT_SIZE = { width: 1200, height: 675, scale: 2 };
const PLOTLY_CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };

// The inverse of `_encode_value` in chart.py, as a reviver for JSON.parse.
function decodeValue(key, value) {
  const encoded = value?.float64 ?? value?.days;
  if (encoded === undefined) return value;
  const { buffer } = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  if ("days" in value) return Array.from(new Int32Array(buffer), (day) => new Date(day * DAY).toISOString().slice(0, 10));
  return Array.from(new Float64Array(buffer), (number) => (Number.isFinite(number) ? number : null));
}

function downloadPng(plot) {
  const figure = buildFigure(plot.chart, plot.zoom, EXPORT_SIZE.width, EXPORT_SIZE.height);
  plot.data.forEach((trace, index) => (figure.data[index].visible = trace.visible));
  return Plotly.downloadImage(figure, { format: "png", filename: plot.chart.file_name, ...EXPORT_SIZE });
}

function downloadCsv(plot) {
  const link = document.createElement("a");
  // Excel needs the byte order mark to read UTF-8.
  const byteOrderMark = /[^\x00-\x7f]/.test(plot.chart.csv) ? "\ufeff" : "";
  link.href = URL.createObjectURL(new Blob([byteOrderMark, plot.chart.csv], { type: "text/csv" }));
  link.download = `${plot.chart.file_name}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function setZoom(plot, zoom) {
  plot.zoom = zoom;
  drawPlot(plot);
}

function recordZoom(plot, changes) {
  const names = Object.keys(changes).flatMap((key) => key.match(/^[xy]axis\d*(?=\.range)/) ?? []);
  if (names.length) setZoom(plot, { ...plot.zoom, ...Object.fromEntries(names.map((name) => [name, [...plot.layout[name].range]])) });
}

function drawPlot(plot) {
  plot.drawnWidth = plot.parentElement.clientWidth;
  if (!plot.drawnWidth) return;
  const { data, layout } = buildFigure(plot.chart, plot.zoom, plot.drawnWidth);
  layout.legend.uirevision = plot.revision;
  // Plotly writes a zoom into the ranges that it is given, so it gets a copy.
  Plotly.react(plot, data, structuredClone(layout), PLOTLY_CONFIG);
  plot.setAttribute("aria-label", `${plot.chart.title}. ${plot.chart.subtitle}`);
  plot.classList.toggle("lc-clickable", data[0].meta === "links");
  plot.parentElement.querySelector("button").hidden = !Object.keys(plot.zoom).length;
  const listeners = {
    plotly_click: ({ points: [point] }) => point.data.meta === "links" && plot.navigate?.(point.customdata),
    plotly_relayout: (changes) => recordZoom(plot, changes),
    plotly_doubleclick: () => setZoom(plot, {}),
  };
  for (const [name, listener] of Object.entries(listeners)) {
    plot.removeAllListeners(name);
    plot.on(name, listener);
  }
}

function createFrame(navigate) {
  const frame = Object.assign(document.createElement("div"), { className: "lc-chart" });
  frame.innerHTML = `<div class="lc-plot" role="img"></div><div class="lc-actions"><button class="lc-button" hidden>Reset zoom</button>
    <button class="lc-button">Download PNG</button><button class="lc-button">Download CSV</button></div>`;
  const plot = Object.assign(frame.firstChild, { navigate, revision: 0 });
  const [resetButton, pngButton, csvButton] = frame.querySelectorAll("button");
  resetButton.onclick = () => setZoom(plot, {});
  pngButton.onclick = () => downloadPng(plot);
  csvButton.onclick = () => downloadCsv(plot);
  new ResizeObserver(() => frame.clientWidth && frame.clientWidth !== plot.drawnWidth && drawPlot(plot)).observe(frame);
  return frame;
}

// A frame outlives its figure element, because updating a plot is much faster than creating one.
const framesByKey = new Map();

// Draws every empty figure element. `navigate` receives the URL of a clicked mark.
function drawCharts(navigate) {
  for (const figure of document.querySelectorAll("figure[data-chart]:empty")) {
    const { key, chart: source } = figure.dataset;
    if (!framesByKey.has(key)) framesByKey.set(key, createFrame(navigate));
    // While a chart moves, its stale and new figures share a key, and would take the frame from each other forever.
    if (figure.wasDrawn && framesByKey.get(key).isConnected) continue;
    figure.wasDrawn = true;
    const plot = figure.appendChild(framesByKey.get(key)).firstChild;
    if (plot.source !== source) setZoom(Object.assign(plot, { source, chart: JSON.parse(source, decodeValue), revision: plot.revision + 1 }), {});
  }
}
