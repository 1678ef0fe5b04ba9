package scorers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/textfile"
)

// ErrNoProgram means that an Exec scorer's program cannot be started.
var ErrNoProgram = errors.New("the scorer's program cannot be started")

// ExecOptions configure an Exec scorer.
type ExecOptions struct {
	// Command is the program and its arguments. No shell reads it.
	Command []string
	// Dir is where it runs; "" is the working directory.
	Dir string
	// Threshold, unless zero, decides by the program's score in place of its match.
	Threshold float64
	// Timeout bounds one run; the default is a minute.
	Timeout time.Duration
	// Redact, if set, removes secrets from what the program prints before any of it is quoted.
	Redact func(string) string
}

// Exec runs a program once for each distinct pair, at most one for each CPU at a time.
// The program reads {"golden", "candidate", "context"} on stdin and prints {"match",
// "score", "reason", "fault", "unsure"}, of which only match is required. A crash or any
// other output is an error, never a miss.
func Exec(o ExecOptions) Text {
	o.Timeout = cmp.Or(o.Timeout, time.Minute)
	if o.Redact == nil {
		o.Redact = func(text string) string { return text }
	}
	return &program{options: o, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

const maxProgramOutput, shownProgramStderr = 1 << 20, 1000

type program struct {
	options ExecOptions
	slots   chan struct{}
	cache   scoreCache
}

func (e *program) String() string { return "exec: " + strings.Join(e.options.Command, " ") }

func (e *program) Compare(ctx context.Context, p Pair) (Score, error) {
	if len(e.options.Command) == 0 {
		return Score{}, fmt.Errorf("%w: there is no command; name one", ErrNoProgram)
	}
	return e.cache.get(ctx, []string{p.Golden, p.Candidate, p.Context}, func() (Score, error) {
		select {
		case e.slots <- struct{}{}:
			defer func() { <-e.slots }()
			return e.run(ctx, p)
		case <-ctx.Done():
			return Score{}, ctx.Err()
		}
	})
}

func (e *program) run(ctx context.Context, p Pair) (score Score, err error) {
	limited, cancel := context.WithTimeout(ctx, e.options.Timeout)
	defer cancel()
	stdout, stderr := &tailWriter{limit: maxProgramOutput, full: cancel}, &tailWriter{limit: maxProgramOutput}
	cmd := exec.CommandContext(limited, e.options.Command[0], e.options.Command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = e.options.Dir, bytes.NewReader(append(pairObject(p).Value(), '\n')), stdout, stderr
	cmd.WaitDelay = time.Second // a child of the program may hold its pipes open
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		return Score{}, ctx.Err()
	case cmd.Process == nil && limited.Err() == nil:
		return Score{}, fmt.Errorf("%w: %w; install it, or correct the command", ErrNoProgram, err)
	case stdout.cut:
		err = errors.New("printed over 1 MB; print one JSON object, and send logs to stderr")
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		if score, err = decodeScore(stdout.data, e.options.Threshold); err == nil {
			score.Reason = e.options.Redact(score.Reason)
			return score, nil
		}
		err = fmt.Errorf(`printed %.200q, which %w; print one object such as {"match": true, "score": 0.9}`, e.options.Redact(string(stdout.data)), err)
	case limited.Err() != nil:
		err = fmt.Errorf("gave no answer within %v; have it read stdin once, print and exit", e.options.Timeout)
	default:
		err = fmt.Errorf("failed (%w); it must exit with 0, also for a miss", err)
	}
	// The cut comes last, since half a secret is no longer recognised.
	said := e.options.Redact(string(stderr.data))
	if said = strings.TrimSpace(strings.ToValidUTF8(said[max(len(said)-shownProgramStderr, 0):], "")); said != "" {
		err = fmt.Errorf("%w; its stderr ends: %s", err, said)
	}
	return Score{}, fmt.Errorf("%s %w", e.options.Command[0], err)
}

// A tailWriter keeps the last bytes written to it, and calls full, if set, when it drops any.
type tailWriter struct {
	limit int
	full  func()
	data  []byte
	cut   bool
}

func (w *tailWriter) Write(p []byte) (int, error) {
	w.data = append(w.data, p...)
	if len(w.data) > w.limit {
		w.data, w.cut = w.data[len(w.data)-w.limit:], true
		if w.full != nil {
			w.full()
		}
	}
	return len(p), nil
}

// scoreJSON is a Score as a program prints it and as the cache stores it.
type scoreJSON struct {
	Match  *bool    `json:"match"`
	Score  *float64 `json:"score"`
	Reason string   `json:"reason"`
	Fault  Fault    `json:"fault,omitzero"`
	Unsure bool     `json:"unsure,omitzero"`
}

func decodeScore(data []byte, threshold float64) (Score, error) {
	var in scoreJSON
	data, err := textfile.Decode(data)
	switch {
	case err != nil || json.Unmarshal(data, &in, jsontext.AllowInvalidUTF8(true)) != nil:
		return Score{}, errors.New("is not one JSON object with fields of the right types")
	case threshold == 0 && in.Match == nil:
		return Score{}, errors.New(`has no "match"`)
	case threshold != 0 && in.Score == nil:
		return Score{}, errors.New(`has no "score" to hold against the threshold`)
	case in.Score != nil && (*in.Score < 0 || *in.Score > 1):
		return Score{}, errors.New("has a score outside 0 to 1")
	case in.Fault != "" && in.Fault != "none" && !slices.Contains(namedFaults, in.Fault):
		return Score{}, fmt.Errorf("has a fault that is not one of %v", namedFaults)
	}
	s := Score{Reason: cmp.Or(in.Reason, "the program gave no reason"), Unsure: in.Unsure}
	if in.Score != nil {
		s.Score = *in.Score
	} else if *in.Match {
		s.Score = 1
	}
	s.Match = s.Score >= threshold
	if threshold == 0 {
		s.Match = *in.Match
	}
	if !s.Match && in.Fault != "none" {
		s.Fault = in.Fault
	}
	return s, nil
}
