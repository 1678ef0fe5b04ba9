package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/internal/play"
)

// A watchedRun plays a golden to the changed program, and keeps the request that it makes
// for each step.
type watchedRun struct {
	*recordedRun
	observed []change.Observation
	// held has one copy of each message, since the observations last for the whole check.
	held map[string]jsontext.Value
	// heard holds the names of the hooks that were called.
	heard sync.Map
}

func (w *watchedRun) Call(ctx context.Context, call play.Call) (play.Answer, error) {
	w.heard.Store(call.Name, true)
	return w.recordedRun.Call(ctx, call)
}

// unheard names a hook that the recording called and this run did not, or is nil. The
// program may have found a way around it, which shows only afterwards. That is likely, and
// grave, if the model asked for the call, it writes, and no sandbox held the program.
func (w *watchedRun) unheard(renames map[string]string, isWrite func(string) bool, confined bool) (grave bool, err error) {
	for _, call := range play.Calls(w.trace) {
		name := cmp.Or(renames[call.Name], call.Name)
		if _, heard := w.heard.Load(name); heard || call.Inner || call.IsMCPListing() {
			continue
		}
		switch {
		case call.Host() != "" && !isWrite(name):
		case confined || call.Host() != "":
			err = fmt.Errorf("it no longer calls %s", name)
		default:
			err = fmt.Errorf("the hook on %s was never called; if the agent now gets there without it, that ran for real", name)
			if call.Kind == play.Tool && isWrite(name) {
				return true, err
			}
		}
	}
	return false, err
}

func (w *watchedRun) Model(_ context.Context, request corpus.Request, agent string) (corpus.Response, error) {
	p, err := w.pair(request, agent)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		// A call that was added may have been taken for the step that this one stands for.
		for i, o := range w.observed {
			if o.Request.API != "" && w.matcher.Closer(o.Index, request, o.Request) {
				w.observed[i].Request = w.keep(request, o.Index)
				break
			}
		}
		return corpus.Response{}, err
	}
	o := change.Observation{Index: p.index}
	if !p.exact {
		o.Request = w.keep(request, p.index)
	}
	w.observed = append(w.observed, o)
	return w.reply(p, request)
}

func (w *watchedRun) keep(r corpus.Request, index int) corpus.Request {
	r = w.matcher.Align(r, w.matcher.Recorded(index))
	r.System, r.Tools, r.Params = w.hold(r.System), w.hold(r.Tools), w.hold(r.Params)
	for i, message := range r.Messages {
		r.Messages[i] = w.hold(message)
	}
	return r
}

func (w *watchedRun) hold(v jsontext.Value) jsontext.Value {
	if _, known := w.held[string(v)]; !known {
		w.held[string(v)] = slices.Clone(v)
	}
	return w.held[string(v)]
}

// observations are in the order of the steps.
func (w *watchedRun) observations() []change.Observation {
	return slices.SortedFunc(slices.Values(w.observed), func(a, b change.Observation) int { return cmp.Compare(a.Index, b.Index) })
}

// whyIncomplete says why some steps were not seen, given how the run ended, or is nil if all were.
func (w *watchedRun) whyIncomplete(ending error) error {
	unused := w.matcher.Unused()
	switch {
	case len(unused) == 0:
		return nil
	case ending != nil:
		return ending
	}
	if name := play.HiddenSteps(w.trace)[unused[0]]; name != "" {
		return fmt.Errorf("step %d is made inside %s, %w", unused[0]+1, name, errHidden)
	}
	return fmt.Errorf("the agent ended without making step %d", unused[0]+1)
}

var errHidden = errors.New("which is answered from the tape and does not run")
