// Goldtape replays golden traces of an LLM agent against a new prompt or model, and
// tells noise from regression. This package turns flags into calls and errors into an
// exit status; it may import every other.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/plain"
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// An app is what the commands share.
type app struct {
	stdout, stderr io.Writer
	// config is the --config flag, and empty for the default.
	config string
	// exit is the status of a command that has run to its end.
	exit int
}

func run(args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	root := a.root()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if err == nil {
		return a.exit
	}
	a.warn("goldtape: %s", strings.TrimSpace(err.Error()))
	exit := exitFor(err)
	if exit == harness.ExitRegressed {
		a.warn(tamperHint)
	}
	return exit
}

func exitFor(err error) int {
	if _, tampered := errors.AsType[*corpus.TamperError](err); tampered {
		return harness.ExitRegressed
	}
	return harness.ExitError
}

func (a *app) root() *cobra.Command {
	var dir string
	root := &cobra.Command{
		Use:   "goldtape",
		Short: "Tell whether a prompt or model change broke an LLM agent",
		Long: `goldtape replays golden traces against a new prompt or model, and tells
provider noise from real regressions. Tools are answered from the recording.

Exit status: 0 pass, 1 regressed or tampered, 2 error, 3 inconclusive.`,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if dir == "" {
				return nil
			}
			return os.Chdir(dir)
		},
	}
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().StringVar(&a.config, "config", "", "read the config from `FILE` (default goldtape.yaml)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.initCommand(), a.recordCommand(), a.mcpCommand(), a.importCommand(), a.listCommand(), a.showCommand(),
		a.checkCommand(), a.mergeCommand(), a.approveCommand(), a.bisectCommand(), a.calibrateCommand(), a.githubCommand(),
		a.replayCommand(), a.viewCommand(), a.compareCommand(), a.forkCommand(), a.blameCommand(), a.scoreCommand(),
		a.signCommand(), a.verifyCommand(), a.sealCommand(), a.versionCommand(),
	)
	a.addCompletions(root)
	return root
}

// say and warn print lines that may hold anyone's text.
func (a *app) say(format string, args ...any)  { printPlain(a.stdout, format, args) }
func (a *app) warn(format string, args ...any) { printPlain(a.stderr, format, args) }

func printPlain(w io.Writer, format string, args []any) {
	fmt.Fprintln(w, plain.Block(fmt.Sprintf(format, args...), ""))
}

// interruptible is cancelled by the first Ctrl-C or SIGTERM. A second ends the process.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// needs is cobra.MinimumNArgs(1) with a message that says what is missing.
func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name %s: %s", what, cmd.UseLine())
		}
		return nil
	}
}
