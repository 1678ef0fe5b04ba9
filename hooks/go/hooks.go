// Package hooks puts a Go agent's tools and other effects on goldtape's tape. While
// goldtape records, a wrapped function runs and its result is kept. In a replay it is
// answered from the tape and does not run. Outside goldtape the wrappers return the
// function itself.
//
//	import hooks "github.com/goldtape/goldtape/hooks/go"
//
//	var charge = hooks.Tool("charge", func(ctx context.Context, o Order) (Receipt, error) { ... })
//
// It is linked into users' programs, so it imports only the standard library.
package hooks

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// Tool wraps a function that the model calls by this name. In should marshal to the
// model's arguments: tag optional fields omitzero, and context `json:"-"`. If In is not an
// object it is taped as {"input": ...}.
//
// Wrap before the first model call, since goldtape answers only a program whose hooks it
// knows. A replayed error matches, with errors.Is, the sentinel that the recorded one did.
func Tool[In, Out any](name string, fn func(context.Context, In) (Out, error), sentinels ...error) func(context.Context, In) (Out, error) {
	return wrap(hook{Kind: "tool", Name: name, sentinels: sentinels}, fn)
}

// Effect is Tool for code that the model does not call by name, such as a retriever or
// the mailing of a reply.
func Effect[In, Out any](name string, fn func(context.Context, In) (Out, error), sentinels ...error) func(context.Context, In) (Out, error) {
	return wrap(hook{Kind: "effect", Name: name, sentinels: sentinels}, fn)
}

// Now is time.Now, or in a replay the recorded time.
func Now(ctx context.Context) time.Time {
	return ambient(ctx, hook{Kind: "clock", Name: "now"}, time.Now)
}

// Random is a number in [0, 1), or in a replay the recorded one. For many numbers, seed a
// generator from it.
func Random(ctx context.Context) float64 {
	return ambient(ctx, hook{Kind: "random", Name: "random"}, rand.Float64)
}

type hook struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	sentinels []error
}

func wrap[In, Out any](h hook, fn func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	if !active() {
		return fn
	}
	post("/hello", map[string]any{"protocol": 1, "hooks": []hook{h}})
	return func(ctx context.Context, in In) (Out, error) {
		// A replay skips the outer function, so an entry for this call would be left over and
		// be served to a later one. In a replay the outer one is live, and this one must ask.
		if nested(ctx) && !replaying {
			return fn(ctx, in)
		}
		return call(ctx, h, in, fn)
	}
}

// ambient does not announce itself: a taped clock is no sign that a program's effects are hooked.
func ambient[Out any](ctx context.Context, h hook, read func() Out) Out {
	if !active() || nested(ctx) {
		return read()
	}
	out, err := call(ctx, h, struct{}{}, func(context.Context, struct{}) (Out, error) { return read(), nil })
	if err != nil {
		fail("%s was answered with an error: %v", h.Name, err)
		return read()
	}
	return out
}

func call[In, Out any](ctx context.Context, h hook, in In, fn func(context.Context, In) (Out, error)) (out Out, err error) {
	arguments, err := argumentsOf(in)
	if err != nil {
		fail("the arguments of %s are not JSON: %v; tag such a field `json:\"-\"`", h.Name, err)
		return fn(ctx, in)
	}
	a, ok := post("/call", map[string]any{"kind": h.Kind, "name": h.Name, "arguments": arguments})
	switch {
	case !ok:
	case a.Action == "run" && a.ID != nil:
		return run(ctx, h, *a.ID, in, fn)
	case a.Action == "return" && a.Value != nil:
		if out, err = decode[Out](a.Value); err == nil {
			return out, nil
		}
		fail("the taped result of %s does not fit %T: %v", h.Name, out, err)
	case a.Action == "raise" && a.Error != nil:
		return out, h.revive(a.Error)
	default:
		fail("the answer to %s is not of protocol 1", h.Name)
	}
	return fn(ctx, in)
}

func run[In, Out any](ctx context.Context, h hook, id int64, in In, fn func(context.Context, In) (Out, error)) (Out, error) {
	running := new(atomic.Bool)
	running.Store(true)
	// This stands if fn panics. Recovering to learn more would lose the panic's stack.
	result := map[string]any{"id": id, "error": &Error{Type: "panic", Message: h.Name + " panicked"}}
	defer func() {
		running.Store(false)
		post("/result", result)
	}()
	out, err := fn(context.WithValue(ctx, runningKey{}, running), in)
	if err != nil {
		result["error"] = h.describe(err)
	} else {
		result = map[string]any{"id": id, "value": encode(h.Name, out)}
	}
	return out, err
}

type runningKey struct{}

// nested reports whether ctx came from a hooked function that is still running.
func nested(ctx context.Context) bool {
	running, ok := ctx.Value(runningKey{}).(*atomic.Bool)
	return ok && running.Load()
}

// Memory marks a write to the agent's memory, as a place to fork from. It stores nothing:
// wrap a write that outlives the process in Effect too.
func Memory(ctx context.Context, name string, data any) { mark(ctx, "memory", name, data) }

// Handoff marks that the named agent takes over.
func Handoff(ctx context.Context, to string, data any) { mark(ctx, "handoff", to, data) }

// Checkpoint marks a named state and returns the one to go on with, which a fork may have changed.
func Checkpoint[State any](ctx context.Context, name string, state State) State {
	given := mark(ctx, "checkpoint", name, state)
	if given == nil {
		return state
	}
	next, err := decode[State](given)
	if err != nil {
		fail("the state for checkpoint %s does not fit %T: %v", name, state, err)
		return state
	}
	return next
}

// mark skips a mark inside a hooked function, which a replay would never reach.
func mark(ctx context.Context, kind, name string, data any) json.RawMessage {
	if !active() || nested(ctx) {
		return nil
	}
	a, _ := post("/mark", map[string]any{"kind": kind, "name": name, "data": encode(fmt.Sprint(kind, " ", name), data)})
	return a.State
}
