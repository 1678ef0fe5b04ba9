// Holds where the reader is, draws the list of traces, and takes the keys.

const LIST_ROWS = 100;

let index;
let shown = []; // the traces that pass the filter
const at = { trace: undefined, step: 1, page: 0 };

const labelsOf = (trace) => [trace.verdict && badge(trace.verdict), trace.marks.map((mark) => badge(mark))];

function drawList() {
  const from = at.page * LIST_ROWS;
  const left = shown.length - from - LIST_ROWS;
  const turn = (by, text) => button(".link.more", () => {
    at.page += by;
    drawList();
    byId("list").scrollTop = 0;
  }, text);
  const row = (trace) => {
    const node = button(".row", () => go(trace), el("bdi.id", trace.id), el("span.labels", labelsOf(trace), el("span.muted", trace.parent && "branch, ", count(trace.steps, "step"))));
    return current(node, trace === at.trace);
  };
  fill("count", shown.length === index.listed.length ? count(shown.length, "trace") : `${shown.length} of ${count(index.listed.length, "trace")}`);
  fill("list", from > 0 && turn(-1, `Previous ${LIST_ROWS}`), shown.slice(from, from + LIST_ROWS).map(row), left > 0 && turn(1, `Next ${Math.min(left, LIST_ROWS)}`));
  reveal(byId("list"), byId("list").querySelector("[aria-current]"));
}

function drawTitle(trace) {
  const { gaps } = block(trace.n);
  fill("title", el("h2", el("bdi", trace.id)), trace.bad && el("span.badge.accent", "bad run"), labelsOf(trace), trace.tags.map((tag) => el("bdi.tag", tag)),
    trace.parent && el("span.muted", "forked from ", el("bdi", trace.parent.id)),
    el("span.place", trace.steps && `Step ${at.step} of ${trace.steps}`),
    gaps.length && el("p.problem", `The source has gaps: ${gaps.join("; ")}`));
}

function go(trace, step) {
  if (!trace) return;
  const moved = trace !== at.trace;
  at.trace = trace;
  at.step = Math.max(1, Math.min(step ?? openingStep(trace), trace.steps));
  if (moved) {
    at.page = Math.floor(Math.max(0, shown.indexOf(trace)) / LIST_ROWS);
    drawList();
  }
  drawTitle(trace);
  drawTimeline(trace, at.step);
  drawConversation(trace, at.step);
  drawDetail(trace, at.step);
  const { result, marks } = stepOf(trace, at.step);
  fill("announce", [moved && trace.id, `step ${at.step} of ${trace.steps}`, result?.verdict, ...marks].filter(Boolean).join(", "));
  try {
    history.replaceState(null, "", `#${new URLSearchParams({ [trace.bad ? "bad" : "trace"]: trace.id, step: at.step })}`);
  } catch {
    // Sandboxed frames refuse, and so does Safari when a key is held down.
  }
}

function goToAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const trace = index.good.get(address.get("trace")) ?? index.bad.get(address.get("bad"));
  go(trace ?? shown[0], (trace && Number.parseInt(address.get("step"), 10)) || undefined);
}

function goToNotable(by) {
  for (let number = at.step + by; number >= 1 && number <= at.trace.steps; number += by) {
    if (stepOf(at.trace, number).notable) return go(at.trace, number);
  }
}

function applyFilter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  shown = index.listed.filter((trace) => words.every((word) => trace.words.includes(word)));
  at.page = 0;
  drawList();
}

const KEYS = new Map([
  ["ArrowLeft", () => go(at.trace, at.step - 1)],
  ["ArrowRight", () => go(at.trace, at.step + 1)],
  ["Home", () => go(at.trace, 1)],
  ["End", () => go(at.trace, at.trace.steps)],
  ["p", () => goToNotable(-1)],
  ["n", () => goToNotable(1)],
  ["k", () => go(shown[shown.indexOf(at.trace) - 1])],
  ["j", () => go(shown[shown.indexOf(at.trace) + 1])],
  ["u", () => go(at.trace.up, at.step)],
  ["/", () => byId("filter").focus()],
]);

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !at.trace) return;
  if (event.target === byId("filter")) {
    if (event.key === "Enter") go(shown[0]);
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
  } else if (KEYS.has(event.key) && (event.key === "/" || !event.shiftKey)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}

document.addEventListener("DOMContentLoaded", () => {
  index = readIndex();
  drawRun();
  applyFilter();
  goToAddress();
  byId("filter").addEventListener("input", applyFilter);
  document.addEventListener("keydown", onKey);
  window.addEventListener("hashchange", goToAddress);
});
