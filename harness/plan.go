package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
)

// A plan says which steps of a corpus one version is to be asked. It holds a few bytes a step,
// and loads a trace again when a sample needs it. It does not change once it is built.
type plan struct {
	project *project
	grader  *grader
	version *version
	options planOptions
	// picked holds all that the filter keeps, and traces those of them that are in this shard.
	// Both are in the order of the ids.
	picked []entry
	traces []*plannedTrace
	// asked lists the gate's steps.
	asked []stepRef

	// baselines is nil where the baseline is the recording, and baseNotes says where it is so
	// in spite of a base.
	baselines *baselines
	baseNotes []string
	loaded    *traceCache
}

// A plannedTrace is what the change does to one trace.
type plannedTrace struct {
	entry
	// changed has an entry for each step.
	changed []change.Parts
	// unknown says, by step, why a request could not be learned.
	unknown map[int]error
	// seen is what the agent asked, and inferred lists the steps that were made from that.
	seen     observed
	inferred []int
	models   []string
	// ahead lists the steps that differ from the base only in parts that are as recorded,
	// as after an approval.
	ahead []int
	// failsAt is the trace's, and known lists the steps whose golden breaks a rule.
	failsAt int
	known   []int

	stamp fileStamp
	bytes int
	// guessed means that placeholders' values were read from the recorded text.
	guessed bool
	// lost lists what a translation to another API left behind.
	lost []string
	// baseObserved is what the base's agent asked, unless baseFailed says why it did not.
	baseObserved []change.Observation
	baseFailed   error
}

// pastFailure reports whether a step has a wrong one in its history, and so is not judged.
func (t *plannedTrace) pastFailure(index int) bool { return t.failsAt > 0 && index >= t.failsAt }

// A stepRef is one of the gate's steps. It stands for the trace's steps from first to index,
// which are all of them for a whole run.
type stepRef struct {
	trace        *plannedTrace
	first, index int
}

// newPlan reads the whole corpus, so that any fault in it shows before a call is paid for.
func newPlan(ctx context.Context, proj *project, v *version, o planOptions) (*plan, error) {
	grader, err := newGrader(proj.config, proj.comparer)
	if err != nil {
		return nil, err
	}
	files, err := proj.corpus.Files()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the corpus %s holds no traces; add some with `goldtape record -- COMMAND` or `goldtape import FILE`", proj.config.Path(proj.config.Corpus))
	}
	// Before any recorded argument reaches the agent.
	if err := checkSignatures(proj.config); err != nil {
		return nil, err
	}
	p := &plan{project: proj, grader: grader, version: v, options: o, loaded: newTraceCache(proj.config.Provider.Concurrency)}
	if o.Base != nil {
		p.baselines, p.baseNotes = o.Base.learn(proj, v, o.LiveWrites)
	}
	if err := p.survey(ctx, files); err != nil {
		return nil, err
	}
	if err := o.Filter.checkUsed(p.picked); err != nil {
		return nil, err
	}
	if o.Filter.empty() {
		if err := cmp.Or(v.change.CheckUsed(), grader.expect.checkUsed(p.picked)); err != nil {
			return nil, err
		}
	}
	for _, t := range p.traces {
		p.asked = append(p.asked, t.asked(o)...)
	}
	return p, nil
}

// step returns one of the gate's steps.
func (p *plan) step(n int) (step, error) {
	t, err := p.load(p.asked[n].trace)
	return step{t, p.asked[n].index, p.options.WholeRuns}, err
}

// planOptions are as in harness.CheckOptions.
type planOptions struct {
	Filter filter
	Shard  part
	// Base is nil if the baseline is the recording.
	Base                       *base
	All, LiveWrites, WholeRuns bool
}

// changed returns the parts in which the two sides' requests differ.
func (r stepRef) changed() change.Parts { return r.trace.changed[r.index] }

// asked returns the trace's steps that the gate samples, or the one that stands for its whole run.
func (t *plannedTrace) asked(o planOptions) (refs []stepRef) {
	for i, parts := range t.changed {
		if t.unknown[i] == nil && (parts != 0 || o.All) && !t.pastFailure(i) {
			refs = append(refs, stepRef{t, i, i})
		}
	}
	if !o.WholeRuns || refs == nil {
		return refs
	}
	last := len(t.changed) - 1
	for _, ref := range refs {
		if t.failsAt > 0 {
			t.leaveUnchecked(ref.index, errors.New("a failed run has no outcome to aim for; check it without --whole-runs"))
		} else {
			t.changed[last] |= ref.changed()
		}
	}
	if t.failsAt > 0 {
		return nil
	}
	return []stepRef{{t, 0, last}}
}

// of returns another version's plan for some of the corpus's files. Its steps have this plan's
// numbers, with no trace for those in other files.
func (p *plan) of(ctx context.Context, v *version, files []string) (*plan, error) {
	other := &plan{project: p.project, grader: p.grader, version: v, options: p.options, loaded: newTraceCache(p.loaded.fewest)}
	if err := other.survey(ctx, files); err != nil {
		return nil, err
	}
	for _, ref := range p.asked {
		ref.trace = other.trace(ref.trace.id)
		other.asked = append(other.asked, ref)
	}
	return other, nil
}

// trace returns the trace with an id, or nil.
func (p *plan) trace(id string) *plannedTrace {
	at, found := slices.BinarySearchFunc(p.traces, id, func(t *plannedTrace, id string) int { return cmp.Compare(t.id, id) })
	if !found {
		return nil
	}
	return p.traces[at]
}

// load returns a trace with both sides' requests.
func (p *plan) load(t *plannedTrace) (loadedTrace, error) {
	return p.loaded.get(t, func() (loadedTrace, error) {
		trace, err := p.project.corpus.Load(t.file)
		if err != nil {
			return loadedTrace{}, err
		}
		if stampOf(t.file) != t.stamp || trace.ID != t.id || len(trace.Steps) != t.steps {
			return loadedTrace{}, fmt.Errorf("%s was replaced during the run; run the check again", t.file)
		}
		return p.prepare(trace, t)
	})
}

// eachRequest visits some sides of each of the gate's steps n, and of every step that it stands for.
func (p *plan) eachRequest(sides []gate.Side, visit func(n int, s step, side gate.Side) error) error {
	for n, ref := range p.asked {
		t, err := p.load(ref.trace)
		for index := ref.first; index <= ref.index; index++ {
			for _, side := range sides {
				if err == nil {
					err = visit(n, step{loadedTrace: t, index: index}, side)
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changedSteps counts the steps whose request differs from the baseline's.
func (p *plan) changedSteps() (n int) {
	for _, t := range p.traces {
		for _, parts := range t.changed {
			if parts != 0 {
				n++
			}
		}
	}
	return n
}

// recordedPlan returns the plan that asks every step as it was recorded.
func recordedPlan(ctx context.Context, p *project, f filter, liveWrites bool) (*plan, error) {
	v, err := recordedVersion(p)
	if err != nil {
		return nil, err
	}
	return newPlan(ctx, p, v, planOptions{Filter: f, All: true, LiveWrites: liveWrites})
}
