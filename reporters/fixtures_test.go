package reporters_test

import (
	"fmt"
	"strings"

	"github.com/goldtape/goldtape/harness"
)

// These Results are made up for the specs. No model wrote any of their text.

func step(n int, verdict harness.Verdict, exit int, evidence string) harness.StepResult {
	s := harness.StepResult{Step: n, Verdict: verdict, Exit: exit}
	if evidence != "" {
		s.Finding = &harness.Finding{Evidence: evidence}
	}
	return s
}

// trace takes its verdict from its last step.
func trace(id string, steps ...harness.StepResult) harness.TraceResult {
	last := steps[len(steps)-1]
	t := harness.TraceResult{ID: id, Verdict: last.Verdict, Exit: last.Exit, Steps: steps}
	for _, s := range steps {
		if s.Verdict == harness.Regressed || s.Verdict == harness.Shifted {
			t.FirstDivergence = &s.Step
			break
		}
	}
	return t
}

func wrongText(n int, golden, sample string) harness.StepResult {
	s := step(n, harness.Regressed, 1, "missed 9 of 9 with the new prompt, 0 of 14 with the old")
	s.Finding.Aspect, s.Finding.SampleSide = "text", "candidate"
	s.Finding.Golden, s.Finding.Sample = &harness.Answer{Text: golden}, &harness.Answer{Text: sample}
	s.Finding.Misses = []harness.Miss{{Aspect: "text", Path: "text", Golden: golden, Candidate: sample, Rule: "tolerance", Reason: "the numbers differ"}}
	return s
}

func wrongAmount(n int) harness.StepResult {
	refund := func(amount string) *harness.Answer {
		return &harness.Answer{ToolCalls: []harness.Call{{Name: "issue_refund", Arguments: []byte(`{"order":12345678901234567890,"amount":` + amount + `}`)}}}
	}
	s := step(n, harness.Regressed, 1, "missed 8 of 8 with the new prompt, 0 of 12 with the old")
	f := s.Finding
	f.Aspect, f.Input, f.SampleSide = "write", "Please refund my order.", "candidate"
	f.Candidate, f.Baseline = harness.Tally{Samples: 8, Misses: 8}, harness.Tally{Samples: 12}
	f.Golden, f.Sample = refund("12.50"), refund("125.00")
	f.Misses = []harness.Miss{{Aspect: "write", Path: "issue_refund $.amount", Golden: "12.50", Candidate: "125.00", Rule: "abs: 0.01", Reason: "off by 112.5"}}
	return s
}

func detour() harness.StepResult {
	s := step(1, harness.Changed, 0, "missed 8 of 8 with the new prompt, 0 of 12 with the old; followed, it came to the same outcome")
	s.Finding.Followed = &harness.Followed{Candidate: harness.Endings{Runs: 3, Same: 3}, Steps: []harness.Answer{
		{Text: "Let me look.", ToolCalls: []harness.Call{{Name: "get_order", Arguments: []byte(`{"id":17}`)}}}, {Text: "It has\nshipped."},
	}}
	return s
}

func offTape() harness.StepResult {
	s := step(1, harness.Inconclusive, 3, "missed 8 of 8 with the new prompt, 0 of 12 with the old; followed, it left the tape")
	s.Finding.Followed = &harness.Followed{Candidate: harness.Endings{Runs: 3, OffTape: 3}, OffTape: &harness.Untaped{
		Name: "get_order", Arguments: `{"id":18}`, Nearest: `get_order {"id":17} (1.1)`, Stub: "tools:\n  get_order:\n    stubs:\n      - args: {\"id\":18}\n",
	}}
	return s
}

func passing() *harness.Result {
	return &harness.Result{
		Verdict: harness.Unchanged, Summary: "No request changed, so no model was called.",
		Traces: []harness.TraceResult{trace("greeting", step(1, harness.Unchanged, 0, ""))},
	}
}

func mixed() *harness.Result {
	const noise = "missed 1 of 4 with the new prompt"
	const reply = "Thank you for waiting while I looked into this order.\nYour refund of $12.50 will arrive within %s."
	return &harness.Result{
		Verdict: harness.Regressed, Exit: 1, Summary: "2 steps regressed.", Changed: []string{"prompt"},
		Corpus: &harness.CorpusResult{
			Verdict: harness.Noise, Evidence: "missed 3 of 40 with the new prompt, 2 of 40 with the old",
			Guarded: harness.Tally{Samples: 40, Misses: 2}, Reach: "could have seen harm to 20% of steps", FalseAlarm: 0.01,
		},
		Notes:  []string{"1 trace has no system prompt to replace."},
		Spent:  harness.Spent{Calls: 1204, Retries: 3, InputTokens: 1500300, OutputTokens: 20100, Seconds: 83.25},
		Models: harness.Models{Recorded: []string{"stand-in-1"}, Baseline: []string{"stand-in-2"}, Candidate: []string{"stand-in-2"}},
		Seed:   7, Journal: ".goldtape/samples.jsonl",
		Traces: []harness.TraceResult{
			trace("refund", step(1, harness.Noise, 0, noise), wrongAmount(2)),
			trace("delay", step(1, harness.Shifted, 0, "missed 12 of 14 with the new prompt, 5 of 14 with the old"),
				wrongText(2, fmt.Sprintf(reply, "5 days"), fmt.Sprintf(reply, "30 days"))),
			trace("noisy", step(1, harness.Unchanged, 0, ""), step(2, harness.Noise, 0, noise)),
			trace("shaky", step(1, harness.Improved, 0, "missed 0 of 8 with the new prompt, 8 of 8 with the old"),
				step(2, harness.Flaky, 0, "the baseline missed 4 of 9")),
			trace("outage", step(1, harness.Error, 2, "HTTP 503, request req_1a"), step(2, harness.Error, 2, "HTTP 503, request req_2b")),
			trace("budget", step(1, harness.Inconclusive, 3, "gate.max_calls was reached")),
			trace("detour", detour()),
			trace("astray", offTape()),
		},
	}
}

// pullRequest is a check against a base, with a policy, a waived step and remedies.
func pullRequest() *harness.Result {
	r, waived := passing(), wrongText(1, "It takes 5 days.", "It takes 30 days.")
	waived.Exit, waived.Waived = 0, "in quarantine until 2030-01-31: the carrier is changing"
	r.Verdict, r.Exit, r.Summary, r.Changed = harness.Regressed, 1, "1 step regressed.", []string{"prompt"}
	r.Traces = append(r.Traces, trace("refund", wrongAmount(1)), trace("delay", waived))
	r.Spent = harness.Spent{Calls: 40, InputTokens: 9000, OutputTokens: 800, Seconds: 2, Cost: 0.0305}
	r.Base = &harness.Base{Ref: "origin/main", Commit: strings.Repeat("1a2b", 10), Edits: []harness.GateEdit{
		{Kind: "golden", Name: "golden/a.yaml", Change: "removed"},
		{Kind: "tolerance", Name: "tools.issue_refund.args", Change: "added"},
		{Kind: "golden", Name: "golden/b.yaml", Change: "removed"},
		{Kind: "gate", Name: "gate.false_alarm", Change: "0.01 to 0.2"},
	}}
	r.Policy = []harness.PolicyResult{
		{Rule: "gate.watch", Verdict: harness.Unchanged, Evidence: "a request changed with the watched files"},
		{Rule: "gate.tokens", Verdict: harness.Regressed, Exit: 1, Evidence: "output tokens grew by 80%"},
	}
	r.Approvals = []harness.Approval{{Difference: "issue_refund $.amount differs", Steps: []string{"refund:1"}, Command: "goldtape approve refund:1"}}
	r.Explanation = &harness.Explanation{
		Since: "HEAD", Notes: []string{"1 file was too large to split."}, Spent: harness.Spent{Calls: 12, Seconds: 1},
		Hunks: []harness.Hunk{{File: "prompts/system.md", Line: 7, Removed: "Amounts are in dollars.", Added: "Amounts are in cents.\nRound them."}},
	}
	return r
}

// many is a run of n traces with one step each.
func many(n int, each func(i int) harness.StepResult) *harness.Result {
	r := mixed()
	r.Traces = nil
	for i := range n {
		r.Traces = append(r.Traces, trace(fmt.Sprintf("T%04d", i), each(i)))
	}
	return r
}

// everywhere is a run with text in every string, in every kind of step.
func everywhere(text string) *harness.Result {
	r, list := mixed(), []string{text, text + "2", text + "3", text + "4"}
	r.Verdict, r.Summary, r.Journal, r.Changed, r.Notes = harness.Verdict(text), text, text, list, list
	r.Models = harness.Models{Recorded: list, Baseline: list[1:], Candidate: list[:3]}
	r.Corpus = &harness.CorpusResult{Verdict: harness.Verdict(text), Exit: 1, Evidence: text, Reach: text}
	r.Base = &harness.Base{Ref: text, Commit: text, Edits: []harness.GateEdit{{Kind: text, Name: text, Change: text}, {Kind: "golden", Name: text, Change: text}}}
	r.Policy = []harness.PolicyResult{{Rule: text, Verdict: harness.Verdict(text), Exit: 1, Evidence: text}}
	r.Approvals = []harness.Approval{{Difference: text, Steps: list, Command: text}}
	r.Explanation = &harness.Explanation{Since: text, Notes: list, Hunks: []harness.Hunk{{File: text, Removed: text, Added: text}}}
	r.Traces[3].Steps[0].Waived = text
	alike := strings.Repeat("some shared words ", 4)
	for i := range r.Traces {
		r.Traces[i].ID = text
		for j, s := range r.Traces[i].Steps {
			r.Traces[i].Steps[j].Finding = &harness.Finding{
				Evidence: text, Aspect: text, Input: text, SampleSide: text,
				Golden: &harness.Answer{Text: text + alike + "a"},
				Sample: &harness.Answer{Text: text + alike, ToolCalls: []harness.Call{{Name: text, Arguments: []byte(`"##[a] </code>"`)}}},
				Followed: &harness.Followed{
					Steps: []harness.Answer{{Text: text}}, Misses: []harness.Miss{{Path: text, Golden: text}},
					OffTape: &harness.Untaped{Name: text, Arguments: text, Nearest: text, Stub: text},
				},
				Misses: []harness.Miss{
					{Aspect: text, Path: text, Golden: text, Rule: text, Reason: text},
					{Golden: alike + text + "##a", Candidate: alike + text + "##b"},
				},
			}
			if s.Verdict == harness.Shifted {
				r.Traces[i].Steps[j].Verdict = harness.Verdict(text)
			}
		}
	}
	return r
}

// awkward holds text that spoils careless reports. Each kind has the word "evil" in it.
var awkward = []string{
	"evil \x1b[31m\x00 ]]> \xff\xfe \uffff \u202e \u009b",
	"::error::evil\n  ::error::evil\r::error::evil\u0085::error::evil",
	"a ##[error]evil ##vso[task.complete]evil ##teamcity[evil] ##",
	"</code></td></table></details>\n\n<img src=evil> <script>evil</script> <!-- evil",
	"```\n# evil\n~~~\n| evil | b |\n|-|-|\n`` evil ` \\",
	"`evil " + strings.Repeat("`", 90) + " @evil",
	"@evil #1 evil/repo#2 GH-3 deadbeef :evil: $evil$ &#64;evil *evil* _evil_ ~~evil~~",
	"[evil](https://evil.example) ![evil](evil.png) www.evil.example evil@evil.example <https://evil.example> [^evil]",
}
