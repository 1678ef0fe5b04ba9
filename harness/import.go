package harness

import (
	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/internal/config"
)

// ImportOptions are the settings of one Import.
type ImportOptions struct {
	corpus.ImportOptions
	// Config is the config file; the default is goldtape.yaml, if there is one.
	Config string
	// ToolsFile names tool definitions for records that have none.
	ToolsFile string
	// Replace lets a trace take the place of another with its id.
	Replace bool
}

// Imported says what an Import did.
type Imported struct {
	corpus.Added
	// Folder is the corpus.
	Folder string
	// Mismatches counts, by prompt file, the traces that were recorded with another prompt.
	Mismatches map[string]int
}

// Import adds the traces in some files to the corpus: all of them, or on an error none.
// It keeps with each the values of the placeholders in the config's prompt files.
func Import(files []string, o ImportOptions) (Imported, error) {
	c, err := loadOptional(o.Config)
	if err != nil {
		return Imported{}, err
	}
	c.Candidate = config.Candidate{Prompts: c.Candidate.Prompts, User: c.Candidate.User}
	prompts, err := change.Load(c)
	if err != nil {
		return Imported{}, err
	}
	if o.ToolsFile != "" {
		if o.Tools, err = change.ReadTools(o.ToolsFile); err != nil {
			return Imported{}, err
		}
	}
	done := Imported{Folder: c.Path(c.Corpus), Mismatches: map[string]int{}}
	done.Added, err = corpus.Open(done.Folder).Add(func(yield func(*corpus.Trace, error) bool) {
		for _, file := range files {
			for t, err := range corpus.Import(file, o.ImportOptions) {
				var mismatch string
				if err == nil {
					mismatch, err = prompts.Bind(t)
				}
				if mismatch != "" {
					done.Mismatches[mismatch]++
				}
				if !yield(t, err) {
					return
				}
			}
		}
	}, o.Replace)
	return done, err
}
