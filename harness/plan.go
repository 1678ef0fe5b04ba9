package harness

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/scorers"
)

// A plan says which steps of a corpus are to be asked. It holds a few bytes a step, and
// loads a trace again when a sample needs it.
type plan struct {
	corpus   *corpus.Corpus
	change   *change.Change
	comparer *scorers.Comparer
	expect   *expectations
	redactor *redact.Redactor
	budget   *budget.Budget
	loaded   traceCache
	scans    [8]atomic.Pointer[remoteScan]
	options  CheckOptions
	// agent is nil if the config names none.
	agent *observer
	// baselines is nil where the baseline is the recording.
	baselines *baselines

	// whole is set when whole runs are sampled in place of steps.
	whole *outcomes

	// picked holds all that the filter keeps, and traces those of them that are in this part.
	// Both are in the order of the ids.
	part           part
	picked, traces []*plannedTrace
	// asked lists the gate's steps.
	asked []stepRef
}

type plannedTrace struct {
	id, file string
	stamp    fileStamp
	tags     []string
	// foreign means that another shard checks the trace.
	foreign bool
	// changed has an entry for each step.
	changed []change.Parts
	// unknown says, by step, why a request could not be learned.
	unknown map[int]error
	guessed bool
	models  []string
	// observed is what the agent asked, and inferred the steps that were made from that.
	observed []change.Observation
	inferred []int
	// baseObserved is what the base's agent asked, unless baseFailed says why it did not.
	baseObserved []change.Observation
	baseFailed   error
	// ahead lists the steps that differ from the base only in parts that are as recorded,
	// as after an approval.
	ahead []int
	// stopped says why an agent with hooks was not seen to make every step, and unfinished
	// why one that made them all was not played to its end.
	stopped, unfinished error
	// lost lists what a translation to another API left behind.
	lost []string
	// doubts lists what, other than the change, may have altered the agent's request.
	doubts []string
	// failsAt is the trace's, and known lists the steps whose golden breaks a rule.
	failsAt int
	known   []int
}

// pastFailure reports whether a step has a wrong one in its history, and so is not judged.
func (t *plannedTrace) pastFailure(index int) bool { return t.failsAt > 0 && index >= t.failsAt }

type stepRef struct {
	trace *plannedTrace
	index int
}

// A step is a golden step beside its candidate request.
type step struct {
	golden    *corpus.Step
	candidate *change.Step
	// baseline is nil for the recorded request.
	baseline *change.Step
	index    int
	trace    *corpus.Trace
	// failing means that the golden is wrong, so only the rules judge. They may be nil.
	failing bool
	rules   *ruledTrace
}

func (t *loadedTrace) step(index int) step {
	s := step{&t.trace.Steps[index], &t.candidates[index], nil, index, t.trace, index+1 == t.trace.FailsAt, t.rules}
	if t.baselines != nil {
		s.baseline = &t.baselines[index]
	}
	return s
}

func (p *plan) scoringEnv() scoringEnv {
	o := p.options
	return scoringEnv{progress: o.Progress, offline: o.Samples != "", budget: p.budget, dir: o.base.scorersDir()}
}

func (s step) request(side gate.Side) corpus.Request {
	switch {
	case side == gate.Candidate:
		return s.candidate.Request
	case s.baseline != nil:
		return s.baseline.Request
	}
	return s.golden.Request
}

// newPlan reads the whole corpus, so that any fault in it shows before a call is paid for.
func newPlan(ctx context.Context, c *config.Config, o CheckOptions) (*plan, error) {
	p := &plan{corpus: corpus.Open(c.Path(c.Corpus)), redactor: redact.New(c, os.Environ()), options: o, budget: cmp.Or(o.budget, budget.New(c.Gate, o.resumeFlags()))}
	p.agent, p.loaded.fewest = newObserver(c, p.redactor), c.Provider.Concurrency
	var err error
	if p.part, err = parsePart(o.Shard); err != nil {
		return nil, err
	}
	if p.change, err = change.Load(c, p.redactor); err != nil {
		return nil, err
	}
	if p.comparer, err = newComparer(c, p.scoringEnv()); err != nil {
		return nil, err
	}
	if p.expect, err = newExpectations(c); err != nil {
		return nil, err
	}
	files, err := p.corpus.Files()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the corpus %s holds no traces; add some with `goldtape record -- COMMAND` or `goldtape import FILE`", c.Path(c.Corpus))
	}
	// Before any recorded argument reaches the agent.
	if err := checkSignatures(c); err != nil {
		return nil, err
	}
	p.baselines = o.base.learn(p, c)
	if err := p.survey(ctx, files); err != nil {
		return nil, err
	}
	if err := o.Filter.checkUsed(p.picked); err != nil {
		return nil, err
	}
	if o.Filter.empty() {
		if err := cmp.Or(p.change.CheckUsed(), p.expect.checkUsed(p.picked)); err != nil {
			return nil, err
		}
	}
	for _, t := range p.traces {
		for i, parts := range t.changed {
			if t.unknown[i] == nil && (parts != 0 || o.All) && !t.pastFailure(i) {
				p.asked = append(p.asked, stepRef{t, i})
			}
		}
	}
	p.change.Notes = append(p.change.Notes, o.base.warnings(p.traces, len(p.asked) > 0)...)
	return p, nil
}

// step returns one of the gate's steps.
func (p *plan) step(n int) (step, error) {
	t, err := p.traceOf(p.asked[n])
	if err != nil {
		return step{}, err
	}
	return t.step(p.asked[n].index), nil
}

func (p *plan) traceOf(ref stepRef) (*loadedTrace, error) {
	return p.loaded.get(ref.trace, func() (*loadedTrace, error) {
		trace, err := p.corpus.Load(ref.trace.file)
		if err != nil {
			return nil, err
		}
		if stampOf(ref.trace.file) != ref.trace.stamp || trace.ID != ref.trace.id || len(trace.Steps) != len(ref.trace.changed) {
			return nil, fmt.Errorf("%s was replaced during the run; run the check again", ref.trace.file)
		}
		return p.prepare(trace, ref.trace)
	})
}
