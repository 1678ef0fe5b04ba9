package action

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// setOutputs gives the step outputs. A value cannot end itself early to set another.
func setOutputs(outputs map[string]string) error {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		fmt.Fprintf(&text, "%s<<%s\n%s\n%[2]s\n", name, rand.Text(), outputs[name])
	}
	return appendTo("GITHUB_OUTPUT", text.String())
}

// summarize adds markdown to the job's summary, which GitHub drops if it passes 1 MiB.
func summarize(markdown string) error { return appendTo("GITHUB_STEP_SUMMARY", markdown) }

func appendTo(variable, text string) error {
	file, err := os.OpenFile(os.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", variable, err)
	}
	return nil
}
