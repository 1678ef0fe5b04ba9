package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"sync"

	"github.com/goldtape/goldtape/harness/internal/gate"
	"github.com/goldtape/goldtape/harness/internal/grade"
	"github.com/goldtape/goldtape/harness/internal/history"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/internal/sample"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/textfile"
)

// A fingerprint is a digest of what a run depends on.
type fingerprint struct{ hash hash.Hash }

// newFingerprint starts with the settings, the flags that bear on verdicts, and some goldens.
func (c *Check) newFingerprint(cfg *config.Config, traces []project.Entry) (fingerprint, error) {
	d, o := fingerprint{sha256.New()}, c.Plan.Options
	settings, err := cfg.Essence()
	if err != nil {
		return d, err
	}
	d.write(string(settings), o.All, c.options.Strict, o.WholeRuns, c.options.NoControl, o.LiveWrites)
	for _, t := range traces {
		golden, err := fileDigest(t.File)
		if err != nil {
			return d, err
		}
		d.write(t.ID, golden)
	}
	return d, nil
}

func (d fingerprint) write(parts ...any) { _, _ = fmt.Fprintln(d.hash, parts...) }

func (d fingerprint) String() string { return hex.EncodeToString(d.hash.Sum(nil)[:16]) }

// runDigest names what the shards of one run must share. The provider's address is not among
// it, since each job may have a server of its own. Nor are the requests, which a shard learns
// only for its own traces.
func (c *Check) runDigest(ctx context.Context) (string, error) {
	cfg, o := *c.Plan.Project.Config, c.Plan.Options
	if own := cfg.Candidate.Provider; own != nil && own.BaseURL == cfg.Provider.BaseURL {
		cfg.Candidate.Provider = new(*own)
		cfg.Candidate.Provider.BaseURL = ""
	}
	cfg.Provider.BaseURL = ""
	d, err := c.newFingerprint(&cfg, c.Plan.Picked)
	if err != nil {
		return "", err
	}
	if o.Base != nil {
		d.write(o.Base.Commit, o.Base.Trusted)
	}
	// The commit stands for the agent's code.
	if repo, err := history.Open(ctx, cfg.Dir); err == nil {
		head, _ := repo.Resolve(ctx, "HEAD")
		d.write(head)
	}
	for _, file := range cfg.Candidate.Files() {
		text, err := textfile.Read(cfg.Path(file))
		if err != nil {
			return "", err
		}
		d.write(len(text), string(text))
	}
	return d.String(), nil
}

// InputsDigest names all that decides a run's samples and verdict, by content and never by
// commit or path. Budgets are left out, so that a run that ran out goes on under a larger one.
func (c *Check) InputsDigest(seed uint64) (string, error) {
	build, buildErr := buildDigest()
	var own []project.Entry
	for _, t := range c.Plan.Traces {
		own = append(own, t.Entry)
	}
	d, err := c.newFingerprint(c.Plan.Project.Config, own)
	if err = cmp.Or(buildErr, err); err != nil {
		return "", err
	}
	o := c.Plan.Options
	d.write(build, seed, o.Shard)
	if base := o.Base.Report(); base != nil {
		for _, edit := range base.Edits {
			if edit.Kind == "provider" { // which says where the baseline is asked
				d.write(edit)
			}
		}
	}
	err = c.Plan.EachRequest(c.sides(), func(_ int, s grade.Step, side gate.Side) error {
		d.write(s.Trace.ID, s.Index, side, sample.Digest(c.Plan.Project.Config, side, s.Request(side)))
		return nil
	})
	return d.String(), err
}

// buildDigest goes by the program's bytes, since two builds from source may share a version.
var buildDigest = sync.OnceValues(func() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return fileDigest(program)
})

func fileDigest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	h := sha256.New()
	_, err = io.Copy(h, file)
	return hex.EncodeToString(h.Sum(nil)), err
}
