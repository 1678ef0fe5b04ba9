package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/internal/config"
)

func (a *app) initCommand() *cobra.Command {
	var prompt string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a goldtape.yaml to start from",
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
		prompt = relativeTo(filepath.Dir(path), prompt)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; edit it, or delete it to start again", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(config.Starter(prompt))
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	a.say("Wrote %s. Next:", path)
	if prompt == "" {
		a.say("  name your system prompt's file under candidate.prompt")
	}
	a.say("  goldtape import chats.jsonl   # before you edit the prompt\n  goldtape check                # after")
	return nil
}

// relativeTo spells a path so that it still holds in another checkout.
func relativeTo(dir, path string) string {
	from, _ := filepath.Abs(dir)
	to, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(from, to); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
