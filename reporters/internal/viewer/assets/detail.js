// Draws what lies behind the current step: its verdict, its samples, its forks and its request.

const TREE_ROWS = 10;

const card = (name, title, ...children) => el(`div.card.${name}`, el("h3", title), children);

function facts(pairs) {
  return el("dl", pairs.filter(([, value]) => value).map(([label, value]) => [el("dt", label), el("dd", value)]));
}

function missView(miss) {
  const brief = miss.golden.length + miss.candidate.length < 120;
  const value = (tag, text) => (text ? el(tag, text) : el("span.muted", "absent"));
  return el("li", el("code", miss.path), miss.reason && `: ${miss.reason}`, miss.rule && el("span.muted", ` (rule ${miss.rule})`),
    brief && (miss.golden || miss.candidate) && el("span.values", value("del", miss.golden), " → ", value("ins", miss.candidate)));
}

function verdictCard({ number, result }) {
  const finding = result.finding ?? {};
  const titles = finding.sample_side === "bad" ? ["Good", "Bad"] : ["Golden", finding.sample_side === "baseline" ? "Baseline" : "Candidate"];
  return card("verdict", [`Step ${number} `, badge(result.verdict), finding.aspect && el("span.muted", finding.aspect)],
    el("p", finding.evidence ?? LABELS.get(result.verdict)?.[1]),
    result.waived && el("p", badge("waived"), " ", result.waived),
    finding.sample && sideBySide(titles, finding.golden, finding.sample),
    finding.misses && el("ul.misses", paged(finding.misses, 10, missView)));
}

function followedCard({ candidate, baseline, steps, misses, off_tape: off }) {
  const endings = (e) => e?.runs && `${e.same} of ${count(e.runs, "run")} came to the golden's outcome${e.off_tape ? `, ${e.off_tape} left the tape` : ""}`;
  return card("followed", "Followed to the end of the turn",
    facts([["Candidate", endings(candidate)], ["Baseline", endings(baseline)]]),
    off && [
      el("h4", badge("off tape")),
      facts([["Call", passage("pre", `${off.name} ${off.arguments}`)], ["Nearest", off.nearest && passage("pre", off.nearest)]]),
      off.stub && [el("p", "To answer this call, fill in this stub and add it to the config:"), passage("pre.call.stub", off.stub)],
    ],
    misses && el("ul.misses", paged(misses, 10, missView)),
    steps.length && fold(`One of the candidate's runs, in ${count(steps.length, "step")}`, () => paged(steps, 5, (answer) => messageView("model", answer)), !off));
}

function samplesCard({ recorded, result }) {
  const golden = result?.finding?.golden ?? recorded;
  const side = (name, title) => {
    const groups = recorded.samples.filter((group) => group.side === name).sort((a, b) => b.count - a.count);
    const total = (some) => some.reduce((sum, group) => sum + group.count, 0);
    const row = (group) => {
      const gist = [group.answer.text, ...group.answer.tool_calls.map((call) => `${call.name} ${call.arguments}`)].join(" ").replace(/\s+/g, " ");
      const score = group.missed.length ? el("span.badge.bad", `missed: ${group.missed.join(", ")}`) : el("span.badge.good", "matched");
      const stages = Object.entries(group.stages).map(([stage, n]) => `${n} in ${stage}`).join(", ");
      return fold([el("b", `${group.count}×`), score, el("bdi.gist", gist.slice(0, 200))], () => [el("p.muted", `Drawn: ${stages}`), sideBySide(["Golden", title], golden, group.answer)]);
    };
    const missed = total(groups.filter((group) => group.missed.length));
    return groups.length && [el("h4", `${title}: ${missed} of ${count(total(groups), "sample")} missed`), paged(groups, 5, row)];
  };
  return card("samples", ["Samples", el("span.muted", "from every stage of the gate")], side("candidate", "Candidate"), side("baseline", "Baseline"));
}

// A step that only the bad run has is shown with the next good step, or with the last.
function alignedCard(trace, number, comparison) {
  const bad = index.bad.get(comparison.bad?.id);
  let next = 1;
  const rows = (comparison.aligned ?? []).filter((row) => Math.min(row.good ? next++ : next, trace.steps) === number);
  const rowView = (row) => {
    const answer = (run, brief) => brief && ((run && block(run.n).steps[brief.step - 1]) || { text: brief.did });
    const title = (name, brief) => (brief ? `${name}, step ${brief.step}` : `${name}: no such step`);
    return sideBySide([title("Good", row.good), title("Bad", row.bad)], answer(trace, row.good), answer(bad, row.bad));
  };
  return card("comparison", "The two runs", el("p", comparison.evidence), paged(rows, 5, rowView),
    comparison.good && comparison.bad && fold("Outcomes: last words and successful writes", () => sideBySide(["Good", "Bad"], comparison.good, comparison.bad)),
    bad && button(".link", () => go(bad, rows.find((row) => row.bad)?.bad.step ?? number), "Open the bad run"));
}

function parentCard(trace, { number, recorded }) {
  const theirs = block(trace.up.n).steps[number - 1];
  return card("parent", "Beside its parent", sideBySide([theirs ? `Parent, step ${number}` : "Parent: no such step", "This branch"], theirs, recorded));
}

function forksCard(trace, number) {
  const path = new Set();
  for (let up = trace; up; up = up.up) path.add(up);
  const node = (fork) => {
    // The way to the current trace is never behind "Show more".
    const onPath = fork.children.findIndex((child) => path.has(child));
    const children = onPath < TREE_ROWS ? fork.children : [fork.children[onPath], ...fork.children.toSpliced(onPath, 1)];
    const list = () => el("ul", paged(children, TREE_ROWS, node));
    const about = fork.parent && [fork.parent.at && `at step ${fork.parent.at}`, ...(fork.parent.changes ?? [])].filter(Boolean).join("; ");
    return el("li", current(button(".link", () => go(fork, fork.parent?.at || number), el("bdi", fork.id)), fork === trace),
      fork.marks.map((mark) => badge(mark)), about && el("span.muted", ` ${about}`),
      children.length && (path.has(fork) ? list() : fold(count(children.length, "fork"), list)));
  };
  return card("forks", "Forks", el("ul.tree", node(rootOf(trace))));
}

function promptCard(trace, { number, recorded, judged, cut }) {
  const parents = trace.up && block(trace.up.n).steps[number - 1]?.prompt;
  const [titles, before, after] = recorded.new_prompt
    ? [["Golden", "Candidate"], textOf(recorded.prompt), textOf(recorded.new_prompt)]
    : [["Parent", "This branch"], textOf(parents ?? recorded.prompt), textOf(recorded.prompt)];
  return before !== after && el("div.card.prompt", fold(el("b", "What changed in the system prompt"), () => table(titles, [diffCells("p.said", before, after)]), judged || cut));
}

function requestCard(trace, { recorded }) {
  const prompt = textOf(recorded.prompt);
  const raw = (title, text) => text && fold(title, () => passage("pre", textOf(text)));
  const { input, output } = recorded.usage;
  return card("request", "Request",
    facts([["Model", recorded.model], ["Tokens", input + output && `${input} in, ${output} out`], ["Time", recorded.ms && `${recorded.ms} ms`], ["Finish", recorded.finish]]),
    prompt && fold("System prompt", () => passage("p.said", prompt)),
    raw("Tools", recorded.tools), raw("Parameters", recorded.params), raw("The trace's metadata", block(trace.n).metadata));
}

function drawDetail(trace, number) {
  const step = stepOf(trace, number);
  const comparison = block(trace.n).result?.comparison;
  fill("detail",
    step.result && verdictCard(step),
    step.result?.finding?.followed && followedCard(step.result.finding.followed),
    comparison && alignedCard(trace, number, comparison),
    step.recorded?.samples && samplesCard(step),
    (trace.up || trace.children.length) && forksCard(trace, number),
    trace.up && step.recorded && parentCard(trace, step),
    step.recorded && [promptCard(trace, step), requestCard(trace, step)]);
  byId("detail").scrollTop = 0;
}
