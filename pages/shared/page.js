// Navigation and copying. It follows the scripts of core/presentation/html in one module.

const LOCAL_LINK_MESSAGE =
  "This link works only on this computer. To serve colleagues, start Logcast with " +
  "--server.address 0.0.0.0, or send them a file from Download report.";
const SETTING_FIELD = '[class*="st-key-setting-"] :is(input, textarea):not([role="combobox"])';
const RESULT_BUTTON = '[data-copy], [data-copy-link], .lc-actions button, [data-testid="stDownloadButton"] button';
const EDIT_TIMEOUT_MS = 4000;
const MAX_NARROW_OPTION_LENGTH = 30;

let focusedValue = null; // a setting field's text when it was focused or last submitted
let pendingEdit = null; // the run that was on screen when a field was submitted, and the time

function getRunState() {
  return document.querySelector("[data-run]")?.dataset ?? {};
}

function isIdle() {
  return Boolean(document.querySelector('[data-test-script-state="notRunning"]'));
}

// Streamlit reruns on popstate. Its own switch_page would add two history entries, which breaks Back.
function navigate(url) {
  if (new URL(url, location).href !== location.href) history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

// A page served over plain HTTP has no navigator.clipboard.
function copyText(button) {
  const query = button.dataset.copyLink;
  const text = button.dataset.copy ?? `${location.origin}${location.pathname}${query && "?"}${query}`;
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "lc-invisible" });
  document.body.append(field);
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  button.focus();
  const isLocal = query !== undefined && /^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(location.hostname);
  showToast(isCopied ? `Copied. ${isLocal ? LOCAL_LINK_MESSAGE : ""}` : `Copy this: ${text}`);
}

function showToast(textContent) {
  document.querySelector(".lc-toast")?.remove();
  const toast = Object.assign(document.createElement("div"), { className: "lc-toast", role: "status", textContent });
  document.body.append(toast);
  setTimeout(() => toast.remove(), 1500 + 50 * textContent.length);
}

// Streamlit submits a field on blur or Enter.
function trackEdit({ type, key, target }) {
  if (!target.matches?.(SETTING_FIELD) || (type === "keydown" && key !== "Enter")) return;
  if (type !== "focusin" && target.value !== focusedValue) pendingEdit = { run: getRunState().run, time: Date.now() };
  focusedValue = target.value;
}

function isEditPending() {
  const hasTimedOut = Date.now() - pendingEdit?.time > EDIT_TIMEOUT_MS; // a rejected value starts no run
  if (isIdle() && (pendingEdit?.run !== getRunState().run || hasTimedOut)) pendingEdit = null;
  return pendingEdit !== null;
}

// Links, copies and downloads carry the settings of the last run, so a click waits for a submitted edit.
async function deferClick(event) {
  const selector = `${RESULT_BUTTON}, a.lc-link`;
  const target = event.target.closest(selector);
  if (!target || !isEditPending()) return;
  event.preventDefault();
  event.stopPropagation();
  const findMatches = () => [...document.querySelectorAll(selector)].filter((element) => element.textContent === target.textContent);
  const index = findMatches().indexOf(target);
  while (isEditPending()) await new Promise((resolve) => setTimeout(resolve, 30));
  findMatches()[index]?.click();
}

function handleClick(event) {
  sortTable(event);
  const button = event.target.closest("[data-copy], [data-copy-link]");
  if (button) copyText(button);
  const link = event.target.closest("a.lc-link");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isSamePage = link.pathname === location.pathname;
  navigate(link.href);
  if (!isSamePage) document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
}

function followRedirect() {
  const state = getRunState();
  const url = state.redirect;
  if (!url) return;
  delete state.redirect;
  navigate(url);
}

// A dropdown's list is as narrow as its field, which would cut off the part in which long names differ.
function widenDropdown() {
  const list = document.querySelector('[role="listbox"]');
  const options = [...(list?.querySelectorAll('[role="option"]') ?? [])];
  if (options.some((option) => option.textContent.length > MAX_NARROW_OPTION_LENGTH)) list.parentElement.dataset.wide = "";
}

// A widget's change that crosses a navigation can leave the URL and the view different. Rerun once if that lasts.
let mismatch = { url: null, count: 0 };
function synchronizeView() {
  const normalize = (query) => String(new URLSearchParams([...new Map(new URLSearchParams(query))].sort()));
  const { query } = getRunState();
  const url = isIdle() && query !== undefined && normalize(query) !== normalize(location.search) ? location.href : null;
  mismatch = { url, count: url && url === mismatch.url ? mismatch.count + 1 : 0 };
  if (mismatch.count === 1) navigate(url);
}

export default function ({ data: src }) {
  if (window.isLogcastStarted) return;
  window.isLogcastStarted = true;
  const refresh = () => (followRedirect(), widenDropdown(), window.Plotly && drawCharts(navigate));
  const onerror = () => showToast("The charts could not be loaded. Reload the page.");
  document.head.append(Object.assign(document.createElement("script"), { src, onload: refresh, onerror }));
  new MutationObserver(refresh).observe(document.body, { childList: true, subtree: true });
  for (const type of ["focusin", "focusout", "keydown"]) document.addEventListener(type, trackEdit, true);
  document.addEventListener("click", deferClick, true);
  document.addEventListener("click", handleClick);
  setInterval(synchronizeView, 300);
}
