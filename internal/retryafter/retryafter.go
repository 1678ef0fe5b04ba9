// Package retryafter reads how long a server's headers ask a client to wait. It imports lazy.
package retryafter

import (
	"net/http"
	"strconv"
	"time"

	"github.com/goldtape/goldtape/internal/lazy"
)

// Longest is the most that is worth waiting for. It covers a limit's window of five minutes.
const Longest = 10 * time.Minute

// Asked returns the wait that a reply asks for outright.
func Asked(h http.Header) (time.Duration, bool) {
	for _, name := range []string{"Retry-After-Ms", "X-Ms-Retry-After-Ms"} {
		if d, ok := count(h.Get(name), time.Millisecond); ok {
			return d, true
		}
	}
	if d, ok := count(h.Get("Retry-After"), time.Second); ok {
		return d, true
	}
	date, err := http.ParseTime(h.Get("Retry-After"))
	d := until(date, h)
	return d, err == nil && d > 0
}

// spentWindow matches the IETF's RateLimit header, as the Hugging Face hub sends it, with no call left.
var spentWindow = lazy.Regexp(`;\s*r=0\s*;\s*t=(\d+)`)

// Reset returns the time until the rate limits that are spent start again, or zero. Servers send
// these headers with every reply, so they ask for a wait only in a 429.
func Reset(h http.Header) (wait time.Duration) {
	for _, value := range h.Values("RateLimit") {
		for _, window := range spentWindow().FindAllStringSubmatch(value, -1) {
			d, _ := count(window[1], time.Second)
			wait = max(wait, d)
		}
	}
	for _, limit := range []string{"-Requests", "-Tokens", ""} {
		if h.Get("X-Ratelimit-Remaining"+limit) == "0" {
			wait = max(wait, resetIn(h.Get("X-Ratelimit-Reset"+limit), h))
		}
	}
	return wait
}

// resetIn reads "6m0s" (OpenAI), a number of seconds, or a Unix time in seconds or, as OpenRouter's, milliseconds.
func resetIn(text string, h http.Header) time.Duration {
	switch n, _ := strconv.ParseInt(text, 10, 64); {
	case n > 1e12:
		return until(time.UnixMilli(n), h)
	case n > 1e9:
		return until(time.Unix(n, 0), h)
	}
	if d, ok := count(text, time.Second); ok {
		return d
	}
	d, _ := time.ParseDuration(text)
	return d
}

// until goes by the reply's own date, which cancels any difference between the two clocks.
func until(date time.Time, h http.Header) time.Duration {
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return date.Sub(now)
}

func count(text string, unit time.Duration) (time.Duration, bool) {
	const year = 365 * 24 * time.Hour // more could overflow
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || !(n >= 0) {
		return 0, false
	}
	return time.Duration(min(n*float64(unit), float64(year))), true
}
