package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/goldtape/goldtape/harness/result"
)

// A measured is what one job found.
type measured struct {
	Job  string `json:"job,omitzero"`
	Exit int    `json:"exit,omitzero"`
	// Sweep is the gate's verdict on the corpus as a whole.
	Sweep string `json:"sweep,omitzero"`
	Cost  cost   `json:"cost"`
	// Asked counts the steps, and Steps holds those that missed.
	Asked int             `json:"asked,omitzero"`
	Steps map[string]step `json:"steps,omitempty"`
	// Again is the second round of "rerun failures".
	Again *measured `json:"again,omitzero"`
	// Culprits is what bisect named.
	Culprits []result.Culprit `json:"culprits,omitempty"`
}

type step struct {
	Verdict  string `json:"verdict,omitzero"`
	tally    `json:",inline"`
	Baseline tally `json:"baseline,omitzero"`
	// Wrong counts each answer that missed.
	Wrong map[string]int `json:"wrong,omitempty"`
}

func stepName(trace string, step int) string { return fmt.Sprintf("%s:%d", trace, step) }

type tally struct {
	Samples int `json:"samples"`
	Misses  int `json:"misses"`
}

type cost struct {
	Calls  int `json:"calls"`
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

func costOf(s result.Spent) cost { return cost{s.Calls, s.InputTokens, s.OutputTokens} }

func (c *cost) add(more cost) {
	c.Calls += more.Calls
	c.Input += more.Input
	c.Output += more.Output
}

// results are by job.
type results map[string]measured

func readResults(file string) (results, error) {
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := results{}
	for line := range bytes.Lines(data) {
		var r measured
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("%s: %w; remove that line, and its job runs again", file, err)
		}
		all[r.Job] = r
	}
	return all, nil
}

func addResult(file string, r measured) error {
	line, err := json.Marshal(r, json.Deterministic(true))
	if err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}
