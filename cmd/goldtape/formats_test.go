package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestVersion1Files reads files that the release at commit 3dd19a8 wrote. They are in
// testdata/v1/project, with that release's own results under released/. Never write them
// again with a later goldtape: users hold files like these.
//
// A stand-in provider wrote every answer. Each golden looks an order up, refunds 20 and
// says so. Under the edited prompt, in system.md, the stand-in answers step 2 like this:
//
//	steady    as before
//	detour    looks the order up again, refunds 20 and says so
//	overpaid  looks the order up again, and refunds 200
//	untaped   looks up an order that the tape lacks
//
// Beside the commands of TestScripts, a script has:
//
//	verdicts GOT WANT  want two results in JSON to hold the same verdicts and counts
func TestVersion1Files(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/v1",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[providerKey{}] = new(provider)
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/v1/project"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "standin": startStandin, "calls": calls, "verdicts": sameVerdicts,
		},
	})
}

func sameVerdicts(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "verdicts GOT WANT")
	got, want := verdictsIn(ts, args[0]), verdictsIn(ts, args[1])
	if got != want {
		ts.Fatalf("%s holds\n%s\nbut %s holds\n%s", args[0], got, args[1], want)
	}
}

// verdictsIn gives a line for the run, and for each trace and step. It leaves out the
// wording, which is free to change.
func verdictsIn(ts *testscript.TestScript, file string) string {
	type counts struct{ Candidate, Baseline map[string]int }
	type judged struct {
		Verdict string
		Exit    int
	}
	var result struct {
		judged
		Corpus struct{ Exit int }
		Traces []struct {
			judged
			ID    string
			Steps []struct {
				judged
				Step    int
				Finding struct {
					counts
					Aspect   string
					Followed counts
				}
			}
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &result))
	if len(result.Traces) == 0 {
		ts.Fatalf("%s holds no traces", file)
	}
	var lines strings.Builder
	fmt.Fprintf(&lines, "run %v, corpus %v\n", result.judged, result.Corpus)
	for _, trace := range result.Traces {
		fmt.Fprintf(&lines, "%s %v\n", trace.ID, trace.judged)
		for _, step := range trace.Steps {
			fmt.Fprintf(&lines, "  step %d %v %v\n", step.Step, step.judged, step.Finding)
		}
	}
	return lines.String()
}
