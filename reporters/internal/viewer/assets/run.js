// Draws the top of the page: the outcome, and what concerns the run as a whole.

function hunkView(hunk) {
  const side = (tag, mark, text) => text && el("pre", el(tag, text.replace(/\n$/, "").replace(/^/gm, mark)));
  return el("div.call.hunk", el("bdi.tool", `${hunk.file}:${hunk.line}`), side("del", "- ", hunk.removed), side("ins", "+ ", hunk.added));
}

function runFolds({ edited, edits, policy, explanation, approvals, facts: about, notes }) {
  const list = (items, build) => el("ul.misses", paged(items, 20, build));
  const noted = (some) => some.map((note) => ["Note", note]);
  return [
    edited && fold(el("b.problem", edited), () => list(edits, (edit) => el("li", edit.text)), true),
    policy.length && fold("Policy", () => list(policy, (limit) => el(limit.fails ? "li.problem" : "li", limit.text)), policy[0].fails),
    explanation && fold("Cause", () => [el("p", explanation.title), paged(explanation.hunks, 10, hunkView), facts(noted(explanation.notes))], true),
    // A command is never clipped, as a passage would be.
    approvals.length && fold("If a difference is intended, approve it", () => paged(approvals, 10, (offer) => [el("p", offer.title), el("pre.call.command", offer.command)])),
    fold(notes.length ? `About this run, with ${count(notes.length, "note")}` : "About this run", () => facts([...about.map((fact) => [fact.Label, fact.Text]), ...noted(notes)])),
  ];
}

function drawRun() {
  const { run, problem } = index;
  const tone = { pass: "good", inconclusive: "warn" }[run?.outcome] ?? "bad";
  fill("run", el("h1", "goldtape"), run && el(`span.badge.headline.${tone}`, run.headline),
    el("p.summary", run ? run.summary : count(index.traces.length, "trace")),
    run && runFolds(run), problem && el("p.problem", problem));
  if (run) document.title = `goldtape: ${visible(run.headline)}`;
}
