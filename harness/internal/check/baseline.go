package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/scorers"
)

// Known makes a trial a grade.Baseline.
func (t *Trial) Known(s grade.Step) []grade.Reply { return t.unit.known(s) }

// Ask returns the samples that triage reads, so that learning claims from them costs it nothing.
func (t *Trial) Ask(ctx context.Context, s grade.Step, n int) (grade.Reply, error) {
	got, err := t.unit.sample(ctx, s, gate.Draw{Side: gate.Baseline, Stage: gate.Triage, N: n})
	if errors.Is(err, sample.NotSaved) && t.sampler.Journal.ScreenedInPairs && n >= 2 {
		err = grade.ErrNoMore // such a run learned no claims, and saved only what triage wanted
	}
	return got, err
}

// recall grades the remembered answers of a step. One that cannot be graded is left out.
func (t *Trial) recall(ctx context.Context, n int) (answers []gate.Answer[grade.Reply]) {
	s, err := t.step(n)
	if err != nil {
		return nil
	}
	for _, got := range t.Known(s) {
		if answer, _, err := t.plan.Grader.Grade(ctx, s, got); err == nil {
			answers = append(answers, answer)
		}
	}
	return answers
}

// lost asks the judge about a sample and its partner, and returns its reason if the sample is the
// worse. Both sides put the same question, whose order the seed decides, and share the one reply.
func (t *Trial) lost(ctx context.Context, s grade.Step, d gate.Draw, own grade.Reply) (string, error) {
	other := d
	other.Side = map[gate.Side]gate.Side{gate.Candidate: gate.Baseline, gate.Baseline: gate.Candidate}[d.Side]
	partner, err := t.unit.sample(ctx, s, other)
	if err != nil {
		return "", err
	}
	pair := d
	pair.Side = ""
	place := int(sha256.Sum256([]byte(t.nameOf(s, pair)))[0] & 1)
	if d.Side == gate.Baseline {
		place = 1 - place
	}
	var answers [2]string
	answers[place], answers[1-place] = own.Text, partner.Text
	c := t.plan.Project.Config
	found, err := scorers.Prefer(ctx, scorers.JudgeOptions{
		Rubric: cmp.Or(c.Text.Rubric, c.Judge.Rubric), Redact: t.plan.Project.Redactor.Text,
		Ask: func(ctx context.Context, system, user string) (string, error) {
			return t.sampler.Judge(ctx, s.Trace.ID, s.Index+1, d, system, user)
		},
	}, s.Golden().Request, t.plan.Grader.GoldenOutput(s).Text, answers)
	if err != nil || found.Worse != place {
		return "", err
	}
	return found.Reason, nil
}

func (t *Trial) nameOf(s grade.Step, d gate.Draw) string {
	return sample.Name(t.sampler.Journal.Seed, journal.Key{Trace: s.Trace.ID, Step: s.Index + 1, Side: string(d.Side), Stage: string(d.Stage), N: d.N})
}
