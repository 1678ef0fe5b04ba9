package agent

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
)

const (
	// linger is how long to wait for the next of several calls that a run opens with.
	linger = 3 * time.Second
	// tailBytes is how much of a failed program's output is reported.
	tailBytes = 600
)

// A Program is the config's agent.
type Program struct {
	config.Agent
	Dir string
	// Environ is goldtape's own environment, of which little is passed on.
	Environ []string
	// KeyVariables names more variables that get a dummy key.
	KeyVariables []string
	// Learn is shown the credentials of each call.
	Learn func(http.Header, url.Values)
}

// An Opening is how a run of the program began.
type Opening struct {
	Requests []corpus.Request
	// Refused lists the hosts, and the providers' other paths, that it asked for in vain.
	Refused []string
}

// A Failure means that the program made no request for one trace.
type Failure struct{ Why string }

func (f *Failure) Error() string { return "the agent " + f.Why }

// Ran reports whether the trace was recorded from this command, so that its arguments
// and standard input are known.
func (p *Program) Ran(t *corpus.Trace) bool {
	return t.Run != nil && len(t.Run.Command) >= len(p.Command) && slices.Equal(t.Run.Command[:len(p.Command)], p.Command)
}

// Open runs the program on a trace's input, and ends it once it has made its first
// model call, or up to n that it makes at once. Errors other than a *Failure would
// meet every trace.
func (p *Program) Open(ctx context.Context, t *corpus.Trace, n int) (*Opening, error) {
	trap, err := newTrap(p.Learn)
	if err != nil {
		return nil, err
	}
	defer trap.close()
	inputFile, remove, err := WriteInput(inputOf(t))
	if err != nil {
		return nil, err
	}
	defer remove()

	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	if p.Ran(t) {
		cmd.Args = append(cmd.Args, t.Run.Command[len(p.Command):]...)
		cmd.Stdin = bytes.NewReader(t.Run.Stdin)
	}
	var output tail
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, p.environment(trap.address, inputFile), &output, &output
	cmd.WaitDelay = time.Second // a process that left the group may hold the pipes open
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("agent.command cannot be started: %w; correct it in the config", err)
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	requests, why := p.collect(ctx, trap, ended, n)
	killAll(cmd, InputVariable+"="+inputFile)
	<-ended

	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(requests) > 0:
		return &Opening{requests, trap.refusals()}, nil
	case why == "":
		why = fmt.Sprintf("ended (%s) with no model call through the SDKs' base-URL variables; if it needs a variable, list it under agent.env", cmd.ProcessState)
	}
	if refused := trap.refusals(); len(refused) > 0 {
		why += "; it was refused calls to " + strings.Join(refused[:min(3, len(refused))], ", ")
	}
	if last := strings.Join(strings.Fields(output.String()), " "); last != "" {
		why += "; its last output: " + last
	}
	return nil, &Failure{why}
}

// collect says why there are no requests, unless that is because the program ended.
func (p *Program) collect(ctx context.Context, trap *trap, ended <-chan struct{}, n int) (requests []corpus.Request, why string) {
	for wait := p.Timeout; len(requests) < n; wait = linger {
		select {
		case c := <-trap.caught:
			if c.err != nil {
				return requests, fmt.Sprintf("sent a request that cannot be read: %v", c.err)
			}
			requests = append(requests, c.request)
		case <-time.After(wait):
			return requests, fmt.Sprintf("made no model call in %v; raise agent.timeout if it starts slowly", p.Timeout)
		case <-ended:
			return requests, ""
		case <-ctx.Done():
			return nil, ""
		}
	}
	return requests, ""
}

// Asks reports whether a request holds what the user first said in the trace. It shows
// that a program which had only the Input file did read it.
func Asks(r corpus.Request, t *corpus.Trace) bool {
	turns := inputOf(t).Turns
	return len(turns) == 0 || slices.ContainsFunc(userTexts(r), func(text string) bool { return strings.Contains(text, turns[0]) })
}

// A tail keeps the end of what is written to it, in whole lines where it can: half a
// secret would not be known for one.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if excess := len(t.text) - tailBytes; excess > 0 {
		t.text = t.text[excess:]
		if _, rest, ok := bytes.Cut(t.text, []byte("\n")); ok && len(rest) > 0 {
			t.text = rest
		}
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
