package harness

import (
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/propose"
)

// Steady is a calibration's verdict on a step that misses no more often than gate.steady.
const Steady Verdict = "steady"

// A Calibration is the whole record of a Calibrate, and what --json prints. Its strings
// may hold anything that a user, a model or a provider wrote.
type Calibration struct {
	// Exit is 0, or 2 or 3 if samples are lacking, and then Problem says why.
	Exit    int    `json:"exit"`
	Problem string `json:"problem,omitzero"`
	Summary string `json:"summary"`
	Runs    int    `json:"runs"`
	// Baseline counts all samples under the config, and Proposed under it with YAML added.
	Baseline Tally            `json:"baseline"`
	Proposed Tally            `json:"proposed"`
	Steps    []CalibratedStep `json:"steps"`
	// YAML holds Rules as they go into the config.
	YAML    string           `json:"yaml"`
	Rules   []ProposedRule   `json:"rules"`
	Answers []ProposedAnswer `json:"answers"`
	Notes   []string         `json:"notes,omitzero"`
	Spent   Spent            `json:"spent"`
	Seed    uint64           `json:"seed"`
	Journal string           `json:"journal,omitzero"`
}

// A CalibratedStep is how the baseline did at one step.
type CalibratedStep struct {
	Trace string `json:"trace"`
	Step  int    `json:"step"`
	// Verdict is Steady, Flaky or Drift; or Unchecked, Inconclusive or Error, with a Problem.
	Verdict  Verdict       `json:"verdict"`
	Problem  string        `json:"problem,omitzero"`
	Baseline Tally         `json:"baseline"`
	Fields   []MissedField `json:"fields"`
}

// A MissedField is a path, such as "refund $.items[*].price", and the samples that missed there.
type MissedField struct {
	Path   string `json:"path"`
	Misses int    `json:"misses"`
}

// A ProposedRule is one line of the proposal.
type ProposedRule struct {
	// Tool is empty for structured output and for the text scorer.
	Tool string `json:"tool,omitzero"`
	// Key is a JSONPath, "effect" or "text", and Value is YAML.
	Key      string `json:"key"`
	Value    string `json:"value"`
	Evidence string `json:"evidence"`
	// Warning says why the line is commented out, and so not counted in Proposed.
	Warning string `json:"warning,omitzero"`
}

// A ProposedAnswer is one that the baseline gave at least twice and that no rule covers.
type ProposedAnswer struct {
	// Name is TRACE:STEP, and then "/" and a number if the step has several.
	Name    string `json:"name"`
	Trace   string `json:"trace"`
	Step    int    `json:"step"`
	Times   int    `json:"times"`
	Golden  Answer `json:"golden"`
	Answer  Answer `json:"answer"`
	Warning string `json:"warning,omitzero"`
	// Accepted means that this run wrote it into the golden.
	Accepted bool `json:"accepted"`

	// asked and sample say where it is among the calibration's own.
	asked, sample int
}

// stop keeps the first reason of the gravest kind.
func (r *Calibration) stop(v Verdict, why string) {
	exit := ExitInconclusive
	if v == Error {
		exit = ExitError
	}
	if slices.Index(byRank, exit) > slices.Index(byRank, r.Exit) {
		r.Exit, r.Problem = exit, why
	}
}

func (c *calibration) describe(steps []propose.Step) *Calibration {
	r := &Calibration{Runs: c.runs, Baseline: tallyOf(steps...), Seed: c.sampler.journal.Seed}
	if r.Proposed = r.Baseline; c.sampler.journal.Exists() {
		r.Journal = c.sampler.journal.Path
	}
	n, failed, counts := 0, 0, map[Verdict]int{}
	for _, t := range c.traces {
		for index := range t.changed {
			s := CalibratedStep{Trace: t.id, Step: index + 1}
			switch {
			case t.failsAt > 0 && s.Step >= t.failsAt:
				failed++
				continue
			case t.unknown[index] != nil:
				s.Verdict, s.Problem = Unchecked, t.unknown[index].Error()
			default:
				c.measure(&s, steps[n], c.sampled[n].err)
				n++
			}
			if s.Problem != "" && c.exit(s.Verdict) != ExitPass {
				r.stop(s.Verdict, s.Problem)
			}
			counts[s.Verdict]++
			r.Steps = append(r.Steps, s)
		}
	}
	r.Summary = fmt.Sprintf("%s, %d samples each: %d steady, %d flaky, %d drifted", count(len(r.Steps), "step"), c.runs, counts[Steady], counts[Flaky], counts[Drift])
	if lacking := counts[Unchecked] + counts[Inconclusive] + counts[Error]; lacking > 0 {
		r.Summary += fmt.Sprintf(", %d not measured", lacking)
	}
	r.Summary += "."
	if failed > 0 {
		c.notes = append(c.notes, fmt.Sprintf("Left out, as at or after a run's failure: %s.", count(failed, "step")))
	}
	return r
}

func (c *calibration) measure(s *CalibratedStep, scored propose.Step, lack error) {
	switch s.Baseline, s.Fields = tallyOf(scored), missedFields(scored); {
	case lack != nil:
		s.Verdict, s.Problem = verdictOn(lack), lack.Error()
	case s.Baseline.Misses == s.Baseline.Samples:
		s.Verdict = Drift
	case float64(s.Baseline.Misses) > c.config.Gate.Steady*float64(s.Baseline.Samples):
		s.Verdict = Flaky
	default:
		s.Verdict = Steady
	}
}

func tallyOf(steps ...propose.Step) (t Tally) {
	for _, s := range steps {
		for _, sample := range s.Samples {
			if t.Samples += sample.Times; len(sample.Misses) > 0 {
				t.Misses += sample.Times
			}
		}
	}
	return t
}

func missedFields(s propose.Step) (fields []MissedField) {
	for _, sample := range s.Samples {
		var paths []string
		for _, m := range sample.Misses {
			paths = including(paths, propose.General(m.Path))
		}
		for _, path := range paths {
			if at := slices.IndexFunc(fields, func(f MissedField) bool { return f.Path == path }); at >= 0 {
				fields[at].Misses += sample.Times
			} else {
				fields = append(fields, MissedField{path, sample.Times})
			}
		}
	}
	slices.SortStableFunc(fields, func(a, b MissedField) int { return b.Misses - a.Misses })
	return fields
}
