package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/history"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/verdict"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
)

// DefaultConfidence is how sure Bisect must be of a commit, unless it is told otherwise.
const DefaultConfidence = 0.99

// BisectOptions are the settings of one Bisect. Those shared with CheckOptions mean the same.
type BisectOptions struct {
	Config string
	// Good and Bad name commits. If Good is no ancestor of Bad, their merge base stands for it.
	Good, Bad  string
	Confidence float64
	// Setup is a shell command that is run in the project's folder of each exported version.
	Setup string
	// Strict searches for steps that only take another path to the same outcome too.
	Strict bool

	Filter                Filter
	BaseURL               string
	Concurrency, MaxCalls int
	MaxTokens             int
	MaxCost               float64
	LiveWrites            bool
	Seed                  uint64
	Journal               string
	Resume                bool
	Progress              func(stage string, done, total int)
}

// A bisection is one run of Bisect. Its check holds what the working tree gives: the
// goldens, scorers and sampler, and the numbering of the steps.
type bisection struct {
	*check
	BisectOptions
	repo *history.Repo
	// working is the working tree's config, with its candidate and agent.
	working *config.Config
	// trusted is the base that working's settings come from, or nil.
	trusted *base
	// goldens is the corpus's folder, from the repository's root.
	goldens string
	// files lists the traces that a version is asked about.
	files []string
	// versions is by commit, and holds nil for one that does not run.
	versions map[string]*version
	// blamed holds the commits found so far, and the merges that brought them in.
	blamed map[string]bool
	found  result.BisectResult
}

// Bisect finds the commit between two others that brought a regression, and the lines in
// it that did. It writes nothing in the checkout but its journal.
//
// An error means that the run could not start. After that there is always a result.
func Bisect(ctx context.Context, o BisectOptions) (*result.BisectResult, error) {
	started := time.Now()
	b, err := newBisection(ctx, o, nil, nil)
	if err != nil {
		return nil, err
	}
	line, err := b.line(ctx)
	if err != nil {
		return nil, err
	}
	good, bad, err := b.ends(ctx, line[0], line[len(line)-1])
	var symptoms []*symptom
	if err == nil {
		symptoms, err = b.confirm(ctx, good, bad)
	} else if ctx.Err() == nil {
		return nil, err
	}
	if err == nil && len(symptoms) > 0 {
		err = b.investigate(ctx, line, symptoms)
	} else if err == nil {
		err = b.doubtDrift(ctx, line[0], line[len(line)-1])
	}
	if err != nil && ctx.Err() != nil {
		err = b.budget.Interrupted()
	}
	b.closeJournal(journal.FolderOf(b.working.Dir))
	if samples := b.sampler.journal; samples.Exists() {
		b.found.Journal = samples.Path
	}
	b.found.Spent, b.found.Notes = b.budget.Spent(), b.notes
	b.found.Spent.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	concludeBisect(&b.found, err)
	return &b.found, nil
}

// newBisection takes the goldens and settings from the base, if there is one that is trusted.
func newBisection(ctx context.Context, o BisectOptions, from *base, spending *budget.Budget) (b *bisection, err error) {
	o.Config, o.Confidence = cmp.Or(o.Config, config.FileName), cmp.Or(o.Confidence, DefaultConfidence)
	if valid := o.Confidence >= 0.5 && o.Confidence < 1; !valid {
		return nil, errors.New("--confidence must be at least 0.5 and below 1, such as 0.99")
	}
	options := CheckOptions{
		Config: o.Config, Filter: o.Filter, BaseURL: o.BaseURL, Concurrency: o.Concurrency, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost, budget: spending,
		LiveWrites: o.LiveWrites, Seed: o.Seed, Journal: o.Journal, Resume: o.Resume, Progress: o.Progress, All: true,
	}
	b = &bisection{BisectOptions: o, versions: map[string]*version{}, blamed: map[string]bool{}}
	if b.working, err = options.load(); err != nil {
		return nil, err
	}
	if b.repo, err = history.Open(ctx, filepath.Dir(o.Config)); err != nil {
		return nil, err
	}
	b.goldens = path.Join(b.repo.Prefix, filepath.ToSlash(b.working.Corpus))
	if from != nil && from.Trusted {
		b.trusted = from
		if b.working, err = from.trusted(b.working); err != nil {
			return nil, err
		}
	}
	bare := *b.working
	if dir := from.scorersDir(); dir != "" {
		if bare.Semantic.ModelDir != "" {
			bare.Semantic.ModelDir = realPath(bare.Path(bare.Semantic.ModelDir))
		}
		bare.Dir = dir
	}
	bare.Candidate, bare.Agent.Command = config.Candidate{Provider: bare.Candidate.Provider}, nil
	b.check = &check{config: &bare}
	if b.plan, err = newPlan(ctx, &bare, options); err != nil {
		return nil, err
	}
	for _, t := range b.traces {
		b.files = append(b.files, t.file)
	}
	folder := journal.FolderOf(b.working.Dir)
	folder.KeepOffers()
	samples, err := b.openJournal(folder)
	if err != nil {
		return nil, err
	}
	b.sampler = newSampler(&bare, samples, b.redactor, b.budget, options)
	return b, nil
}

func (b *bisection) line(ctx context.Context) ([]string, error) {
	good, err := b.repo.Resolve(ctx, b.Good)
	if err != nil {
		return nil, err
	}
	bad, err := b.repo.Resolve(ctx, b.Bad)
	if err != nil {
		return nil, err
	}
	if good == bad {
		return nil, fmt.Errorf("%s and %s are the same commit; name an earlier one that was good", b.Good, b.Bad)
	}
	fork, err := b.repo.Fork(ctx, good, bad)
	switch {
	case err != nil:
		return nil, err
	case fork == bad:
		return nil, fmt.Errorf("%s is later than %s; name the good commit first: goldtape bisect %[2]s %[1]s", b.Good, b.Bad)
	case fork == "":
		return nil, fmt.Errorf("%s and %s share no commit; in a shallow clone run `git fetch --unshallow` first", b.Good, b.Bad)
	case fork != good:
		b.note("%s is not an ancestor of %s, so the good end is their merge base, %.12s.", b.Good, b.Bad, fork)
		b.Good = "the merge base"
	}
	return b.repo.Line(ctx, fork, bad)
}

// doubtDrift drops the steps whose golden is younger than the good end. That end may fail
// only because the golden is of a later behaviour, which was then lost again.
func (b *bisection) doubtDrift(ctx context.Context, good, bad string) (err error) {
	b.found.Drifted = slices.DeleteFunc(b.found.Drifted, func(s result.Symptom) bool {
		t := b.traces[slices.IndexFunc(b.traces, func(t *plannedTrace) bool { return t.id == s.Trace })]
		name, _ := filepath.Rel(b.working.Path(b.working.Corpus), t.file)
		commit, _ := b.repo.LastEdit(ctx, good, bad, path.Join(b.goldens, filepath.ToSlash(name)))
		if commit == "" || commit == bad {
			return false
		}
		advice := fmt.Sprintf("%s fails at both ends, but its golden dates from %.12s; start from there: goldtape bisect %.12[2]s %s", s.Name(), commit, b.Bad)
		if err == nil {
			err = verdict.InconclusiveError(advice)
		} else {
			b.note("%s.", advice)
		}
		return true
	})
	return err
}

func (b *bisection) ends(ctx context.Context, first, last string) (good, bad *version, err error) {
	end := func(commit, name string) (*version, error) {
		v, err := b.at(ctx, commit)
		if v == nil && err == nil {
			err = fmt.Errorf("%s does not run, so it cannot be compared: %s", name, b.found.Skipped[0].Why)
		}
		return v, err
	}
	if good, err = end(first, b.Good); err == nil {
		bad, err = end(last, b.Bad)
	}
	return good, bad, err
}
