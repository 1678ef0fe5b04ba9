package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// announceWait is for hooks in another process, such as an MCP proxy, which race with a model call.
const announceWait = 2 * time.Second

const liveHint = "mark it `live: true` under tools, and for a write pass --live-writes too"

// ErrNoHooks means that the program got no reply, since nothing shows that it could not act on one.
var ErrNoHooks = errors.New("the agent gets no reply")

// Unhooked means that a reply was withheld, since the program would have run a tool for real.
type Unhooked struct {
	Tool string
	// Bypassed means that it has a hook, which the recorded run went around.
	Bypassed bool
}

func (u *Unhooked) Error() string {
	if u.Bypassed {
		return fmt.Sprintf("a reply that calls %s was withheld, since the recorded run got its result without calling its hook; call the hooked function and record again, or if that result was a refusal, have tool_errors match it", u.Tool)
	}
	return fmt.Sprintf("a reply that calls %s was withheld, since that tool has no hook; hook it, or if it may run for real, %s", u.Tool, liveHint)
}

// A guard decides what a program may be told, from the hooks that it announces in this run.
type guard struct {
	// needless means that the sandbox holds the program, and the tape has its HTTP calls.
	needless bool
	// required lists the recording's hooks, under their present names.
	required []string
	// bypassed lists those of them that guard nothing.
	bypassed []string
	live     func(string) bool

	once   sync.Once
	denied error

	mu        sync.Mutex
	announced map[string]bool
	// grown is closed and replaced at each announcement.
	grown chan struct{}
}

func newGuard(t *corpus.Trace, p *Program, live func(string) bool) *guard {
	g := &guard{live: live, announced: map[string]bool{}, grown: make(chan struct{})}
	if t.Run == nil || len(t.Run.Hooks) == 0 {
		return g
	}
	g.required = slices.Clone(t.Run.Hooks)
	for _, e := range t.Events {
		if e.Kind == corpus.EventTool && jsonx.Members(e.Data).String("kind") == string(play.Effect) && (play.Call{Kind: play.Effect, Name: e.Name}).Host() == "" {
			g.required = append(g.required, e.Name)
		}
	}
	for i, name := range g.required {
		g.required[i] = cmp.Or(p.Renames[name], name)
	}
	for _, name := range play.Bypassed(t, p.ToolErrors) {
		g.bypassed = append(g.bypassed, cmp.Or(p.Renames[name], name))
	}
	slices.Sort(g.required)
	g.required = slices.Compact(g.required)
	return g
}

func (g *guard) announce(names []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, name := range names {
		g.announced[name] = true
	}
	close(g.grown)
	g.grown = make(chan struct{})
}

func (g *guard) hooked() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.required)+len(g.announced) > 0
}

func (g *guard) isLive(tool string) bool { return g.live != nil && g.live(tool) }

// admit decides once for the whole run. A recording with no hooks admits nothing: with no
// list to hold the program to, a hook that was removed could not be noticed.
func (g *guard) admit(ctx context.Context) error {
	g.once.Do(func() {
		if g.needless {
			return
		}
		if len(g.required) == 0 {
			g.denied = fmt.Errorf("%w: the trace was not recorded with hooks, so nothing says which it needs; hook its tools and effects, and record the trace again", ErrNoHooks)
		} else if missing := g.missing(ctx, g.required); len(missing) > 0 {
			g.denied = fmt.Errorf("%w: the recording had a hook on %s, which was not announced before the first model call; put it back, name a renamed one with `was:`, or record the trace again", ErrNoHooks, strings.Join(missing, ", "))
		}
	})
	return g.denied
}

// deliver fails if a reply asks for a tool that is neither hooked nor live.
func (g *guard) deliver(ctx context.Context, api wire.API, reply corpus.Response) error {
	if g.needless {
		return nil
	}
	tools := slices.DeleteFunc(demands(api, reply), g.isLive)
	if missing := g.missing(ctx, tools); len(missing) > 0 {
		return &Unhooked{Tool: missing[0]}
	}
	for _, tool := range tools {
		if slices.Contains(g.bypassed, tool) {
			return &Unhooked{Tool: tool, Bypassed: true}
		}
	}
	return nil
}

// demands names the tools that a reply calls, in the further choices of a request for several too.
func demands(api wire.API, reply corpus.Response) (tools []string) {
	messages, extra := slices.Clone(reply.Messages), jsonx.Members(reply.Extra)
	for list, member := range map[string]string{"choices": "message", "candidates": "content"} {
		for _, choice := range jsonx.Elements(extra.Get(list)) {
			if message := jsonx.Members(choice).Get(member); message != nil {
				messages = append(messages, message)
			}
		}
	}
	for _, message := range messages {
		for _, call := range api.Read(message).Calls {
			tools = append(tools, call.Name)
		}
	}
	return tools
}

// missing returns the names that are still not announced after a short wait.
func (g *guard) missing(ctx context.Context, names []string) []string {
	ctx, cancel := context.WithTimeout(ctx, announceWait)
	defer cancel()
	names = slices.Clone(names)
	for {
		g.mu.Lock()
		names = slices.DeleteFunc(names, func(name string) bool { return g.announced[name] })
		grown := g.grown
		g.mu.Unlock()
		if len(names) == 0 || ctx.Err() != nil {
			return names
		}
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
}
