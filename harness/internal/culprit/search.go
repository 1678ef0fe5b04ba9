package culprit

import (
	"errors"
	"math"
	"slices"
)

var errAlike = errors.New("the first and the last version make the same requests")

// A Row is versions in order, of which the first is good and the last is bad.
type Row struct {
	Len int
	// At returns nil for a version that does not run. It is asked only about those that
	// the search needs, and not twice.
	At func(i int) (*Version, error)
	// Likely names the versions that share half of the prior. It may be nil.
	Likely func(i int) bool
}

// A Boundary is the last good version and the first bad one. Those between do not run.
type Boundary struct {
	Good, Bad  int
	Confidence float64
}

// A stretch is the versions from first to last, whose ends make the same requests. Its
// Version is nil until it has been looked at.
type stretch struct {
	first, last int
	*Version
}

type search struct {
	*Fault
	Row
	stretches []stretch
}

// Search samples the version that best halves the posterior, until one boundary leaves
// at most the given doubt. With an error it returns the likeliest boundary so far.
func (f *Fault) Search(row Row, doubt float64) (Boundary, error) {
	s := search{f, row, make([]stretch, row.Len)}
	for i := range s.stretches {
		s.stretches[i] = stretch{first: i, last: i}
	}
	found := Boundary{Bad: row.Len - 1}
	for _, end := range []int{0, row.Len - 1} {
		v, err := row.At(end)
		if err != nil {
			return found, err
		}
		s.stretches[end].Version = v
	}
	if good, bad := s.stretches[0], s.stretches[row.Len-1]; good.Version == nil || bad.Version == nil {
		return found, errors.New("the first or the last version does not run")
	} else if good.Key == bad.Key {
		return found, errAlike
	}
	for rounds := 0; ; {
		chances := s.posterior()
		best := slices.Index(chances, slices.Max(chances))
		found = Boundary{s.stretches[best].last, s.stretches[best+1].first, chances[best]}
		next := median(chances)
		if found.Confidence >= 1-doubt {
			if next = best; s.stretches[next].Version != nil {
				next++
			}
			if s.stretches[next].Version != nil {
				return found, nil
			}
		}
		var err error
		if v := s.stretches[next].Version; v == nil {
			err = s.look(next)
		} else {
			err = s.round(rounds, v)
			rounds++
		}
		if err != nil {
			return found, err
		}
	}
}

// look learns a version's key, which costs no sample. If another has the same key, all
// between them is dropped: whatever happened there was undone.
func (s *search) look(i int) error {
	v, err := s.At(s.stretches[i].first)
	if err != nil {
		return err
	}
	if v == nil {
		s.stretches = slices.Delete(s.stretches, i, i+1)
		return nil
	}
	twin := s.withKey(v.Key)
	s.stretches[i].Version = v
	if twin >= 0 {
		from, to := min(i, twin), max(i, twin)
		s.stretches[from].last = s.stretches[to].last
		s.stretches = slices.Delete(s.stretches, from+1, to+1)
	}
	return nil
}

func (s *search) withKey(key string) int {
	return slices.IndexFunc(s.stretches, func(t stretch) bool { return t.Version != nil && t.Key == key })
}

// posterior gives, for each stretch but the last, the chance that it is the last good one.
func (s *search) posterior() []float64 {
	// The fault's own ends speak for the two rates even when they are not in this row.
	var good, bad Tally
	if s.withKey(s.good.Key) < 0 {
		good = s.tallies[s.good.Key]
	}
	if s.withKey(s.bad.Key) < 0 {
		bad = s.tallies[s.bad.Key]
	}
	own := make([]Tally, len(s.stretches))
	for i, t := range s.stretches {
		if t.Version != nil {
			own[i] = s.tallies[t.Key]
			bad = bad.plus(own[i])
		}
	}
	chances := make([]float64, len(s.stretches)-1)
	for i := range chances {
		good, bad = good.plus(own[i]), bad.plus(Tally{-own[i].Samples, -own[i].Misses})
		chances[i] = good.fit() + bad.fit()
		if s.Likely != nil && s.Likely(s.stretches[i+1].first) {
			chances[i] += math.Log(float64(len(chances)))
		}
	}
	top, sum := slices.Max(chances), 0.0
	for i := range chances {
		chances[i] = math.Exp(chances[i] - top)
		sum += chances[i]
	}
	for i := range chances {
		chances[i] /= sum
	}
	return chances
}

// median returns the inner stretch whose chance of being bad is nearest to a half.
func median(chances []float64) (nearest int) {
	bad, least := 0.0, 1.0
	for i, chance := range chances[:len(chances)-1] {
		if bad += chance; math.Abs(bad-0.5) < least {
			nearest, least = i+1, math.Abs(bad-0.5)
		}
	}
	return nearest
}
