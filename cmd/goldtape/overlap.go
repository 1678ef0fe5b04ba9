package main

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/internal/config"
)

// outputFlags name a file that is written. Any other flag that takes a FILE names an input.
var outputFlags = []string{"junit", "markdown", "html", "journal", "output"}

// refuseOverlap runs before every command, so that none writes over what it reads or writes.
func (a *app) refuseOverlap(cmd *cobra.Command, args []string) error {
	var outputs, inputs []output.File
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		file := output.File{Role: "--" + flag.Name, Path: flag.Value.String()}
		switch takes, _ := pflag.UnquoteUsage(flag); {
		case takes != "FILE" || file.Path == "":
		case slices.Contains(outputFlags, flag.Name):
			outputs = append(outputs, file)
		default:
			file.Path = config.FileOf(file.Path)
			inputs = append(inputs, file)
		}
	})
	if outputs == nil {
		return nil
	}
	read := func(role, path string) { inputs = append(inputs, output.File{Role: role, Path: path}) }
	for _, arg := range args {
		if arg == "-" {
			arg = "/dev/stdin"
		}
		read("an argument", arg)
	}
	configFile := cmp.Or(a.config, config.FileName)
	c, err := config.Load(configFile)
	if err != nil { // which is the command's to report, if it needs a config
		c = config.Default(filepath.Dir(configFile))
	}
	read("the config", configFile)
	read("part of the corpus", c.Path(c.Corpus))
	programs := slices.Concat(c.Agent.Command, c.Text.Command)
	for _, file := range slices.Concat(c.Candidate.Files(), programs) {
		// A program's argument may be a folder, which the walk would take for goldtape's data.
		if info, err := os.Stat(c.Path(file)); err == nil && !info.IsDir() {
			read("a file that the config names", c.Path(file))
		}
	}
	working := c.Path(".goldtape")
	read("a saved run", working)
	// --journal takes the place of the saved journals, and may name one.
	if !cmd.Flags().Changed("journal") {
		journals, _ := fs.Glob(os.DirFS(working), "*/*.jsonl")
		for _, name := range journals {
			read("a saved run", filepath.Join(working, name))
		}
	}
	return output.RefuseOverlap(outputs, inputs)
}
