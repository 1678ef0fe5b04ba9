package harness

import (
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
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
	// AllowGaps lets in traces whose source lacked or had cut some content.
	AllowGaps bool
}

// Import adds the traces in some files to the corpus: all of them, or on an error none.
// It removes secrets first, and keeps with each trace the values of the placeholders in
// the config's prompt files.
func Import(files []string, o ImportOptions) (result.Imported, error) {
	c, err := loadOptional(o.Config)
	if err != nil {
		return result.Imported{}, err
	}
	if o.ToolsFile != "" {
		if o.Tools, err = change.ReadTools(o.ToolsFile); err != nil {
			return result.Imported{}, err
		}
	}
	secrets := redact.New(c, os.Environ())
	if tell := o.Unanswered; tell != nil {
		// A provider's error may quote the key that it refused.
		o.Unanswered = func(id, why string) { tell(secrets.Text(id), secrets.Text(why)) }
	}
	sources, clash := map[string]string{}, ""
	done, err := store(c, secrets, func(yield func(*corpus.Trace, error) bool) {
		for _, file := range files {
			for t, err := range corpus.Import(file, o.ImportOptions) {
				if clash = ""; err == nil {
					if first, seen := sources[t.ID]; seen && first != file {
						clash = fmt.Sprintf("%s and %s both give the id %s; rename one file, or one run", first, file, t.ID)
					}
					sources[t.ID] = file
				}
				if !yield(t, err) {
					return
				}
			}
		}
	}, storeOptions{replace: o.Replace, allowGaps: o.AllowGaps})
	if err != nil && clash != "" {
		err = fmt.Errorf("%s: %w", clash, err)
	}
	return done, err
}

type storeOptions struct{ replace, allowGaps bool }

// store is the one way by which traces enter a corpus.
func store(c *config.Config, r *redact.Redactor, traces iter.Seq2[*corpus.Trace, error], o storeOptions) (result.Imported, error) {
	promptsOnly := *c
	promptsOnly.Candidate = config.Candidate{Prompts: c.Candidate.Prompts, User: c.Candidate.User}
	prompts, err := change.Load(&promptsOnly, r)
	if err != nil {
		return result.Imported{}, err
	}
	done := result.Imported{Folder: c.Path(c.Corpus), Mismatches: map[string]int{}, Gaps: map[string][]string{}}
	done.Added, err = corpus.Open(done.Folder).Add(func(yield func(*corpus.Trace, error) bool) {
		for t, err := range traces {
			if err == nil {
				if t.Redact(r); len(t.Gaps) > 0 && !o.allowGaps {
					done.Gaps[t.ID] = t.Gaps
					continue
				}
				err = bind(&done, prompts, t)
			}
			if !yield(t, err) {
				return
			}
		}
	}, o.replace)
	return done, err
}

func bind(done *result.Imported, prompts *change.Change, t *corpus.Trace) error {
	mismatch, err := prompts.Bind(t)
	if mismatch != "" {
		done.Mismatches[mismatch]++
	}
	if slices.ContainsFunc(t.Steps, func(s corpus.Step) bool {
		return s.Request.Tools == nil && len(s.Output().Calls) > 0 && len(s.Request.Functions()) == 0
	}) {
		done.Toolless++
	}
	return err
}
