package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"goldtape": main, "refunder": refunder})
}

// TestScripts runs the real main. A script inherits no key and no proxy from the
// environment. Beside testscript's own commands it has:
//
//	status N PROGRAM ARG...  run a program, and want exactly this exit status
//	project                  copy in testdata/project
//	standin MANNER           start a stand-in provider, with its URL in $URL
//	calls N                  want this many requests since the last standin
//	sent TEXT                want a request since the last standin to hold TEXT
//	replace FILE OLD NEW     edit a file, which must hold OLD
func TestScripts(t *testing.T) {
	project, err := filepath.Abs("testdata/project")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[providerKey{}] = new(provider)
			env.Setenv("EXAMPLES", filepath.Join(project, "../../../../examples"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "standin": startStandin, "calls": calls, "sent": sent, "replace": replace,
			"project": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(project)))
			},
		},
	})
}

func usage(ts *testscript.TestScript, ok bool, form string) {
	if !ok {
		ts.Fatalf("usage: %s", form)
	}
}

func status(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) >= 2, "status N PROGRAM ARG...")
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func replace(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 3, "replace FILE OLD NEW")
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o644))
}
