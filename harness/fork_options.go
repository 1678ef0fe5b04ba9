package harness

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/whatif"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/scorers"
)

// An Override replaces what some tool calls return. It has a Value or a Patch.
type Override struct {
	// Call is a recorded call, as "2.1", or a tool's name or a glob of names.
	Call string
	// Args narrows a name to the calls whose arguments have these members. It may be nil.
	Args jsontext.Value
	// Value is the result. A string reaches the model as its text.
	Value jsontext.Value
	// Patch is an RFC 6902 patch to the taped result.
	Patch jsontext.Value
}

// ForkOptions are the settings of one Fork. A zero field leaves the config's value.
type ForkOptions struct {
	// Config is the config file; the default is goldtape.yaml.
	Config string
	// Trace names one trace, as for Traces. It is not read if Parent is set.
	Trace  string
	Parent *corpus.Trace
	// At is the number of the first live step, or the name of one of Cuts.
	At string
	// Runs is 3 if zero.
	Runs int

	// These are as in CheckOptions.
	Prompt, User, Tools string
	Model, API          string
	Params              map[string]string
	BaseURL             string
	Concurrency         int
	MaxCalls, MaxTokens int
	MaxCost             float64
	// AsRecorded ignores the config's candidate. The fields above still apply.
	AsRecorded bool

	// Say replaces the user's messages, which count from 1 in the cut's conversation.
	Say       map[int]string
	Overrides []Override
	// State is JSON to hand back at the cut's checkpoint, in place of the recorded state.
	State jsontext.Value

	// Turn ends each run with the cut's turn.
	Turn bool
	// MaxSteps bounds a run's live steps. The default is twice the recorded ones, and ten.
	MaxSteps int
	// NoAgent forks without running agent.command.
	NoAgent bool
	// LiveTools holds globs of hooked tools and effects that run for real after the cut.
	// It needs the agent.
	LiveTools []string
	// liveBefore runs those before the cut too, which only Blame has reason to do.
	liveBefore bool
	// LiveWrites lets live tools that write run, and the provider's remote tools. Without
	// it a write comes from the tape, and a note says so.
	LiveWrites bool
	// NoSave keeps the runs out of the folder of branches.
	NoSave bool

	// Progress is told how many runs are done, from many goroutines.
	Progress func(stage string, done, total int)

	// loaded, if set, stands for the config file and all that is laid over it.
	loaded *config.Config
	// comparer, if set, is that of a check, which keeps its budget and loads its models once.
	comparer *scorers.Comparer
}

const defaultForkRuns = 3

func (o ForkOptions) load() (*config.Config, error) {
	switch {
	case o.loaded != nil:
		return o.loaded, nil
	case o.At == "":
		return nil, errors.New("say where to cut with --at STEP, the first step that is live; `goldtape show` numbers the steps")
	case o.Runs < 0 || o.MaxSteps < 0:
		return nil, errors.New("--runs and --max-steps must be above 0")
	case o.State != nil && !o.State.IsValid():
		return nil, errors.New(`--state must be JSON, such as {"cart":[]}`)
	}
	flags := CheckOptions{
		Config: o.Config, Prompt: o.Prompt, User: o.User, Tools: o.Tools, Model: o.Model, API: o.API, Params: o.Params,
		BaseURL: o.BaseURL, Concurrency: o.Concurrency, MaxCalls: o.MaxCalls, MaxTokens: o.MaxTokens, MaxCost: o.MaxCost,
	}
	c, err := flags.load()
	if err != nil || !o.AsRecorded {
		return c, err
	}
	asked := config.Candidate{User: rebase(c, o.User), Tools: rebase(c, o.Tools), Model: o.Model}
	if o.Prompt != "" {
		asked.Prompts = c.Candidate.Prompts
	}
	asked.Params, err = flags.overlayParams(nil)
	if c.Candidate = asked; err == nil && o.API != "" {
		err = c.SwapAPI(o.API)
	}
	return c, err
}

func (o ForkOptions) overrides() (all []whatif.Override) {
	for _, override := range o.Overrides {
		all = append(all, whatif.Override(override))
	}
	return all
}

// changes lists in words what the options change, beside the candidate.
func (o ForkOptions) changes() (changes []string) {
	for _, override := range o.overrides() {
		changes = append(changes, override.String())
	}
	for _, turn := range slices.Sorted(maps.Keys(o.Say)) {
		changes = append(changes, fmt.Sprintf("say %d=%s", turn, o.Say[turn]))
	}
	if o.State != nil {
		changes = append(changes, "state "+string(o.State))
	}
	for _, tool := range o.LiveTools {
		changes = append(changes, "live "+tool)
	}
	return changes
}
