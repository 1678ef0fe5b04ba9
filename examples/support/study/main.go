// Study measures the gate on the support example's real model, and prints the tables of
// its README. Run it in the example's folder, with serve.sh running:
//
//	go run ./study [flags] [JOB...]
//
// A job is KIND/DECODING/PROMPT, such as check/greedy/cap, and may be a glob. The default is
// every job of the study. A job that the results file holds is not run again.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path"
	"slices"
)

type options struct {
	goldtape, baseURL, results, work string
	concurrency                      int
	jobs                             []string
}

func main() {
	var o options
	flag.StringVar(&o.goldtape, "goldtape", "goldtape", "the `PROGRAM` to measure")
	flag.StringVar(&o.baseURL, "base-url", "http://127.0.0.1:8080/v1", "the model server's `URL`")
	flag.StringVar(&o.results, "results", resultsFile, "the `FILE` that results are read from and added to")
	flag.StringVar(&o.work, "work", ".goldtape/study", "the `FOLDER` for greedy goldens and journals")
	flag.IntVar(&o.concurrency, "concurrency", 2, "keep at most `N` calls in flight")
	flag.Parse()
	o.jobs = flag.Args()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "study:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, o options, out io.Writer) error {
	edits, err := loadEdits(editsFile, false)
	if err != nil {
		return err
	}
	jobs, err := choose(plan(edits), o.jobs)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		// Read anew each time, since a second study may share the file.
		done, err := readResults(o.results)
		if err != nil {
			return err
		}
		if _, ok := done[j.name()]; ok {
			continue
		}
		fmt.Fprintln(os.Stderr, j.name())
		r, err := j.run(ctx, o)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name(), err)
		}
		r.Job = j.name()
		if err := addResult(o.results, r); err != nil {
			return err
		}
	}
	done, err := readResults(o.results)
	if err == nil {
		printTables(out, edits, done)
	}
	return err
}

// choose returns the jobs that match, in the order of the globs.
func choose(all []job, globs []string) (chosen []job, err error) {
	if len(globs) == 0 {
		return all, nil
	}
	for _, glob := range globs {
		matching := slices.DeleteFunc(slices.Clone(all), func(j job) bool {
			matches, _ := path.Match(glob, j.name())
			return !matches
		})
		if len(matching) == 0 {
			return nil, fmt.Errorf("no job matches %q; name one as KIND/DECODING/PROMPT, such as check/greedy/cap", glob)
		}
		chosen = append(chosen, matching...)
	}
	return chosen, nil
}
