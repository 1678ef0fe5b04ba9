package provider

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/goldtape/goldtape/internal/lazy"
)

const (
	// likeRefusals stop the run, once they are a third of a model's replies.
	likeRefusals = 8
	// Refusals of what an input says stop it only if there are refusedInputs, and no answer.
	refusedInputs = 48
)

const parameterFix = "change what the model refuses: a parameter goes under candidate.params (for a judge, judge.params), where null removes it"

var aboutParameter = lazy.Regexp(`(?i)parameter|not supported|unsupported|deprecated`)

// A record counts one model's answers and final refusals, to find a refusal that repeats.
type record struct {
	mu       sync.Mutex
	answers  int
	refusals map[string]int
}

func (r *record) answered() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers++
}

func (r *record) hasAnswered() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.answers > 0
}

// refused counts a refusal, and gives it a fix if the run must stop.
func (r *record) refused(f *failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refusals == nil {
		r.refusals = map[string]int{}
	}
	r.refusals[f.kind]++
	n := r.refusals[f.kind]
	switch {
	case f.ofInput && n >= refusedInputs && r.answers == 0:
		f.fix = fmt.Sprintf("%d calls were refused alike and none was answered, so change the prompt or the model", n)
	case f.ofInput:
	case n < likeRefusals || 2*n < r.answers:
		if aboutParameter().MatchString(f.kind) {
			f.cause += "; " + parameterFix
		}
	case f.status == http.StatusForbidden:
		f.fix = fmt.Sprintf("%d calls were refused alike, so check what the key may use", n)
	default:
		f.fix = fmt.Sprintf("%d calls were refused alike, so the run was stopped; %s", n, parameterFix)
	}
}
