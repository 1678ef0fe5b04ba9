package harness

import (
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/budget"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/scorers"
)

// A project is a config with all that a command makes from it once.
type project struct {
	config   *config.Config
	corpus   *corpus.Corpus
	redactor *redact.Redactor
	comparer *scorers.Comparer
	budget   *budget.Budget
	// progress is never nil, and is called from many goroutines.
	progress func(stage string, done, total int)

	kit *scorerKit
}

// An env is what a project needs from the command that opens it. Its zero value works.
type env struct {
	Progress func(stage string, done, total int)
	// Resume is the flags that would go on with the command, if any would.
	Resume string
	// Offline lets a judge use only its cache.
	Offline bool
	// ScorersDir, if set, is where scorers' programs run in place of the config's folder.
	ScorersDir string
	// TextDir, if set, is the same for the program of the config's text alone.
	TextDir string
}

// openProject loads no model and calls no provider.
func openProject(c *config.Config, e env) (_ *project, err error) {
	p := &project{
		config: c, corpus: corpus.Open(c.Path(c.Corpus)), redactor: redact.New(c, os.Environ()),
		budget: budget.New(c.Gate, e.Resume), progress: e.Progress,
	}
	if p.progress == nil {
		p.progress = func(string, int, int) {}
	}
	p.kit = newScorerKit(p, e)
	p.comparer, err = p.comparerFor(c)
	return p, err
}

// open loads the config and opens its project.
func (f flags) open(e env) (*project, error) {
	c, err := f.load()
	if err != nil {
		return nil, err
	}
	return openProject(c, e)
}

// folder returns the working folder, which holds journals, branches and caches.
func (p *project) folder() journal.Folder { return journal.FolderOf(p.config.Dir) }

// each does n pieces of work, as many at once as the provider allows, and tells of its progress.
func (p *project) each(stage string, n int, work func(i int)) {
	p.eachOf(p.config.Provider.Concurrency, stage, n, work)
}

// eachOf is Each with its own number of workers.
func (p *project) eachOf(workers int, stage string, n int, work func(i int)) {
	if n == 0 {
		return
	}
	var group errgroup.Group
	var done atomic.Int64
	group.SetLimit(max(1, workers))
	p.progress(stage, 0, n)
	for i := range n {
		group.Go(func() error {
			work(i)
			p.progress(stage, int(done.Add(1)), n)
			return nil
		})
	}
	_ = group.Wait() // work keeps its own errors
}
