// Package culprit finds where, in a row of versions, a fault that shows only some of the
// time began. It sees only functions that draw an answer, and imports nothing from this
// module.
//
// A version misses at one of two rates, the good or the bad. Neither is known: each has a
// uniform prior and is integrated out, so wrong answers are expected on both sides. What is
// drawn next depends only on the samples so far, so the same samples give the same result.
package culprit

import (
	"cmp"
	"errors"
	"math"
	"sync"
)

const (
	// maxRounds ends a question that the samples do not settle.
	maxRounds = 200
	// A question still open after patience rounds may be held up by doubt about the two
	// rates, so every third round from then on samples the ends too.
	patience = 12
	maxBatch = 32
)

// ErrUnsure means that many samples did not bring the wanted confidence.
var ErrUnsure = errors.New("the samples do not divide the versions into good and bad; the fault may come and go, or grow by degrees")

// A Version is something to sample.
type Version struct {
	// Key is the same for versions that make the same requests. They share their samples.
	Key string
	// Draw reports whether the version's nth sample shows the fault. It is called concurrently.
	Draw func(n int) (bool, error)
}

// A Tally counts samples and the misses among them.
type Tally struct{ Samples, Misses int }

func (t Tally) plus(u Tally) Tally { return Tally{t.Samples + u.Samples, t.Misses + u.Misses} }

// Rate is the expected miss rate, given the tally.
func (t Tally) Rate() float64 { return float64(t.Misses+1) / float64(t.Samples+2) }

// fit is the logarithm of the chance of these samples, if they share one unknown rate.
func (t Tally) fit() float64 {
	misses, _ := math.Lgamma(float64(t.Misses + 1))
	matches, _ := math.Lgamma(float64(t.Samples - t.Misses + 1))
	all, _ := math.Lgamma(float64(t.Samples + 2))
	return misses + matches - all
}

// An End is a version known to be good, or bad, with the samples that showed it.
type End struct {
	*Version
	Tally
}

// A Fault holds all samples of one regression, so that each question builds on the last.
type Fault struct {
	good, bad *Version
	tallies   map[string]Tally
	// batch is how many samples are drawn at once: more, the less each one tells.
	batch int
}

// New starts from the two ends, whose keys must differ.
func New(good, bad End) *Fault {
	gap := max(bad.Rate()-good.Rate(), 0.01)
	return &Fault{
		good: good.Version, bad: bad.Version, batch: min(maxBatch, int(math.Round(1/(gap*gap)))),
		tallies: map[string]Tally{good.Key: good.Tally, bad.Key: bad.Tally},
	}
}

// sample draws a batch. A failed draw is never a miss: it ends the question.
func (f *Fault) sample(v *Version) error {
	tally := f.tallies[v.Key]
	missed, failures := make([]bool, f.batch), make([]error, f.batch)
	var draws sync.WaitGroup
	for i := range f.batch {
		draws.Go(func() { missed[i], failures[i] = v.Draw(tally.Samples + i) })
	}
	draws.Wait()
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	for _, miss := range missed {
		tally.Samples++
		if miss {
			tally.Misses++
		}
	}
	f.tallies[v.Key] = tally
	return nil
}

// round is one round of a question, counted from 0.
func (f *Fault) round(n int, v *Version) error {
	if n >= maxRounds {
		return ErrUnsure
	}
	if n >= patience && n%3 == 0 {
		if err := cmp.Or(f.sample(f.good), f.sample(f.bad)); err != nil {
			return err
		}
	}
	return f.sample(v)
}

// Shows reports whether a version has the fault, with at most the given doubt.
func (f *Fault) Shows(v *Version, doubt float64) (bool, error) {
	if v.Key == f.good.Key || v.Key == f.bad.Key {
		return v.Key == f.bad.Key, nil
	}
	for n := 0; ; n++ {
		good, bad, own := f.tallies[f.good.Key], f.tallies[f.bad.Key], f.tallies[v.Key]
		odds := good.fit() + bad.plus(own).fit() - good.plus(own).fit() - bad.fit()
		if math.Abs(odds) >= math.Log((1-doubt)/doubt) {
			return odds > 0, nil
		}
		if err := f.round(n, v); err != nil {
			return false, err
		}
	}
}
