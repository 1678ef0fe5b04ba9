package compare

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/internal/plain"
)

// maxWaiting is how many traces of a side are held while their partners are looked for.
const maxWaiting = 256

// A source is one side of a comparison.
type source struct {
	name   string
	traces iter.Seq2[*corpus.Trace, error]
	// once means that it cannot be read again, being a pipe.
	once bool
	// seen has every id, and kept the number of steps of those that the filter picks.
	seen    map[string]bool
	kept    map[string]int
	waiting map[string]*corpus.Trace
}

func newSource(configFile, name string) *source {
	return &source{
		name: name, traces: project.Traces(configFile, name), once: project.ReadOnce(name),
		seen: map[string]bool{}, kept: map[string]int{}, waiting: map[string]*corpus.Trace{},
	}
}

func (s *source) unpaired(paired map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.kept)), func(id string) bool { return paired[id] })
}

// A pairing finds each good trace's partner. It reads the sides abreast, which is enough
// if their order is about the same, and reads them again for those that lay too far apart.
type pairing struct {
	good, bad *source
	filter    project.Filter
	found     func(good, bad *corpus.Trace)

	paired map[string]bool
	picked []project.Entry
}

func (p *pairing) run(ctx context.Context) error {
	if p.good.once && p.good.name == p.bad.name {
		return fmt.Errorf("%s can be read only once; save one side to a file", p.good.name)
	}
	p.paired = map[string]bool{}
	if err := p.abreast(ctx); err != nil {
		return err
	}
	if err := p.filter.CheckUsed(p.picked); err != nil {
		return err
	}
	if len(p.good.seen) == 1 && len(p.bad.seen) == 1 {
		for _, good := range p.good.waiting {
			for _, bad := range p.bad.waiting {
				p.pair(good, bad)
			}
		}
	}
	clear(p.good.waiting)
	clear(p.bad.waiting)
	if err := p.again(ctx); err != nil || len(p.paired) > 0 {
		return err
	}
	return fmt.Errorf("no id is in both %s (%s) and %s (%s); give runs of the same case the same id, or name two single traces",
		p.good.name, plain.FirstFew(p.good.unpaired(nil)), p.bad.name, plain.FirstFew(slices.Sorted(maps.Keys(p.bad.seen))))
}

func (p *pairing) pair(good, bad *corpus.Trace) {
	p.paired[good.ID], p.paired[bad.ID] = true, true
	delete(p.good.waiting, good.ID)
	delete(p.bad.waiting, bad.ID)
	p.found(good, bad)
}

func (p *pairing) abreast(ctx context.Context) error {
	nextGood, stopGood := iter.Pull2(p.good.traces)
	defer stopGood()
	nextBad, stopBad := iter.Pull2(p.bad.traces)
	defer stopBad()
	for more := true; more && ctx.Err() == nil; {
		good, err, moreGood := nextGood()
		if err != nil {
			return err
		}
		bad, err, moreBad := nextBad()
		if err != nil {
			return err
		}
		p.meet(p.good, good)
		p.meet(p.bad, bad)
		more = moreGood || moreBad
	}
	return ctx.Err()
}

// meet takes a side's next trace, which is nil once it has ended. The filter leaves out
// only good traces, since a bad one need not carry its partner's tags.
func (p *pairing) meet(s *source, t *corpus.Trace) {
	if t == nil || s.seen[t.ID] {
		return
	}
	s.seen[t.ID] = true
	if p.filter.Keeps(t) {
		s.kept[t.ID] = len(t.Steps)
		if s == p.good && !p.filter.Empty() {
			p.picked = append(p.picked, project.Entry{ID: t.ID, Tags: t.Tags})
		}
	} else if s == p.good {
		delete(p.bad.waiting, t.ID)
		return
	}
	switch good, bad := p.good.waiting[t.ID], p.bad.waiting[t.ID]; {
	case good != nil:
		p.pair(good, t)
	case bad != nil:
		p.pair(t, bad)
	case p.good.seen[t.ID] && p.bad.seen[t.ID]: // its partner was let go
	case len(s.waiting) < maxWaiting || p.good.once || p.bad.once:
		s.waiting[t.ID] = t
	}
}

// again reads the bad side once for each batch of good traces whose partner it has.
func (p *pairing) again(ctx context.Context) error {
	due := slices.DeleteFunc(p.good.unpaired(p.paired), func(id string) bool { return !p.bad.seen[id] })
	if len(due) == 0 {
		return nil
	}
	for t, err := range p.good.traces {
		if err != nil {
			return err
		}
		if _, isDue := slices.BinarySearch(due, t.ID); isDue && !p.paired[t.ID] {
			p.good.waiting[t.ID] = t
		}
		if len(p.good.waiting) == maxWaiting {
			if err := p.scan(ctx); err != nil {
				return err
			}
		}
	}
	return p.scan(ctx)
}

func (p *pairing) scan(ctx context.Context) error {
	for t, err := range p.bad.traces {
		if err != nil || len(p.good.waiting) == 0 || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if good := p.good.waiting[t.ID]; good != nil {
			p.pair(good, t)
		}
	}
	return nil
}
