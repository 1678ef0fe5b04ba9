package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/internal/provider"
	"github.com/goldtape/goldtape/scorers"
)

// baselines makes the requests of a base. Its plan has the base's candidate and agent
// under the run's rules, and no traces.
type baselines struct {
	*plan
	config *config.Config
	// together means that both sides are asked of one provider.
	together bool
	// runComparer is for whole runs, and knows the tools by the base's names.
	runComparer *scorers.Comparer
	// tested is nil unless the base is trusted.
	tested *testedFiles
}

// learn readies the base's requests for the plan of a run with the config c.
func (b *base) learn(p *plan, c *config.Config) *baselines {
	if b == nil || b.own == nil {
		return nil
	}
	at, err := atCommit(c, b.own, p.options.LiveWrites)
	if err != nil {
		b.fallBack(err)
		return nil
	}
	at.Corpus, at.Agent = realPath(c.Path(c.Corpus)), b.own.Agent
	at.Agent.Command = slices.Clone(at.Agent.Command)
	for i, word := range at.Agent.Command {
		at.Agent.Command[i] = b.moved(word)
	}
	ch, err := change.Load(at, p.redactor)
	if err = cmp.Or(err, b.holdsFiles(at), b.holdsAgent(at, p.options.Setup)); err != nil {
		b.fallBack(err)
		return nil
	}
	b.baselines = &baselines{
		plan:   &plan{change: ch, comparer: p.comparer, redactor: p.redactor, options: p.options, agent: newObserver(at, p.redactor)},
		config: at, together: change.SamePlace(*cmp.Or(at.Candidate.Provider, &c.Provider), *cmp.Or(c.Candidate.Provider, &c.Provider)),
	}
	if b.Trusted {
		b.baselines.tested = b.testedFiles(c, ch, p.change)
	}
	if agent := b.baselines.agent; agent != nil {
		for i, entry := range agent.Environ {
			if name, value, _ := strings.Cut(entry, "="); strings.HasSuffix(name, "PATH") {
				folders := filepath.SplitList(value)
				for k := range folders {
					folders[k] = b.moved(folders[k])
				}
				agent.Environ[i] = name + "=" + strings.Join(folders, string(filepath.ListSeparator))
			}
		}
	}
	return b.baselines
}

// moved turns an absolute path in the working tree into the base's, if it has that file.
func (b *base) moved(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	if rel, inside := under(b.checkout, name); inside && exists(filepath.Join(b.tree, rel)) {
		return filepath.Join(b.tree, rel)
	}
	return name
}

// holdsFiles refuses a file that both sides would share: an edit to it would be no change.
func (b *base) holdsFiles(c *config.Config) error {
	for _, file := range c.Candidate.Files() {
		if _, inside := under(b.tree, c.Path(file)); !inside {
			return fmt.Errorf("%s is not one of its files", file)
		}
	}
	return nil
}

// holdsAgent refuses, for the same reason, a program that may be installed from the change.
func (b *base) holdsAgent(c *config.Config, setup string) error {
	ours := func(word string) bool {
		module := strings.ReplaceAll(word, ".", "/")
		return slices.ContainsFunc([]string{word, module, module + ".py"}, func(name string) bool {
			_, inside := under(b.tree, c.Path(name))
			return inside && exists(c.Path(name))
		})
	}
	if command := c.Agent.Command; len(command) > 0 && setup == "" && !slices.ContainsFunc(command, ours) {
		return fmt.Errorf("agent.command names none of its files; pass --setup with the command that builds or installs %s there", filepath.Base(command[0]))
	}
	return nil
}

// redirect asks the baseline of the provider that the base's candidate has.
func (b *base) redirect(s *sampler) {
	if b == nil || b.baselines == nil || s.clients == nil {
		return
	}
	if b.baselines.together {
		s.clients[gate.Baseline] = s.clients[gate.Candidate]
	} else if other := b.baselines.config.Candidate.Provider; other != nil {
		s.clients[gate.Baseline] = provider.New(*other, os.Getenv)
	}
}

// watch runs the base's agent for a trace. If it fails, the trace keeps its recorded baseline.
func (b *baselines) watch(ctx context.Context, trace *corpus.Trace, t *plannedTrace) error {
	if b == nil || b.agent == nil || len(trace.Steps) == 0 {
		return nil
	}
	if b.agent.broken() {
		t.baseFailed = errAgentBroken
		return nil
	}
	var seen plannedTrace
	err := b.observe(ctx, trace, &seen)
	if err != nil && (ctx.Err() != nil || !ofOneTrace(err) && !b.agent.broken()) {
		return fmt.Errorf("at the base: %w", err)
	}
	t.baseObserved, t.baseFailed = seen.observed, err
	return nil
}

// apply returns a trace's baselines, and makes each candidate's Changed relative to them.
// A step whose request at the base is unknown keeps the recorded one.
func (b *baselines) apply(trace *corpus.Trace, t *plannedTrace, candidates []change.Step) []change.Step {
	if b == nil || t.baseFailed != nil {
		return nil
	}
	steps, _ := b.change.Apply(trace, t.baseObserved) // a base whose globs clash has no requests
	for i, s := range steps {
		if s.Unknown != nil {
			steps[i] = change.Step{Request: trace.Steps[i].Request}
		}
		now := &candidates[i]
		between := change.Between(steps[i], *now, b.together)
		now.Changed, now.Ahead = between, between != 0 && between&now.Changed == 0
		now.Unknown = cmp.Or(now.Unknown, b.tested.bypassed(trace, i))
	}
	return steps
}

// warnings says where the baseline may not be the base's.
func (b *base) warnings(traces []*plannedTrace, changed bool) []string {
	if b == nil {
		return nil
	}
	notes := b.notes
	failed := slices.DeleteFunc(slices.Clone(traces), func(t *plannedTrace) bool { return t.baseFailed == nil })
	if at := slices.IndexFunc(failed, func(t *plannedTrace) bool { return !errors.Is(t.baseFailed, errAgentBroken) }); at >= 0 {
		notes = append(notes, fmt.Sprintf("The base's agent did not run for %s, where the baseline is the recording; --setup can install what it needs. In %s: %s.",
			plain.Count(len(failed), "trace"), failed[at].id, b.tidy(failed[at].baseFailed)))
	}
	if !changed && len(b.touched) > 0 && slices.ContainsFunc(traces, (*plannedTrace).departsAtBase) {
		notes = append(notes, "The agent asks the same at the base as here, though not as recorded. If it loads its code from an installed package, the base's code did not run: install that with --setup.")
	}
	return notes
}

func (t *plannedTrace) departsAtBase() bool {
	return slices.ContainsFunc(t.baseObserved, func(o change.Observation) bool { return o.Request.API != "" })
}
