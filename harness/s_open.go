package harness

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/provider"
)

// samplerOptions say where a run's samples come from and go.
type samplerOptions struct {
	// Seed, Journal, Resume and Samples are as in harness.CheckOptions.
	Seed    uint64
	Journal string
	Resume  bool
	Samples string
	// Reuse, if set, is a digest of all that decides the run. An earlier run with the same one gives its samples.
	Reuse string
	// Baseline, if set, is asked for the baseline in place of the config's provider.
	Baseline *config.Provider
}

// openSampler makes no file until the first call is answered. Close must follow the last.
func openSampler(p *project, o samplerOptions) (_ *sampler, err error) {
	s := &sampler{project: p, served: map[gate.Side][]string{}}
	if err := s.openJournal(o); err != nil {
		return nil, err
	}
	if o.Reuse != "" {
		if err := s.openReused(o.Reuse); err != nil {
			return nil, err
		}
	}
	s.placebo = newPlacebo(p.config.Gate.Placebo, s.journal.Seed)
	if o.Samples == "" {
		baseline, candidate := cmp.Or(o.Baseline, &p.config.Provider), cmp.Or(p.config.Candidate.Provider, &p.config.Provider)
		shared := provider.New(*candidate, os.Getenv)
		s.clients = map[gate.Side]*provider.Client{gate.Baseline: shared, gate.Candidate: shared}
		if baseline != candidate {
			s.clients[gate.Baseline] = provider.New(*baseline, os.Getenv)
		}
	}
	return s, nil
}

func (s *sampler) openJournal(o samplerOptions) (err error) {
	saved, folder := o.Samples, s.project.folder()
	if saved != "" && (o.Resume || o.Journal != "") {
		return errors.New("--samples makes no calls, so it does not go with --resume or --journal; to go on from a file, use --resume --journal FILE")
	}
	if o.Resume {
		saved = cmp.Or(o.Journal, folder.Latest())
		if info, err := os.Stat(saved); os.IsNotExist(err) || err == nil && info.Size() == 0 {
			saved = ""
			s.notes = append(s.notes, "There was no run to resume, so this one started afresh.")
		}
	}
	if saved == "" {
		s.journal, err = journal.New(cmp.Or(o.Journal, folder.NewPath()), cmp.Or(o.Seed, 1+rand.Uint64N(1<<32)))
		return err
	}
	s.journal, err = journal.Read(saved)
	if err == nil && o.Seed != 0 && o.Seed != s.journal.Seed {
		return fmt.Errorf("%s was drawn with the seed %d; leave out --seed", saved, s.journal.Seed)
	}
	return err
}

// close returns all that there is to say about the journal.
func (s *sampler) close() (notes []string) {
	notes = s.notes
	if err := s.journal.Close(); err != nil {
		notes = append(notes, fmt.Sprintf("The journal may be incomplete: %v.", err))
	}
	if s.live() {
		s.project.folder().Tidy()
	}
	return append(notes, s.keepForReuse()...)
}

// live reports whether a model may be asked, and the journal written to.
func (s *sampler) live() bool { return s.clients != nil }

// repeats reports whether the journal is that of a finished run with the same inputs.
func (s *sampler) repeats() bool { return s.reuse != nil && s.reuse.finished }
