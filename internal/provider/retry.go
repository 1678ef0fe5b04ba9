package provider

import (
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 8 * time.Second
	// maxWait caps what a provider may ask for.
	maxWait = 2 * time.Minute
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
func (s *streak) wait(h http.Header) time.Duration {
	if d, ok := count(h.Get("Retry-After-Ms"), time.Millisecond); ok {
		return d
	}
	after := h.Get("Retry-After")
	if d, ok := count(after, time.Second); ok {
		return d
	}
	if date, err := http.ParseTime(after); err == nil {
		// The reply's own date cancels any difference between the two clocks.
		now, err := http.ParseTime(h.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		if date.After(now) {
			return min(date.Sub(now), maxWait)
		}
	}
	return min(s.backoff.NextBackOff(), maxBackoff)
}

func count(text string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(n*float64(unit), float64(maxWait))), err == nil && n >= 0
}
