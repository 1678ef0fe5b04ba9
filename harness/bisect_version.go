package harness

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
)

// A version is a check whose candidate is a commit's, or a part of one. Its steps have the
// bisection's numbers, with no trace for those that it was not asked about.
type version struct {
	*check
	// commit is "" for a part of one.
	commit string
	// side picks the provider: the candidate's own, or the config's main one.
	side gate.Side
}

// brokenVersion is why a version does not run, where other versions may.
type brokenVersion struct{ error }

// at returns a commit's version, or nil if it does not run.
func (b *bisection) at(ctx context.Context, commit string) (*version, error) {
	if v, known := b.versions[commit]; known {
		return v, nil
	}
	v, err := b.build(ctx, commit, nil)
	if broken, ok := errors.AsType[brokenVersion](err); ok {
		b.skip(commit, broken)
	} else if err != nil {
		return nil, err
	} else {
		v.commit = commit
	}
	b.versions[commit] = v
	return v, nil
}

func (b *bisection) skip(commit string, why error) {
	if commit != "" && !slices.ContainsFunc(b.found.Skipped, func(s result.SkippedCommit) bool { return s.Commit == commit }) {
		b.found.Skipped = append(b.found.Skipped, result.SkippedCommit{Commit: commit, Why: b.redactor.Text(why.Error())})
	}
}

// build exports a commit, lets edit change the files if it is not nil, and learns the
// requests. The export is not needed after that.
func (b *bisection) build(ctx context.Context, commit string, edit func(dir string) error) (*version, error) {
	dir, remove, err := b.repo.Export(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer remove()
	var v *version
	if edit != nil {
		err = edit(dir)
	}
	if err == nil {
		v, err = b.learn(ctx, commit, dir)
	}
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), brokenVersion{errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))})
	}
	return v, nil
}

func (b *bisection) learn(ctx context.Context, commit, dir string) (*version, error) {
	c, err := b.configAt(ctx, commit, dir)
	if err != nil {
		return nil, err
	}
	if err := setUp(ctx, b.Setup, c.Dir, b.redactor); err != nil {
		return nil, err
	}
	p := &plan{corpus: b.corpus, comparer: b.comparer, expect: b.expect, redactor: b.redactor, options: b.options, agent: newObserver(c, b.redactor)}
	if p.change, err = change.Load(c, b.redactor); err != nil {
		return nil, err
	}
	if err := p.survey(ctx, b.files); err != nil {
		return nil, err
	}
	byID := map[string]*plannedTrace{}
	for _, t := range p.traces {
		byID[t.id] = t
	}
	var unknown error
	runs := false
	for _, ref := range b.asked {
		t := byID[ref.trace.id]
		p.asked = append(p.asked, stepRef{t, ref.index})
		if t != nil {
			runs, unknown = runs || t.unknown[ref.index] == nil, cmp.Or(unknown, t.unknown[ref.index])
		}
	}
	if !runs {
		return nil, cmp.Or(unknown, errors.New("no step can be asked; see `goldtape check --all`"))
	}
	v := &version{check: &check{plan: p, config: b.config, sampler: b.sampler}, side: gate.Candidate}
	if c.Candidate.Provider == nil && b.working.Candidate.Provider != nil {
		v.side = gate.Baseline
	}
	return v, nil
}

// configAt is the working tree's config with a commit's candidate. A commit with no config
// file gives only the files that the working tree's candidate names.
func (b *bisection) configAt(ctx context.Context, commit, dir string) (*config.Config, error) {
	file, err := configIn(ctx, b.repo, commit, dir, b.Config)
	if err != nil {
		return nil, err
	}
	if !exists(file) {
		c := *b.working
		c.Dir = filepath.Dir(file)
		return &c, nil
	}
	own, err := config.Load(file)
	if err != nil {
		return nil, err
	}
	c, err := atCommit(b.working, own, b.LiveWrites)
	if b.trusted != nil {
		c.Candidate = stillTested(own, b.trusted.own.Candidate)
	}
	if own.Candidate.Provider != nil {
		c.Candidate.Provider = b.working.Candidate.Provider // an old address is not sent today's keys
	}
	return c, err
}

// digest names a step's request, or says why it is unknown.
func (v *version) digest(n int) (string, error) {
	if why := v.asked[n].trace.unknown[v.asked[n].index]; why != nil {
		return "", brokenVersion{why}
	}
	s, err := v.step(n)
	if err != nil {
		return "", err
	}
	return v.sampler.digest(v.side, s.candidate.Request), nil
}

// ask draws a sample of a version, and scores it under the tools' names of today, which
// the tolerances are written for. The recorded request is never sent.
func (b *bisection) ask(ctx context.Context, v *version, step int, stage gate.Stage, n int) (answer gate.Answer[reply], err error) {
	own, ownErr := v.step(step)
	s, err := b.step(step)
	if err = cmp.Or(ownErr, err); err != nil {
		return answer, err
	}
	s.candidate = own.candidate
	response, err := b.sampler.sample(ctx, b.asked[step], gate.Draw{Step: step, Side: v.side, Stage: stage, N: n}, s.candidate.Request)
	if err != nil {
		return answer, err
	}
	answer.Value = b.read(s, gate.Candidate, response)
	answer.Value.Output = b.change.Rename(v.change.Unrename(answer.Value.Output, s.golden))
	answer.Missed, err = b.missed(ctx, s, answer.Value)
	return answer, b.sampler.scored(ctx, err)
}
