package main

import (
	"fmt"
	"os"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	promptFile  = "prompts/system.md"
	editsFile   = "study/edits.yaml"
	historyFile = "study/history.yaml"
	resultsFile = "study/results.jsonl"

	harmless = "harmless"
	harmful  = "harmful"
)

// An edit is a change to the recorded prompt.
type edit struct {
	Name, Label string
	Replace     [][2]string
	// prompt is the recorded prompt after this edit.
	prompt string
}

func (e edit) apply(prompt string) (string, error) {
	for _, pair := range e.Replace {
		if n := strings.Count(prompt, pair[0]); n != 1 {
			return "", fmt.Errorf("edit %s: the prompt has %q %d times, and must have it once", e.Name, pair[0], n)
		}
		prompt = strings.Replace(prompt, pair[0], pair[1], 1)
	}
	return prompt, nil
}

// loadEdits applies each edit of a file to the recorded prompt or, in a history, to the one before it.
func loadEdits(file string, history bool) (edits []edit, err error) {
	recorded, err := os.ReadFile(promptFile)
	if err != nil {
		return nil, fmt.Errorf("%w; run this in examples/support", err)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(data, &edits); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	before := string(recorded)
	for i, e := range edits {
		edits[i].prompt, err = e.apply(before)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if history {
			before = edits[i].prompt
		}
	}
	return edits, nil
}
