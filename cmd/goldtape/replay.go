package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) replayCommand() *cobra.Command {
	var o harness.ReplayOptions
	p := &replayPrinter{app: a}
	cmd := &cobra.Command{
		Use:   "replay TRACE",
		Short: "Go through a recording with no model call, and see where the agent departs from it",
		Long: `Replay goes through a recording with no model call. With agent.command it runs the
program on the recorded replies, with tools answered from the tape, and names the
first point at which it departs from the recording.

Exit status: 0 reproduced, 1 departed, 2 error, 3 it could not safely be given a reply.`,
		Args: cobra.MatchAll(needs("a trace's id or file"), cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, names []string) error {
			if cmd.Flags().Changed("until") && o.Until < 1 {
				return errors.New("--until takes a step, counted from 1")
			}
			if p.pause && (p.asJSON || !term.IsTerminal(int(os.Stdin.Fd()))) {
				return errors.New("--step waits for Enter, so it needs a terminal and does not go with --json; to stop at a step, use --until N")
			}
			ctx, stop := interruptible()
			defer stop()
			o.Config, o.Trace, o.Each = a.config, names[0], p.moment
			done, err := harness.Replay(ctx, o)
			if err != nil && ctx.Err() != nil {
				return errors.New("the replay was interrupted")
			} else if err != nil {
				return err
			}
			a.exit = done.Exit
			return p.conclude(done)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&p.pause, "step", false, "wait for Enter after each step")
	flags.IntVar(&o.Until, "until", 0, "stop at step `N`")
	flags.BoolVar(&o.NoAgent, "no-agent", false, "walk the recording without running agent.command")
	flags.BoolVar(&o.LiveWrites, "live-writes", false, "let tools that are marked live run although they write")
	flags.BoolVar(&p.full, "full", false, "print prompts and results whole")
	flags.BoolVar(&p.asJSON, "json", false, "print the result as JSON")
	return cmd
}

// A replayPrinter shows the moments of a replay as they come, or keeps them for JSON.
type replayPrinter struct {
	*app
	pause, full, asJSON bool

	recorded []shownStep
	steps    []shownStep
	events   []replayedEvent
	prompt   string
}

type replayedEvent struct {
	Kind    corpus.EventKind `json:"kind"`
	After   int              `json:"after"`
	Name    string           `json:"name,omitzero"`
	Data    jsontext.Value   `json:"data,omitzero"`
	Inexact bool             `json:"inexact,omitzero"`
}

func (p *replayPrinter) moment(ctx context.Context, m result.Moment) error {
	if e := m.Event; m.Step == 0 {
		if p.events = append(p.events, replayedEvent{e.Kind, e.After, e.Name, e.Data, m.Inexact}); !p.asJSON {
			p.printEvent(m)
		}
		return nil
	}
	if p.recorded == nil {
		p.recorded = shownOf(m.Trace).Steps
	}
	if p.steps = append(p.steps, p.recorded[m.Step-1]); !p.asJSON {
		p.printStep(m.Trace.Steps[m.Step-1].Request, p.recorded[m.Step-1])
	}
	if !p.pause {
		return ctx.Err()
	}
	fmt.Fprint(p.stderr, "Enter to go on, Ctrl-C to stop ")
	entered := make(chan struct{})
	go func() { _, _ = bufio.NewReader(os.Stdin).ReadString('\n'); close(entered) }()
	select {
	case <-entered:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (p *replayPrinter) printStep(request corpus.Request, s shownStep) {
	if prompt := request.Prompt(); prompt != p.prompt {
		p.prompt = prompt
		p.printEntry("", "system", brief(prompt, p.full))
	}
	for _, text := range newUserTexts(request) {
		p.printEntry("", "user", text)
	}
	// Where a branch's results once came from would read as said of this replay.
	s.ToolCalls = slices.Clone(s.ToolCalls)
	for k := range s.ToolCalls {
		s.ToolCalls[k].Source = ""
	}
	p.app.printStep(s, p.full)
}

func (p *replayPrinter) printEvent(m result.Moment) {
	e, data := m.Event, jsonx.Members(m.Event.Data)
	label, text := "event", fmt.Sprintf("%s %s %s", e.Kind, e.Name, string(e.Data))
	if e.Kind == corpus.EventTool && data.Get("kind") != nil {
		label, text = "tape", fmt.Sprintf("%s %s returns %s", e.Name, string(data.Get("arguments")), string(data.Get("value")))
		if raised := data.Object("error"); raised != nil {
			text = fmt.Sprintf("%s %s raises %s", e.Name, string(data.Get("arguments")), raised.String("message"))
		}
	}
	if m.Inexact {
		text = "(inexact) " + text
	}
	p.printEntry("", label, brief(text, p.full))
}

func (p *replayPrinter) conclude(done *result.Replayed) error {
	if p.asJSON {
		return p.printJSON(struct {
			*result.Replayed
			Steps  []shownStep     `json:"steps"`
			Events []replayedEvent `json:"events"`
		}{done, p.steps, p.events})
	}
	id, d := plain.Line(done.ID), done.Departure
	if d == nil {
		p.say("\n%s: %s %d of %d steps", id, done.Verdict, len(p.steps), len(p.recorded))
		return nil
	}
	place := fmt.Sprint("at step ", d.Step)
	if d.Step == 0 {
		place = "before step 1"
	}
	p.say("\n%s: %s %s: %s", id, done.Verdict, place, plain.Line(d.Reason))
	if d.Diff != "" {
		p.say("%s", strings.TrimSuffix(d.Diff, "\n"))
	}
	if done.Verdict == result.Refused {
		p.say("To walk the recording without the program, pass --no-agent.")
	}
	return nil
}
