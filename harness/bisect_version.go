package harness

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/result"
)

// A revision is the plan of a commit, or of a part of one.
type revision struct {
	end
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
		b.found.Skipped = append(b.found.Skipped, result.SkippedCommit{Commit: commit, Why: b.plan.project.redactor.Text(why.Error())})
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
	proj := b.plan.project
	file, err := configIn(ctx, b.repo, commit, dir, b.Config)
	if err != nil {
		return nil, err
	}
	v, err := commitVersion(ctx, proj, file, b.Setup, b.trusted, b.plan.options.LiveWrites)
	if err != nil {
		return nil, err
	}
	p, err := b.plan.of(ctx, v, b.files)
	if err != nil {
		return nil, err
	}
	var unknown error
	for _, ref := range p.asked {
		switch {
		case ref.trace == nil:
		case ref.trace.unknown[ref.index] != nil:
			unknown = cmp.Or(unknown, ref.trace.unknown[ref.index])
		case v.config.Candidate.Provider == nil && proj.config.Candidate.Provider != nil:
			return &revision{end: end{p, gate.Baseline}}, nil
		default:
			return &revision{end: end{p, gate.Candidate}}, nil
		}
	}
	return nil, cmp.Or(unknown, errors.New("no step can be asked; see `goldtape check --all`"))
}

// digest names a step's request, or says why it is unknown.
func (v *revision) digest(n int) (string, error) {
	ref := v.plan.asked[n]
	if why := ref.trace.unknown[ref.index]; why != nil {
		return "", brokenVersion{why}
	}
	s, err := v.plan.step(n)
	if err != nil {
		return "", err
	}
	return requestDigest(v.plan.project.config, v.via, s.request(gate.Candidate)), nil
}

func (b *bisection) between(good, bad *revision) *trial {
	return between(b.plan, b.sampler, good.end, bad.end, b.suffix)
}
