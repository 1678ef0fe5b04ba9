package provider

import (
	"math"
	"slices"
	"sync"
)

const (
	// leastBurst is the smallest excess of refusals over answers that cuts the limit.
	leastBurst = 4
	// growAfter is how many answers raise the limit by one.
	growAfter = 8
	// A call refused starved times goes next only in the place of a try that ends, then at
	// ever less load, and its last try alone. So no call is lost to the others' load.
	starved = 3
)

// A limiter bounds the calls in flight, and lowers the bound while the provider is overloaded.
//
// It halves the limit when refusals outrun answers by half the limit. So a provider that
// refuses a minority of tries whatever the load is not taken for an overloaded one, as it
// would be if every refusal cut. A call keeps its slot while it waits to retry, so that
// no other call is sent during the wait that the provider asked for.
type limiter struct {
	mu             sync.Mutex
	limit, ceiling int
	// held counts the calls with a slot, and flying those of them that are not waiting to retry.
	held, flying int
	// ramp also bounds flying. It drops to the room of a starved call as that is sent, so
	// that the calls behind it cannot overtake it, and rises by one with each answer until
	// that call has its own.
	ramp int
	// queue has the calls that were tried most at its head.
	queue []*slot
	// excess is refusals less answers, and never below zero.
	excess, answers int
	cuts            int
}

// A slot is one call's standing with the limiter.
type slot struct {
	held, flying    bool
	tries, refusals int
	// allowed is how many tries the call may make.
	allowed int
	// room is the load that the next try must stay under.
	room int
	// cuts is the limiter's count when the try began.
	cuts     int
	admitted chan struct{}
}

func newLimiter(ceiling int) *limiter {
	return &limiter{limit: ceiling, ceiling: ceiling, ramp: ceiling}
}

// enter asks leave for a try. It returns nil if the try may go now, and else a channel
// that is closed when it may. Either way, leave must be called when the call ends.
func (l *limiter) enter(s *slot) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release(s)
	if s.refusals < starved {
		s.room = math.MaxInt
	} else if s.tries+1 >= s.allowed {
		s.room = 1
	}
	at := len(l.queue)
	for at > 0 && l.queue[at-1].tries < s.tries {
		at--
	}
	if at == 0 && l.fits(s) {
		l.admit(s)
		return nil
	}
	s.admitted = make(chan struct{})
	l.queue = slices.Insert(l.queue, at, s)
	l.dispatch()
	return s.admitted
}

// land ends a try, whose failure is nil for an answer.
func (l *limiter) land(s *slot, f *failure) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.flying = false
	l.flying--
	switch {
	case f == nil:
		l.excess, l.ramp = max(l.excess-1, 0), min(l.ramp+1, l.ceiling)
		if s.refusals >= starved {
			l.ramp = l.ceiling
		}
		l.answers++
		if l.answers == growAfter {
			l.limit, l.answers = min(l.limit+1, l.ceiling), 0
		}
	case f.overloaded:
		l.refused(s)
	}
	l.dispatch()
}

func (l *limiter) refused(s *slot) {
	s.room = l.flying
	s.refusals++
	if s.refusals > starved {
		s.room = s.room * 3 / 4
	}
	// A try that was sent before the last cut says nothing about the new limit.
	if s.cuts != l.cuts {
		return
	}
	l.excess++
	if l.excess >= max(leastBurst, l.limit/2) {
		l.limit, l.excess, l.answers = max(l.limit/2, 1), 0, 0
		l.cuts++
	}
}

// leave ends a call, wherever it stands.
func (l *limiter) leave(s *slot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !s.held {
		l.queue = slices.DeleteFunc(l.queue, func(queued *slot) bool { return queued == s })
	}
	l.release(s)
	l.dispatch()
}

func (l *limiter) release(s *slot) {
	if s.held {
		l.held--
	}
	if s.flying {
		l.flying--
	}
	s.held, s.flying = false, false
}

func (l *limiter) fits(s *slot) bool {
	return l.held < l.limit && l.flying < max(min(s.room, l.ramp), 1)
}

func (l *limiter) admit(s *slot) {
	s.held, s.flying, s.cuts = true, true, l.cuts
	s.tries++
	l.ramp = min(l.ramp, s.room)
	l.held++
	l.flying++
}

func (l *limiter) dispatch() {
	for len(l.queue) > 0 && l.fits(l.queue[0]) {
		l.admit(l.queue[0])
		close(l.queue[0].admitted)
		l.queue = l.queue[1:]
	}
}
