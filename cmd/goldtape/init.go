package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/action"
	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/internal/config"
)

func (a *app) initCommand() *cobra.Command {
	var prompt string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a goldtape.yaml and a GitHub workflow to start from",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.initialize(prompt) },
	}
	cmd.Flags().StringVar(&prompt, "prompt", "", "the `FILE` that holds the agent's system prompt")
	return cmd
}

func (a *app) initialize(prompt string) error {
	path := cmp.Or(a.config, config.FileName)
	if prompt != "" {
		if _, err := os.Stat(prompt); err != nil {
			return fmt.Errorf("--prompt: %w; name the file that holds the system prompt", err)
		}
		prompt = output.Relative(filepath.Dir(path), prompt)
	}
	if err := output.WriteNew(path, config.Starter(prompt)); errors.Is(err, fs.ErrExist) {
		fix := "edit it"
		if prompt != "" {
			fix = fmt.Sprintf("set candidate.prompt to %s in it", prompt)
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
	a.print.Say("Next:")
	if prompt == "" {
		a.print.Say("  in %s, name your system prompt's file under candidate.prompt, or your program under agent.command", path)
	}
	a.print.Say("  goldtape record -- COMMAND...   # before you edit the prompt; or goldtape import FILE")
	a.print.Say("  goldtape check                  # after")
	return nil
}
