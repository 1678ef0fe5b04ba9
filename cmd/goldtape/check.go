package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/reporters"
)

// reportFlags say where a Result goes.
type reportFlags struct {
	asJSON                bool
	junit, markdown, html string
	// samples are a check's, for the HTML report.
	samples *harness.SampleLog
}

func (reports *reportFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&reports.asJSON, "json", false, "print the result as JSON")
	flags.StringVar(&reports.junit, "junit", "", "write JUnit XML to `FILE`")
	flags.StringVar(&reports.markdown, "markdown", "", "write a markdown report to `FILE`")
	flags.StringVar(&reports.html, "html", "", "write a self-contained web page to `FILE`")
}

func (a *app) checkCommand() *cobra.Command {
	var o harness.CheckOptions
	var reports reportFlags
	var params []string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Replay the corpus against the candidate and judge every step",
		Long: `Check asks the model each golden step whose request the candidate changes, with the
golden's own history, and samples the old request too as a control.
No tool is run, unless the config marks it live.

Exit status: 0 pass, 1 regressed or tampered, 2 error, 3 inconclusive.`,
		Example: `  goldtape check --junit junit.xml --markdown report.md
  goldtape check --model gpt-4o-mini --param temperature=0 --tag refunds`,
		Args: func(_ *cobra.Command, args []string) error {
			// A flag whose value is optional takes one only after "=".
			if len(args) == 1 && o.Explain == harness.ExplainSinceBase {
				o.Explain = args[0]
			} else if len(args) > 0 {
				return fmt.Errorf("check takes no arguments; to check one trace, use --id %s", args[0])
			}
			return nil
		},
		RunE: func(*cobra.Command, []string) error {
			o.Config, o.Params = a.config, map[string]string{}
			for _, param := range params {
				name, value, ok := strings.Cut(param, "=")
				if !ok {
					return fmt.Errorf("--param %s has no value; write it as %[1]s=VALUE, or %[1]s=null to remove it", param)
				}
				o.Params[name] = value
			}
			if dryRun {
				return a.estimate(o, reports.asJSON)
			}
			return a.check(o, reports)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Prompt, "prompt", "", "test the system prompt in `FILE`")
	flags.StringVar(&o.User, "user", "", "test the template of user messages in `FILE`")
	flags.StringVar(&o.Model, "model", "", "test another `MODEL`")
	flags.StringVar(&o.API, "api", "", "ask the candidate on another `API`: openai-chat, openai-responses, anthropic-messages or gemini")
	flags.StringArrayVar(&params, "param", nil, "test a parameter as `NAME=VALUE`; null removes it; repeatable")
	flags.StringVar(&o.Tools, "tools", "", "test the tool definitions in a JSON or YAML `FILE`")
	flags.StringVar(&o.Base, "base", "", "take the baseline from the merge base of `REF` and HEAD")
	flags.BoolVar(&o.TrustBase, "trust-base", false, "take the goldens and the gate's settings from there too")
	flags.StringVar(&o.Setup, "setup", "", "run the shell `COMMAND` in the base's files, before its agent")
	filterFlags(flags, &o.Filter)
	flags.StringVar(&o.Shard, "shard", "", "check part `I/N` of the traces, and leave the run's verdict to merge")
	flags.BoolVar(&o.All, "all", false, "ask unchanged requests too, and fail on drift")
	flags.BoolVar(&o.Strict, "strict", false, "fail on shifted and changed steps too")
	flags.BoolVar(&o.WholeRuns, "whole-runs", false, "sample whole runs, with tools on tape, and judge their outcomes")
	flags.BoolVar(&o.NoControl, "no-control", false, "compare with the goldens alone, if the baseline's model is retired")
	flags.BoolVar(&o.LiveWrites, "live-writes", false, "let live tools write, and the provider run remote tools")
	flags.StringVar(&o.BaseURL, "base-url", "", "use the provider at `URL`")
	flags.IntVar(&o.Concurrency, "concurrency", 0, "keep at most `N` calls in flight")
	flags.IntVar(&o.MaxCalls, "max-calls", 0, "make at most `N` model calls")
	flags.IntVar(&o.MaxTokens, "max-tokens", 0, "stop calling once `N` tokens are used")
	flags.Float64Var(&o.MaxCost, "max-cost", 0, "stop calling once `AMOUNT` is spent, at the prices in the config")
	flags.BoolVar(&dryRun, "dry-run", false, "estimate the calls, tokens and cost, and call no model")
	flags.Uint64Var(&o.Seed, "seed", 0, "fix the sweep's order and the placebos with the number `N`")
	flags.StringVar(&o.Journal, "journal", "", "write the samples to `FILE` (default: under .goldtape/samples)")
	flags.BoolVar(&o.Resume, "resume", false, "go on from the samples of the last run, or of --journal")
	flags.BoolVar(&o.Reuse, "reuse", false, "reuse the verdict of an earlier run with the same requests, goldens and settings")
	flags.StringVar(&o.Samples, "samples", "", "score the samples saved in `FILE`, with no model call")
	explainFlag(cmd, &o.Explain)
	reports.register(flags)
	return cmd
}

func (a *app) check(o harness.CheckOptions, reports reportFlags) error {
	ctx, stop := interruptible()
	defer stop()
	progress := newProgress(a.stderr)
	o.Progress = progress.update
	if reports.html != "" {
		reports.samples = &harness.SampleLog{}
		o.SampleLog = reports.samples
	}
	for _, path := range []string{reports.junit, reports.markdown, reports.html} {
		emptyReport(path) // or a killed run would leave an earlier one's verdict
	}
	result, err := harness.Check(ctx, o)
	progress.clear()
	if err != nil && ctx.Err() != nil {
		err = errors.New("the run was interrupted before any sample was drawn; run it again")
	}
	if err != nil {
		return a.abandon("The check could not start", err, reports)
	}
	return a.conclude(result, reports)
}

// abandon writes the reports of a run with no result, or CI would publish an earlier run's, or none.
func (a *app) abandon(what string, err error, reports reportFlags) error {
	failed := &harness.Result{Verdict: harness.Error, Exit: exitFor(err), Summary: what + ": " + err.Error()}
	return errors.Join(err, a.writeFiles(failed, reports))
}

type reporter func(io.Writer, *harness.Result) error

// report writes every report that it can, even if one fails.
func (a *app) report(result *harness.Result, to reportFlags) error {
	onStdout := func(w io.Writer, r *harness.Result) error { return reporters.Terminal(w, r, colored(a.stdout)) }
	if to.asJSON {
		onStdout = reporters.JSON
	}
	err := errors.Join(a.writeFiles(result, to), buffered(a.stdout, onStdout, result))
	if err != nil && result.Journal != "" {
		return fmt.Errorf("%w\nThe samples are kept: add --samples %s to make the reports again with no calls", err, result.Journal)
	}
	return err
}

func (a *app) writeFiles(result *harness.Result, to reportFlags) error {
	page := func(w io.Writer, r *harness.Result) error {
		return reporters.HTML(w, harness.ViewResult(a.config, r, to.samples))
	}
	return errors.Join(
		writeReport(to.junit, reporters.JUnit, result),
		writeReport(to.markdown, reporters.Markdown, result),
		writeReport(to.html, page, result),
	)
}

func writeReport(path string, write reporter, result *harness.Result) error {
	if path == "" {
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // Create says what is wrong
	file, err := os.Create(path)
	if err == nil {
		err = errors.Join(buffered(file, write, result), file.Close())
	}
	if err != nil {
		emptyReport(path) // half of one could pass for the whole
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// emptyReport leaves alone a link such as /dev/stdout, which may lead to a job's log.
func emptyReport(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		_ = os.Truncate(path, 0)
	}
}

func buffered(w io.Writer, write reporter, result *harness.Result) error {
	out := bufio.NewWriter(w)
	return errors.Join(write(out, result), out.Flush())
}
