package bisect

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/check"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/result"
)

// A revision is the plan of a commit, or of a part of one.
type revision struct {
	check.End
	// commit is "" for a part of one.
	commit string
}

// brokenVersion is why a version does not run, where other versions may.
type brokenVersion struct{ error }

// at returns a commit's version, or nil if it does not run.
func (b *bisection) at(ctx context.Context, commit string) (*revision, error) {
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
		b.found.Skipped = append(b.found.Skipped, result.SkippedCommit{Commit: commit, Why: b.plan.Project.Redactor.Text(why.Error())})
	}
}

// build exports a commit, lets edit change the files if it is not nil, and learns the
// requests. The export is not needed after that.
func (b *bisection) build(ctx context.Context, commit string, edit func(dir string) error) (*revision, error) {
	dir, remove, err := b.repo.Export(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer remove()
	var v *revision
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

func (b *bisection) learn(ctx context.Context, commit, dir string) (*revision, error) {
	proj := b.plan.Project
	file, err := plan.ConfigIn(ctx, b.repo, commit, dir, b.Config)
	if err != nil {
		return nil, err
	}
	v, err := plan.CommitVersion(ctx, proj, file, b.Setup, b.trusted, b.plan.Options.LiveWrites)
	if err != nil {
		return nil, err
	}
	p, err := b.plan.Of(ctx, v, b.files)
	if err != nil {
		return nil, err
	}
	var unknown error
	for _, ref := range p.Asked {
		switch {
		case ref.Trace == nil:
		case ref.Trace.Unknown[ref.Index] != nil:
			unknown = cmp.Or(unknown, ref.Trace.Unknown[ref.Index])
		case v.Config.Candidate.Provider == nil && proj.Config.Candidate.Provider != nil:
			return &revision{End: check.End{Plan: p, Via: gate.Baseline}}, nil
		default:
			return &revision{End: check.End{Plan: p, Via: gate.Candidate}}, nil
		}
	}
	return nil, cmp.Or(unknown, errors.New("no step can be asked; see `goldtape check --all`"))
}

// digest names a step's request, or says why it is unknown.
func (v *revision) digest(n int) (string, error) {
	ref := v.Plan.Asked[n]
	if why := ref.Trace.Unknown[ref.Index]; why != nil {
		return "", brokenVersion{why}
	}
	s, err := v.Plan.Step(n)
	if err != nil {
		return "", err
	}
	return sample.Digest(v.Plan.Project.Config, v.Via, s.Request(gate.Candidate)), nil
}

func (b *bisection) between(good, bad *revision) *check.Trial {
	return check.Between(b.plan, b.sampler, good.End, bad.End, b.suffix)
}
