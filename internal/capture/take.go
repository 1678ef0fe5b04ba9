package capture

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// Whole returns everything as one run, in the order that calls started: concurrent
// conversations and sub-agents are its threads. It returns nil if no call was answered.
// An empty id is derived from the content.
func (a *Assembler) Whole(id string) *Trace { return traceOf(id, a.attempts()) }

// Take returns one conversation as a trace, or nil if none of its calls was answered,
// and forgets it. The id is the conversation's name, or else derived from its content.
func (a *Assembler) Take(thread int) *Trace {
	taken := a.threads[thread]
	if taken == nil {
		return nil
	}
	delete(a.threads, thread)
	delete(a.named, taken.name)
	a.lost = tally(a.lost, byStart(taken.attempts))
	for _, c := range taken.attempts {
		a.pool.release(c)
		a.ends.release(c)
		a.server.release(c)
		c.listed = nil
		if a.answered[c.identity] == c {
			delete(a.answered, c.identity)
		}
		a.dropTries(c.identity, func(try *attempt) bool { return try.thread == taken })
	}
	return traceOf(taken.name, taken.attempts)
}

// Failures says why calls got no answer, in conversations already taken too. It leaves
// out tries that a retry made good. A provider's words may quote a key.
func (a *Assembler) Failures() (reasons []string) {
	for _, l := range tally(slices.Clone(a.lost), a.attempts()) {
		if l.times > 1 {
			l.reason += fmt.Sprintf(" (%d times)", l.times)
		}
		reasons = append(reasons, l.reason)
	}
	return reasons
}

type lostCalls struct {
	reason string
	times  int
}

// mostReasons bounds what a standing recorder remembers of an outage.
const mostReasons = 20

func tally(lost []lostCalls, attempts []*attempt) []lostCalls {
	for _, c := range attempts {
		if c.failure == nil || c.failure.madeGood {
			continue
		}
		if at := slices.IndexFunc(lost, func(l lostCalls) bool { return l.reason == c.failure.reason }); at >= 0 {
			lost[at].times++
		} else if len(lost) < mostReasons {
			lost = append(lost, lostCalls{c.failure.reason, 1})
		}
	}
	return lost
}

func (a *Assembler) attempts() (all []*attempt) {
	for _, t := range a.threads {
		all = append(all, t.attempts...)
	}
	return byStart(all)
}

func byStart(attempts []*attempt) []*attempt {
	slices.SortFunc(attempts, func(a, b *attempt) int {
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.order, b.order))
	})
	return attempts
}

func traceOf(id string, attempts []*attempt) *Trace {
	t, agents, lost := &Trace{ID: id}, agentNames(attempts), map[uint64]bool{}
	for _, c := range attempts {
		done := len(t.Steps)
		if f := c.failure; f != nil {
			if f.refused || f.madeGood {
				t.Events = append(t.Events, Event{Kind: "error", After: done, Agent: agents[c], Data: jsonx.Marshal(struct {
					Status  int    `json:"status,omitzero"`
					Message string `json:"message"`
					Retried bool   `json:"retried,omitzero"`
				}{f.status, f.reason, f.madeGood})})
			} else if !lost[c.identity] {
				lost[c.identity] = true
				t.Gaps = append(t.Gaps, fmt.Sprintf("a call %s: %s", placeAfter(done), f.reason))
			}
			continue
		}
		step := c.Step
		step.Agent, step.Request.Messages = agents[c], slices.Clip(step.Request.Messages)
		if from := agents[c.parent]; from != "" && step.Agent != "" && from != step.Agent {
			t.Events = append(t.Events, Event{Kind: "handoff", After: done, Agent: from, Name: step.Agent})
		}
		if len(c.unseen) > 0 {
			t.Gaps = append(t.Gaps, fmt.Sprintf("step %d leans on history that the provider holds and the recording lacks: %s", done+1, strings.Join(c.unseen, ", ")))
		}
		t.Steps = append(t.Steps, step)
	}
	if len(t.Steps) == 0 {
		return nil
	}
	if id == "" {
		t.ID = contentID(t.Steps)
	}
	return t
}

func placeAfter(steps int) string {
	if steps == 0 {
		return "before step 1"
	}
	return fmt.Sprint("after step ", steps)
}

// contentID covers the replies' own ids too, which differ between runs that read alike.
func contentID(steps []Step) string {
	sum := sha256.New()
	sum.Write(steps[0].Request.Body())
	for _, s := range steps {
		sum.Write(jsonx.Marshal(s.Response))
	}
	sum.Write(steps[len(steps)-1].Request.Body())
	return fmt.Sprintf("run-%x", sum.Sum(nil)[:8])
}
