// Axis ranges and ticks. Plotly's own ticks repeat a period's label, and outgrow the margin, after a zoom.

const DAY = 86_400_000;
const DAY_STEPS = [1, 2, 7, 14];
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000];

function parseDate(value) {
  return Date.parse(value.length > 10 ? `${value.replace(" ", "T")}Z` : value);
}

function getDateRange(subplot) {
  const ends = subplot.traces.flatMap(({ x }) => (x.length ? [x[0], x.at(-1)] : [])).map(parseDate);
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  return (first < last ? [first, last] : [first - DAY, last + DAY]).map((time) => new Date(time).toISOString().slice(0, 10));
}

// On a logarithmic axis the range is in powers of ten, as Plotly expects.
function getValueRange(subplot) {
  const isLog = subplot.y.type === "log";
  let [low, high] = subplot.y.rangemode === "tozero" ? [0, 0] : [Infinity, -Infinity];
  const include = (value) => {
    const position = isLog ? Math.log10(value) : value;
    if (value !== null && Number.isFinite(position)) [low, high] = [Math.min(low, position), Math.max(high, position)];
  };
  for (const { type, y, base } of subplot.traces) {
    if (type === "bar") include(0);
    y.forEach((value, index) => include(base ? value + base[index] : value));
  }
  for (const shape of subplot.shapes) if (!shape.yref) include(shape.y0);
  if (low > high) return [0, 1];
  const padding = high - low > 1e-9 * Math.abs(high) ? 0.06 * (high - low) : 0.1 * Math.abs(high) || 1;
  return [low === 0 && subplot.y.rangemode === "tozero" ? 0 : low - padding, high + padding];
}

// `axis.meta` is the number of months in a period, or 0 for daily and weekly data.
function buildDateTicks(axis, range, pixels, fontSize) {
  const days = (parseDate(range[1]) - parseDate(range[0])) / DAY;
  const fits = (stepDays, characterCount) => (pixels * stepDays) / days >= fontSize * (0.6 * characterCount + 1.6);
  const dayStep = !axis.meta && DAY_STEPS.find((step) => fits(step, 11));
  if (dayStep) return { tick0: "2000-01-03", dtick: dayStep * DAY, tickformat: axis.hoverformat };
  const isAligned = (step) => step % (axis.meta || 1) === 0;
  const step = MONTH_STEPS.find((step) => isAligned(step) && fits(30.4 * step, step < 12 ? 8 : 5)) ?? MONTH_STEPS.at(-1);
  return { tick0: "2000-01-01", dtick: `M${step}`, tickformat: step >= 12 ? "%Y" : axis.meta ? axis.hoverformat : "%b %Y" };
}

function buildValueTicks(axis, [low, high], pixels, fontSize) {
  const maxCount = Math.min(8, Math.max(4, pixels / (2.6 * fontSize)));
  const isLog = axis.type === "log";
  const [first, last] = isLog ? [10 ** low, 10 ** high] : [low, high];
  const power = 10 ** Math.floor(Math.log10((last - first) / maxCount));
  const step = power * [1, 2, 5, 10].find((factor) => (last - first) / (factor * power) <= maxCount + 1e-9);
  const count = (start, end) => Array.from({ length: Math.floor(end) - Math.ceil(start) + 1 }, (_, index) => Math.ceil(start) + index);
  let tickvals = count(first / step, last / step).map((multiple) => multiple * step);
  if (isLog && high - low > 1) {
    const stride = Math.ceil((high - low) / maxCount);
    const factors = 3 * (high - low) <= maxCount ? [1, 2, 5] : [1];
    tickvals = count(low / stride - 1, high / stride).flatMap((index) => factors.map((factor) => factor * 10 ** (index * stride)));
  }
  const size = Math.max(Math.abs(first), Math.abs(last));
  const notation = size >= 1e15 || size < 1e-4 ? "scientific" : size >= 1e6 ? "compact" : "standard";
  const { format } = new Intl.NumberFormat("en-US", { notation, maximumSignificantDigits: 12, signDisplay: "negative" });
  const ticktext = tickvals.map((value) => `${axis.tickprefix ?? ""}${format(value)}${axis.ticksuffix ?? ""}`.replaceAll("-", "−"));
  return { tickvals, ticktext };
}
