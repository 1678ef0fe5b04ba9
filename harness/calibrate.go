package harness

import (
	"context"
	"errors"
	"fmt"

	"github.com/goldtape/goldtape/harness/internal/calibrate"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/harness/result"
)

// CalibrateOptions are the settings of one Calibrate. Those that CheckOptions has too
// mean the same.
type CalibrateOptions struct {
	Config string
	// Runs is the number of samples a step. Zero means 10 or, with Samples, as many as were saved.
	Runs int
	// Accept names proposed answers to write into the goldens: TRACE:STEP, an answer's
	// Name, or "all" for those with no warning. It needs Samples.
	Accept []string

	Filter      Filter
	BaseURL     string
	Concurrency int
	MaxCalls    int
	MaxTokens   int
	MaxCost     float64
	LiveWrites  bool
	Seed        uint64
	Journal     string
	Resume      bool
	Samples     string
	Progress    func(stage string, done, total int)
}

// Calibrate samples the baseline, says how steady each step is, and proposes the rules
// and further answers that would cover its misses. Neither the agent nor a tool runs,
// and no golden changes unless Accept says so.
//
// As with Check, an error means that the run could not start, or that nothing was accepted.
func Calibrate(ctx context.Context, o CalibrateOptions) (*result.Calibration, error) {
	switch {
	case o.Runs < 0 || o.Runs == 1 || o.Runs > calibrate.MaxRuns:
		return nil, fmt.Errorf("--runs must be from 2 to %d, since one sample cannot tell flaky from drifted", calibrate.MaxRuns)
	case len(o.Accept) > 0 && o.Samples == "":
		return nil, errors.New("--accept needs --samples FILE, so that it writes the answers that you saw; run `goldtape calibrate` first, which prints the command")
	}
	f := project.Flags{Config: o.Config, AsRecorded: true, BaseURL: o.BaseURL, Concurrency: o.Concurrency, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost}
	p, s, err := sampleRecording(ctx, f, o.Progress, o.Filter, o.LiveWrites, sample.Options{Seed: o.Seed, Journal: o.Journal, Resume: o.Resume, Samples: o.Samples})
	if err != nil {
		return nil, err
	}
	return calibrate.Run(ctx, p, s, o.Runs, o.Accept)
}
