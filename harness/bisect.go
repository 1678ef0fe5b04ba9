package harness

import (
	"context"

	"github.com/goldtape/goldtape/harness/internal/bisect"
	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/result"
)

// DefaultConfidence is how sure Bisect must be of a commit, unless it is told otherwise.
const DefaultConfidence = bisect.DefaultConfidence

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

// Bisect finds the commit between two others that brought a regression, and the lines in
// it that did. It writes nothing in the checkout but its journal.
//
// An error means that the run could not start. After that there is always a result.
func Bisect(ctx context.Context, o BisectOptions) (*result.BisectResult, error) {
	f := project.Flags{Config: o.Config, BaseURL: o.BaseURL, Concurrency: o.Concurrency, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost}
	p, s, err := sampleRecording(ctx, f, o.Progress, o.Filter, o.LiveWrites, sample.Options{Seed: o.Seed, Journal: o.Journal, Resume: o.Resume})
	if err != nil {
		return nil, err
	}
	return bisect.Run(ctx, p, s, bisect.Options{Config: o.Config, Good: o.Good, Bad: o.Bad, Setup: o.Setup, Confidence: o.Confidence, Strict: o.Strict})
}

// sampleRecording readies a command that starts from the recorded requests, and offers nothing to approve.
func sampleRecording(ctx context.Context, f project.Flags, progress func(string, int, int), only Filter, liveWrites bool, from sample.Options) (*plan.Plan, *sample.Sampler, error) {
	p, err := f.Open(project.Env{Progress: progress, Resume: resumeFlags(from.Journal, false), Offline: from.Samples != ""})
	if err != nil {
		return nil, nil, err
	}
	planned, err := plan.Recorded(ctx, p, project.Filter(only), liveWrites)
	if err != nil {
		return nil, nil, err
	}
	p.Folder().KeepOffers()
	s, err := sample.Open(p, from)
	return planned, s, err
}
