// Lays out a chart (see charts/chart.py) as a Plotly figure of a given width, for the screen and for export.

const FONT = '"Helvetica Neue", Helvetica, Arial, "Liberation Sans", sans-serif';
const TEXT_COLOR = "#1a1a1a";
const MUTED_COLOR = "#5c5c5c";
const NARROW_WIDTH = 640;
const LINE_HEIGHT = 1.3;
const canvasContext = document.createElement("canvas").getContext("2d");

function measureText(text, fontSize, isBold) {
  canvasContext.font = `${isBold ? "bold " : ""}${fontSize}px ${FONT}`;
  return canvasContext.measureText(text).width;
}

// Plotly interprets tags in all text.
function escapeText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

// Plotly does not wrap text.
function wrapText(text, maxWidth, fontSize, isBold) {
  const lines = [];
  const pattern = new RegExp(`(\\S| (?=[QH]\\d\\b)){1,${Math.floor(maxWidth / fontSize)}}\\s*`, "gu"); // keeps 2019 Q3 on one line
  for (const word of text.match(pattern) ?? []) {
    const last = lines.length - 1;
    if (last >= 0 && measureText((lines[last] + word).trim(), fontSize, isBold) <= maxWidth) lines[last] += word;
    else lines.push(word);
  }
  return lines.map((line) => escapeText(line.trim()));
}

function countLegendRows(chart, maxWidth, fontSize) {
  const traces = chart.subplots.flatMap((subplot) => subplot.traces).filter((trace) => trace.showlegend !== false);
  const widths = traces.map((trace) => measureText(trace.name, fontSize) + 45);
  if (widths.reduce((sum, width) => sum + width, 0) <= maxWidth) return Math.min(1, widths.length);
  return Math.ceil(widths.length / Math.max(1, Math.floor(maxWidth / Math.max(...widths))));
}

// Moves ascending positions as little as keeps them `gap` apart (pool adjacent violators).
function separatePositions(positions, gap) {
  const blocks = [];
  const getStart = (block) => block.sum / block.count - ((block.count - 1) * gap) / 2;
  for (const position of positions) {
    const block = { sum: position, count: 1 };
    while (blocks.length && getStart(blocks.at(-1)) + blocks.at(-1).count * gap > getStart(block)) {
      const previous = blocks.pop();
      Object.assign(block, { sum: block.sum + previous.sum, count: block.count + previous.count });
    }
    blocks.push(block);
  }
  return blocks.flatMap((block) => Array.from({ length: block.count }, (_, index) => getStart(block) + index * gap));
}

// The labels are anchored to the last date, so a zoom into earlier dates hides them.
function buildEndLabels(subplot, id, [low, high], pixels, fontSize) {
  const gap = ((high - low) * fontSize * LINE_HEIGHT) / pixels;
  const labels = subplot.end_labels
    .map(([text, y, color]) => ({ text, color, y: subplot.y.type === "log" ? Math.log10(y) : y }))
    .filter(({ y }) => low <= y && y <= high)
    .sort((first, second) => first.y - second.y);
  const positions = separatePositions(labels.map(({ y }) => y), gap);
  const shift = Math.max(0, low + gap / 2 - positions[0]) - Math.max(0, positions.at(-1) + gap / 2 - high);
  return labels.map(({ text, color }, index) => ({
    text: escapeText(text), x: (subplot.x.range ?? getDateRange(subplot))[1], y: positions[index] + shift, xref: `x${id}`, yref: `y${id}`,
    xanchor: "left", xshift: 5, showarrow: false, font: { size: fontSize, color, weight: "bold" },
  }));
}

// `zoom` has a range by axis name. Without `height`, the figure grows to hold subplots of their own height.
function buildFigure(chart, zoom, width, height) {
  const isNarrow = width < NARROW_WIDTH;
  const size = isNarrow ? 11.5 : height && chart.subplots.length <= 2 ? 16 : 13;
  const padding = isNarrow ? 10 : height ? 26 : 18;
  const innerWidth = width - 2 * padding;
  const texts = [];
  const addText = (text, left, top, fontSize, color, isBold, maxWidth = innerWidth) => {
    const lines = wrapText(text, maxWidth, fontSize, isBold);
    lines.forEach((line, row) => texts.push({ line, left, top: top + row * fontSize * LINE_HEIGHT, fontSize, color, isBold }));
    return lines.length * fontSize * LINE_HEIGHT;
  };

  let top = padding * 0.8;
  top += addText(chart.title, padding, top, size * 1.45, TEXT_COLOR, true) + 2;
  top += addText(chart.subtitle, padding, top, size, MUTED_COLOR) + 4;
  const legendTop = top;
  top += countLegendRows(chart, innerWidth, size) * (size * LINE_HEIGHT + 5) + size * 0.9;

  const columnCount = isNarrow ? 1 : chart.column_count;
  const rowCount = Math.ceil(chart.subplots.length / columnCount);
  const titleHeight = chart.subplots[0].title ? size * LINE_HEIGHT + 6 : 0;
  const hasAxes = chart.subplots[0].y.visible !== false;
  const axisHeight = hasAxes ? size * (height && rowCount > 2 ? 2.3 : 2.9) : 10;
  const footnoteHeight = wrapText(chart.footnote, innerWidth, size * 0.85).length * size * 0.85 * LINE_HEIGHT + padding * 0.8;
  height ??= Math.round(top + rowCount * (Math.min(chart.subplot_height, 0.75 * width) + titleHeight + axisHeight) + footnoteHeight);
  addText(chart.footnote, padding, height - footnoteHeight, size * 0.85, MUTED_COLOR);

  const [cellWidth, cellHeight] = [innerWidth / columnCount, (height - top - footnoteHeight) / rowCount];
  const plotHeight = cellHeight - axisHeight - titleHeight;
  const ids = chart.subplots.map((_, index) => (index ? index + 1 : ""));
  const yAxes = chart.subplots.map((subplot, index) => {
    const range = zoom[`yaxis${ids[index]}`] ?? subplot.y.range ?? getValueRange(subplot);
    return { ...subplot.y, range, ...(hasAxes && buildValueTicks(subplot.y, range, plotHeight, size)) };
  });
  const axisWidth = hasAxes ? Math.max(size * 2, ...yAxes.flatMap((axis) => axis.ticktext.map((text) => measureText(text, size)))) + 10 : 0;

  const layout = { shapes: [] };
  const endLabels = [];
  const data = chart.subplots.flatMap((subplot, index) => {
    const id = ids[index];
    const labelWidth = Math.max(0, ...subplot.end_labels.map(([text]) => measureText(text, size, true) + 10));
    const hasLabels = labelWidth > 0 && labelWidth < 0.34 * cellWidth;
    const cellLeft = (index % columnCount) * cellWidth;
    const [left, right] = [cellLeft + axisWidth, cellLeft + cellWidth - (hasAxes ? Math.max(size * 1.8, hasLabels * labelWidth) : 0)];
    const cellTop = top + Math.floor(index / columnCount) * cellHeight;
    addText(subplot.title, padding + left, cellTop, size, TEXT_COLOR, true, 1e4);
    const axis = { zeroline: false, zerolinecolor: "#e3e3e3", gridcolor: "#ececec", tickfont: { color: MUTED_COLOR } };
    const isDate = subplot.x.type === "date";
    const range = zoom[`xaxis${id}`] ?? subplot.x.range ?? (isDate ? getDateRange(subplot) : undefined);
    layout[`xaxis${id}`] = {
      ...axis, showgrid: false, ticks: "outside", ticklen: 4, tickcolor: "#bbb", tickangle: 0,
      nticks: Math.ceil((right - left) / (size * 5)), ...subplot.x, range, ...(isDate && buildDateTicks(subplot.x, range, right - left, size)),
      anchor: `y${id}`, domain: [left / innerWidth, Math.min(1, right / innerWidth)],
    };
    layout[`yaxis${id}`] = {
      ...axis, ticklabelstandoff: 4, ...yAxes[index], scaleanchor: subplot.y.scaleanchor ? `x${id}` : false,
      anchor: `x${id}`, domain: [1 - (cellTop + cellHeight - axisHeight) / height, 1 - (cellTop + titleHeight) / height],
    };
    if (hasLabels) endLabels.push(...buildEndLabels(subplot, id, yAxes[index].range, plotHeight, size));
    const getReference = (shape, letter) => `${letter}${id}${shape[`${letter}ref`] ? " domain" : ""}`;
    layout.shapes.push(...subplot.shapes.map((shape) => ({ ...shape, xref: getReference(shape, "x"), yref: getReference(shape, "y") })));
    return subplot.traces.map((trace) => ({ ...trace, xaxis: `x${id}`, yaxis: `y${id}` }));
  });

  const annotations = texts.map(({ line, left, top, fontSize, color, isBold }) => ({
    text: line, x: (left - padding) / innerWidth, y: 1 - top / height, xref: "paper", yref: "paper", xanchor: "left", yanchor: "top",
    showarrow: false, borderpad: 0, font: { size: fontSize, color, weight: isBold ? "bold" : "normal" },
  }));
  Object.assign(layout, {
    width, height, annotations: [...annotations, ...endLabels], font: { family: FONT, size, color: TEXT_COLOR },
    margin: { l: padding, r: padding, t: 0, b: 0, autoexpand: false }, paper_bgcolor: "white", plot_bgcolor: "white",
    showlegend: true, hovermode: chart.hover_mode, hoverlabel: { namelength: -1 }, dragmode: isNarrow ? false : "zoom",
    legend: { orientation: "h", x: 0, y: 1 - legendTop / height, yanchor: "top", traceorder: "normal", bgcolor: "rgba(0,0,0,0)" },
    uniformtext: { mode: "show", minsize: 7 }, barmode: "overlay",
  });
  return { data, layout };
}
