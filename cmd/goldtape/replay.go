package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/reporters/console"
)

func (a *app) replayCommand() *cobra.Command {
	var o harness.ReplayOptions
	var pause bool
	p := &console.Replay{Console: a.print}
	cmd := &cobra.Command{
		Use:   "replay TRACE",
		Short: "Go through a recording with no model call, and see where the agent departs from it",
		Long: `Replay goes through a recording with no model call. With agent.command it runs the
program on the recorded replies, with tools answered from the tape, and names the
first point at which it departs from the recording.

Exit status: 0 reproduced, 1 departed, 2 error, 3 it could not safely be given a reply.`,
		Args: cobra.MatchAll(needs("a trace's id or file"), cobra.MaximumNArgs(1)),
		RunE: interruptible(func(cmd *cobra.Command, names []string) error {
			if cmd.Flags().Changed("until") && o.Until < 1 {
				return errors.New("--until takes a step, counted from 1")
			}
			if pause && (p.AsJSON || !term.IsTerminal(int(os.Stdin.Fd()))) {
				return errors.New("--step waits for Enter, so it needs a terminal and does not go with --json; to stop at a step, use --until N")
			}
			o.Config, o.Trace = a.config, names[0]
			o.Each = func(ctx context.Context, m result.Moment) error {
				p.Moment(m)
				if m.Step == 0 {
					return nil
				}
				if pause {
					a.awaitEnter(ctx)
				}
				return ctx.Err()
			}
			done, err := harness.Replay(cmd.Context(), o)
			if err != nil && cmd.Context().Err() != nil {
				return errors.New("the replay was interrupted")
			} else if err != nil {
				return err
			}
			a.exit = done.Exit
			p.End(done)
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&pause, "step", false, "wait for Enter after each step")
	flags.IntVar(&o.Until, "until", 0, "stop at step `N`")
	flags.BoolVar(&o.NoAgent, "no-agent", false, "walk the recording without running agent.command")
	flags.BoolVar(&o.LiveWrites, "live-writes", false, "let tools that are marked live run although they write")
	flags.BoolVar(&p.Full, "full", false, "print prompts and results whole")
	flags.BoolVar(&p.AsJSON, "json", false, "print the result as JSON")
	return cmd
}

func (a *app) awaitEnter(ctx context.Context) {
	fmt.Fprint(a.print.Err, "Enter to go on, Ctrl-C to stop ")
	entered := make(chan struct{})
	go func() { _, _ = bufio.NewReader(os.Stdin).ReadString('\n'); close(entered) }()
	select {
	case <-entered:
	case <-ctx.Done():
	}
}
