package provider

import (
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/goldtape/goldtape/internal/retryafter"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 8 * time.Second
)

// A streak is one call's failed tries.
type streak struct {
	tries int
	// unreachable counts the latest tries that got no connection.
	unreachable int
	// began is the time of the first failure.
	began time.Time
	// answers is the client's count at the second failure. By then the calls that were
	// sent with this one, such as the other side of its pair, have had their answers.
	answers int64
	backoff backoff.ExponentialBackOff
}

func (s *streak) add(f *failure, answers int64) {
	if s.tries == 0 {
		s.began = time.Now()
		s.backoff = backoff.ExponentialBackOff{InitialInterval: firstBackoff, MaxInterval: maxBackoff, Multiplier: 2, RandomizationFactor: 0.25}
	}
	s.tries++
	if s.tries <= 2 {
		s.answers = answers
	}
	s.unreachable++
	if !f.unreachable {
		s.unreachable = 0
	}
}

// wait returns the time before the next try: what the provider asked for, or else a backoff.
func (s *streak) wait(f *failure) time.Duration {
	if d, asked := f.asked(); asked {
		return min(d, retryafter.Longest)
	}
	return min(s.backoff.NextBackOff(), maxBackoff)
}

// asked returns the wait that the provider named, in the most exact of its ways.
func (f *failure) asked() (time.Duration, bool) {
	if d, ok := retryafter.Asked(f.header); ok {
		return d, true
	}
	d := f.wait
	if d == 0 && f.status == http.StatusTooManyRequests {
		d = retryafter.Reset(f.header)
	}
	return d, d > 0
}
