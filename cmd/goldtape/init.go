package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/action"
	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/prompt"
)

func (a *app) initCommand() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a goldtape.yaml and a GitHub workflow to start from",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.initialize(file) },
	}
	cmd.Flags().StringVar(&file, "prompt", "", "the `FILE` that holds the agent's prompt, or FILE#KEY in YAML or JSON")
	return cmd
}

func (a *app) initialize(file string) error {
	path := cmp.Or(a.config, config.FileName)
	if file != "" {
		if err := a.readPrompt(file); err != nil {
			return fmt.Errorf("--prompt: %w", err)
		}
		file = output.Relative(filepath.Dir(path), file)
	}
	if err := output.WriteNew(path, config.Starter(file)); errors.Is(err, fs.ErrExist) {
		fix := "edit it"
		if file != "" {
			fix = fmt.Sprintf("set candidate.prompt to %s in it", file)
		}
		return fmt.Errorf("%s is there already; %s, or delete it to start again", path, fix)
	} else if err != nil {
		return err
	}
	a.print.Say("Wrote %s.", path)
	workflow, err := action.WriteWorkflow(path)
	if err != nil {
		a.print.Warn("note: no GitHub workflow was written: %v", err)
	} else {
		a.print.Say("Wrote %s. Give the repository your provider's key as a secret, or delete the file if you do not use GitHub.", workflow)
	}
	if file != "" {
		a.tryPrompt(path)
	}
	a.print.Say("Next:")
	if file == "" {
		a.print.Say("  in %s, name your system prompt's file under candidate.prompt, or your program under agent.command", path)
	}
	a.print.Say("  goldtape record -- COMMAND...   # before you edit the prompt; or goldtape import FILE")
	a.print.Say("  goldtape check                  # after")
	return nil
}

// readPrompt refuses a file that no request could be found to hold.
func (a *app) readPrompt(name string) error {
	file, err := prompt.Read(name)
	switch {
	case errors.Is(err, prompt.ErrContent):
		return err
	case err != nil:
		return fmt.Errorf("%w; name the file that holds the prompt", err)
	case file.Parts != nil:
	case file.Data:
		a.print.Warn("note: unless your program sends all of %s as it is, name the key of the prompt in it, as in %[1]s#support.system.", name)
	case !prompt.NewText(file.Text, nil).Worded():
		a.print.Warn("note: %s has no words of its own, so it cannot be found in a request. Write the prompt in it before you record.", name)
	}
	return nil
}

// tryPrompt looks for the file in the goldens that are there already.
func (a *app) tryPrompt(configFile string) {
	done, err := harness.TryPrompts(configFile)
	if err != nil {
		a.print.Warn("note: the prompt file was not looked for in the goldens: %v", err)
		return
	}
	a.print.Placed(done)
	if done.Same > 0 && len(done.Mismatches) == 0 {
		a.print.Say("Before you edit the file, have the goldens keep it: goldtape import --replace %s", done.Folder)
	}
}
