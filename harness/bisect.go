package harness

import (
	"context"

	"github.com/goldtape/goldtape/harness/result"
)

// DefaultConfidence is how sure Bisect must be of a commit, unless it is told otherwise.
const DefaultConfidence = defaultConfidence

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
	f := flags{Config: o.Config, BaseURL: o.BaseURL, Concurrency: o.Concurrency, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost}
	p, s, err := sampleRecording(ctx, f, o.Progress, o.Filter, o.LiveWrites, samplerOptions{Seed: o.Seed, Journal: o.Journal, Resume: o.Resume})
	if err != nil {
		return nil, err
	}
	return bisect(ctx, p, s, bisectOptions{Config: o.Config, Good: o.Good, Bad: o.Bad, Setup: o.Setup, Confidence: o.Confidence, Strict: o.Strict})
}

// sampleRecording readies a command that starts from the recorded requests, and offers nothing to approve.
func sampleRecording(ctx context.Context, f flags, progress func(string, int, int), only Filter, liveWrites bool, from samplerOptions) (*plan, *sampler, error) {
	p, err := f.open(env{Progress: progress, Resume: resumeFlags(from.Journal, false), Offline: from.Samples != ""})
	if err != nil {
		return nil, nil, err
	}
	planned, err := recordedPlan(ctx, p, filter(only), liveWrites)
	if err != nil {
		return nil, nil, err
	}
	p.folder().KeepOffers()
	s, err := openSampler(p, from)
	return planned, s, err
}
