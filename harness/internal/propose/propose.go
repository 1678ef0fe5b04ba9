// Package propose turns a baseline's misses into the narrowest config rules that cover
// them, and writes those as YAML. It imports corpus, scorers and the module's internal
// packages, and makes no model call of its own.
package propose

import (
	"cmp"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/scorers"
)

// A Step is a golden step with the baseline's samples of it.
type Step struct {
	// Goldens holds the recorded answer, and then the accepted ones.
	Goldens []corpus.Output
	Samples []Sample
	// Told reports whether the step's request holds a text.
	Told func(text string) bool
}

// A Sample is one answer, which the baseline may have given several times.
type Sample struct {
	corpus.Output
	Times int
	// Misses is against the nearest golden.
	Misses []scorers.Miss
}

// A Line is one proposed setting: a rule, a text scorer or a tool's effect.
type Line struct {
	// Tool is empty for structured output and for the text scorer.
	Tool string
	// Rule has no Path in a line for the text scorer, which is Rule.Text, or an effect.
	Rule     config.Rule
	Evidence string
	// Held is why the line is commented out, or empty for one that is proposed outright.
	Held string
}

// A Proposal is lines in the order of their YAML.
type Proposal []Line

// A Trial scores samples under other settings.
type Trial struct {
	Config  *config.Config
	IsWrite func(tool string) bool
	// Score returns the steps with the misses that they have under c. It may leave as they
	// are the steps that only rejects.
	Score func(c *config.Config, only func(Step) bool) ([]Step, error)
}

// Propose returns the proposal, and the steps as they score with it. A line that needs a
// scorer which cannot be had is held back.
func (t Trial) Propose(steps []Step) (Proposal, []Step, error) {
	p, err := t.rules(steps)
	if err != nil {
		return nil, nil, err
	}
	p = slices.Concat(p, t.text(steps), t.effects(steps))
	slices.SortStableFunc(p, func(a, b Line) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Rule.Path, b.Rule.Path))
	})
	if !slices.ContainsFunc(p, Line.active) {
		return p, steps, nil
	}
	every := func(Step) bool { return true }
	after, err := t.Score(p.Apply(t.Config), every)
	if err != nil {
		for i, l := range p {
			if l.active() && l.Rule.Text.Scorer == semantic {
				p[i].Held = untried(err)
			}
		}
		after, err = t.Score(p.Apply(t.Config), every)
	}
	return p, after, err
}

func untried(err error) string { return "Not tried, since the scorer failed: " + err.Error() }

func (l Line) active() bool { return l.Held == "" }

// rules settles the order of lists first, or each moved element would look like a changed one.
func (t Trial) rules(steps []Step) (p Proposal, err error) {
	docs := documentsOf(steps)
	var inAnyOrder Proposal
	for _, f := range reordered(steps) {
		line := Line{Tool: f.tool, Rule: config.Rule{Path: f.path, Kind: "unordered"}, Evidence: f.evidence("the same elements came in another order", docs)}
		if t.clash(f.place, docs) == "" {
			inAnyOrder = append(inAnyOrder, line)
		}
		p = append(p, t.vet(line, f, docs, false))
	}
	if len(inAnyOrder) > 0 {
		if steps, err = t.Score(inAnyOrder.Apply(t.Config), func(s Step) bool { return len(reordered([]Step{s})) > 0 }); err != nil {
			return nil, err
		}
	}
	for _, f := range differing(steps) {
		taken := slices.ContainsFunc(p, func(l Line) bool { return l.Tool == f.tool && l.Rule.Path == f.path })
		if line, harmless := f.narrowest(docs); line.Rule.Kind != "" && !taken {
			line.Tool, line.Rule.Path = f.tool, f.path
			p = append(p, t.vet(line, f, docs, harmless))
		}
	}
	return p, nil
}

// Apply returns a copy of c with the lines that are not held back.
func (p Proposal) Apply(c *config.Config) *config.Config {
	with := *c
	with.Tools, with.Output = slices.Clone(c.Tools), slices.Clone(c.Output)
	for _, l := range p {
		switch {
		case !l.active():
		case l.Tool != "":
			with.Tools = append(with.Tools, config.Tool{Name: l.Tool, Args: []config.Rule{l.Rule}})
		case l.Rule.Path != "":
			with.Output = append(with.Output, l.Rule)
		default:
			with.Text = l.Rule.Text
		}
	}
	return &with
}
