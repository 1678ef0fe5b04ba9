package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/internal/actions"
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
		prompt = relativeTo(filepath.Dir(path), prompt)
	}
	if err := writeNew(path, config.Starter(prompt)); errors.Is(err, fs.ErrExist) {
		fix := "edit it"
		if prompt != "" {
			fix = fmt.Sprintf("set candidate.prompt to %s in it", prompt)
		}
		return fmt.Errorf("%s is there already; %s, or delete it to start again", path, fix)
	} else if err != nil {
		return err
	}
	a.say("Wrote %s.", path)
	workflow, err := writeWorkflow(path)
	if err != nil {
		a.warn("note: no GitHub workflow was written: %v", err)
	} else {
		a.say("Wrote %s. Give the repository your provider's key as a secret, or delete the file if you do not use GitHub.", workflow)
	}
	a.say("Next:")
	if prompt == "" {
		a.say("  in %s, name your system prompt's file under candidate.prompt, or your program under agent.command", path)
	}
	a.say("  goldtape record -- COMMAND...   # before you edit the prompt; or goldtape import FILE")
	a.say("  goldtape check                  # after")
	return nil
}

// writeWorkflow puts the workflow for a config file at the root of its repository.
func writeWorkflow(configFile string) (string, error) {
	folder := filepath.Dir(configFile)
	checkout, err := actions.Open(context.Background(), folder)
	if err != nil {
		return "", errors.New("this is not a git checkout")
	}
	if strings.Contains(checkout.Prefix+configFile, "${{") {
		return "", errors.New("GitHub would read the ${{ in this path as an expression")
	}
	name, text := config.StarterWorkflow(filepath.Clean(checkout.Prefix), filepath.Base(configFile))
	path := filepath.Join(checkout.Root, ".github", "workflows", name+".yml")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	if err = writeNew(path, text); errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s is there already", relativeTo(".", path))
	}
	return relativeTo(".", path), err
}

// writeNew never overwrites, and leaves no half of a file.
func writeNew(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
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
