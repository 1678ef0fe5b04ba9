package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/goldtape/goldtape/harness/internal/culprit"
	"github.com/goldtape/goldtape/harness/internal/history"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/config"
)

// DefaultConfidence is how sure Bisect must be of a commit, unless it is told otherwise.
const DefaultConfidence = 0.99

// BisectOptions are the settings of one Bisect. Those shared with CheckOptions mean the same.
type BisectOptions struct {
	Config string
	// Good and Bad name commits. Good must be an ancestor of Bad.
	Good, Bad  string
	Confidence float64
	// Setup is a shell command that is run in the project's folder of each exported version.
	Setup string

	Filter                Filter
	BaseURL               string
	Concurrency, MaxCalls int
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
	// files lists the traces that a version is asked about.
	files []string
	// versions is by commit, and holds nil for one that does not run.
	versions map[string]*version
	// blamed holds the commits found so far, and the merges that brought them in.
	blamed map[string]bool
	found  BisectResult
}

// Bisect finds the commit between two others that brought a regression, and the lines in
// it that did. It writes nothing in the checkout but its journal.
//
// An error means that the run could not start. After that there is always a result.
func Bisect(ctx context.Context, o BisectOptions) (*BisectResult, error) {
	started := time.Now()
	b, err := newBisection(ctx, o)
	if err != nil {
		return nil, err
	}
	line, err := b.line(ctx)
	if err != nil {
		return nil, err
	}
	good, bad, err := b.ends(ctx, line[0], line[len(line)-1])
	if err != nil {
		return nil, err
	}
	symptoms, err := b.confirm(ctx, good, bad)
	if err == nil && len(symptoms) > 0 {
		err = b.investigate(ctx, line, symptoms)
	}
	if err != nil && ctx.Err() != nil {
		err = b.sampler.interrupted()
	}
	b.closeJournal()
	if samples := b.sampler.journal; samples.Exists() {
		b.found.Journal = samples.Path
	}
	b.found.Spent, b.found.Notes = b.sampler.total(), b.notes
	b.found.Spent.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	b.found.conclude(err)
	return &b.found, nil
}

func newBisection(ctx context.Context, o BisectOptions) (b *bisection, err error) {
	o.Config, o.Confidence = cmp.Or(o.Config, config.FileName), cmp.Or(o.Confidence, DefaultConfidence)
	if valid := o.Confidence >= 0.5 && o.Confidence < 1; !valid {
		return nil, errors.New("--confidence must be at least 0.5 and below 1, such as 0.99")
	}
	options := CheckOptions{
		Config: o.Config, Filter: o.Filter, BaseURL: o.BaseURL, Concurrency: o.Concurrency, MaxCalls: o.MaxCalls,
		LiveWrites: o.LiveWrites, Seed: o.Seed, Journal: o.Journal, Resume: o.Resume, Progress: o.Progress, All: true,
	}
	b = &bisection{BisectOptions: o, versions: map[string]*version{}, blamed: map[string]bool{}}
	if b.working, err = options.load(); err != nil {
		return nil, err
	}
	if b.repo, err = history.Open(ctx, filepath.Dir(o.Config)); err != nil {
		return nil, err
	}
	bare := *b.working
	bare.Candidate, bare.Agent.Command = config.Candidate{Provider: bare.Candidate.Provider}, nil
	b.check = &check{config: &bare}
	if b.plan, err = newPlan(ctx, &bare, options); err != nil {
		return nil, err
	}
	for _, t := range b.traces {
		b.files = append(b.files, t.file)
	}
	samples, err := b.openJournal(journal.FolderOf(bare.Dir))
	if err != nil {
		return nil, err
	}
	b.sampler = newSampler(&bare, samples, b.redactor, options)
	b.spend = b.sampler.judged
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
	line, err := b.repo.Line(ctx, good, bad)
	if err == nil && line == nil {
		err = fmt.Errorf("%s is not an ancestor of %s; name the good commit first, or start from the one that `git merge-base` gives", b.Good, b.Bad)
	}
	return line, err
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

func (b *bisection) closeJournal() {
	if err := b.sampler.journal.Close(); err != nil {
		b.note("The journal may be incomplete: %v.", err)
	}
	journal.FolderOf(b.working.Dir).Tidy()
}

func (b *bisection) note(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

// undecided reports whether an error is a lack of evidence, and nobody's failure.
func undecided(err error) bool {
	_, short := errors.AsType[shortfall](err)
	return short || errors.Is(err, culprit.ErrUnsure)
}
