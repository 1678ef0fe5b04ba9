package provider

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

var refusal = &failure{overloaded: true}

// A world runs a limiter with no clock: workers make one call after another, an answer
// takes latency ticks, and a refusal takes one.
type world struct {
	*limiter
	workers []*worker
	now     int
	// refuses is asked about each try, with the number that the provider is working on.
	refuses func(load int) bool
	// wait is the ticks before a retry.
	wait int

	load, answered, refusals, mostTries int
}

type worker struct {
	slot
	due                int
	busy, refused, off bool
}

const latency, tries = 20, 8

func newWorld(ceiling int) *world {
	w := &world{limiter: newLimiter(ceiling), wait: 5}
	for range ceiling {
		w.workers = append(w.workers, &worker{off: true})
	}
	return w
}

// run returns the answers as a share of what a provider with no limit would give.
func (w *world) run(ticks int, refuses func(load int) bool) float64 {
	w.refuses, w.answered, w.refusals = refuses, 0, 0
	for end := w.now + ticks; w.now < end; w.now++ {
		for _, k := range w.workers {
			w.advance(k)
		}
	}
	return float64(w.answered*latency) / float64(ticks*w.ceiling)
}

func (w *world) advance(k *worker) {
	switch {
	case k.due > w.now:
		return
	case k.busy && k.refused:
		w.land(&k.slot, refusal)
		w.refusals++
		k.busy, k.off, k.due = false, true, w.now+w.wait
		return
	case k.busy:
		w.land(&k.slot, nil)
		w.leave(&k.slot)
		w.load, w.answered, w.mostTries = w.load-1, w.answered+1, max(w.mostTries, k.tries)
		*k = worker{off: true}
	}
	if k.off {
		k.off, k.allowed = false, tries
		w.enter(&k.slot)
	}
	if k.flying {
		k.busy, k.refused, k.due = true, w.refuses(w.load), w.now+1
		w.mostTries = max(w.mostTries, k.tries)
		if !k.refused {
			k.due, w.load = w.now+latency, w.load+1
		}
	}
}

func never(int) bool { return false }

var _ = Describe("The limit on calls in flight", func() {
	It("is cut once for a burst of refusals", func() {
		l, slots := newLimiter(64), make([]slot, 64)
		for i := range slots {
			Expect(l.enter(&slots[i])).To(BeNil())
		}
		for i := range slots {
			l.land(&slots[i], refusal)
		}
		Expect(l.limit).To(Equal(32))
	})

	It("falls to one in an outage, and grows back from there", func() {
		w := newWorld(16)
		w.run(500, func(int) bool { return true })
		Expect(w.limit).To(Equal(1))
		w.run(1000, never)
		Expect(w.limit).To(Equal(16))
		Expect(w.run(1000, never)).To(BeNumerically("~", 1, 0.02))
	})

	DescribeTable("settles near what the provider bears, and starves no call", func(ceiling, capacity, wait int) {
		w := newWorld(ceiling)
		w.wait = wait
		share := w.run(10000, func(load int) bool { return load >= capacity })
		Expect(share * float64(ceiling)).To(BeNumerically(">", 0.65*float64(capacity)))
		Expect(w.mostTries).To(BeNumerically("<=", tries))
		Expect(w.refusals).To(BeNumerically("<", w.answered+4*ceiling))
	},
		Entry(nil, 16, 1, 5), Entry(nil, 16, 4, 1), Entry(nil, 16, 4, 200), Entry(nil, 16, 12, 5), Entry(nil, 512, 2, 5), Entry(nil, 128, 40, 50),
	)

	It("keeps to a rate limit that says how long to wait", func() {
		w := newWorld(16)
		w.wait = 50
		tokens, filled := 0.0, 0
		w.run(20000, func(int) bool {
			tokens, filled = min(tokens+float64(w.now-filled)/50, 3), w.now
			if tokens < 1 {
				return true
			}
			tokens--
			return false
		})
		Expect(w.answered).To(BeNumerically(">", 0.9*20000/50))
		Expect(w.mostTries).To(BeNumerically("<=", tries))
	})

	DescribeTable("stays high when refusals come at random, whatever the load", func(ceiling int, chance float64) {
		w, luck := newWorld(ceiling), rand.New(rand.NewPCG(1, 2))
		// With no limiter, a call would lose only its own refusals and waits.
		best := latency / (latency + float64(1+w.wait)*chance/(1-chance))
		share := w.run(10000, func(int) bool { return luck.Float64() < chance })
		Expect(share).To(BeNumerically(">", 0.75*best))
	},
		Entry(nil, 4, 0.1), Entry(nil, 16, 0.1), Entry(nil, 16, 0.3), Entry(nil, 256, 0.1), Entry(nil, 256, 0.3),
	)

	DescribeTable("is lowered by", func(handler http.HandlerFunc, want int) {
		c := serve(append(slices.Repeat([]http.HandlerFunc{handler}, leastBurst), ok)...).client(config.Provider{Concurrency: 8})
		Expect(ask(c)).To(Succeed())
		Expect(c.limiter.limit).To(Equal(want))
	},
		Entry("429", reply(429, ""), 4),
		Entry("503", reply(503, ""), 4),
		Entry("529", reply(529, ""), 4),
		Entry("overload inside a 200", reply(200, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), 4),
		Entry("no other failure", reply(500, ""), 8),
	)

	It("gets every call through when a server takes only two of the sixteen that it has at once", func() {
		var arrived atomic.Int64
		full := make(chan struct{})
		s := serve(func(w http.ResponseWriter, r *http.Request) {
			n := arrived.Add(1)
			if n == 16 {
				close(full)
			}
			<-full
			if n > 2 && n <= 16 {
				reply(429, "")(w, r)
			} else {
				ok(w, r)
			}
		})
		c := s.client(config.Provider{Concurrency: 16})
		Expect(askMany(c, 200)).To(HaveEach(Succeed()))
		Expect(arrived.Load()).To(BeEquivalentTo(200 + 14))
		Expect(c.limiter).To(WithTransform(func(l *limiter) int { return l.held + l.flying + len(l.queue) }, BeZero()))
	})

	It("sends no other call during the wait that the provider asked for, and lets a waiting one go", func() {
		s := serve(reply(429, "", "Retry-After", "120"), ok)
		c := s.client(config.Provider{Concurrency: 1})
		queued := func() int {
			c.limiter.mu.Lock()
			defer c.limiter.mu.Unlock()
			return len(c.limiter.queue)
		}
		c.sleep = func(context.Context, time.Duration) {
			ctx, cancel := context.WithCancel(context.Background())
			done := make(chan error)
			go func() { _, err := c.Ask(ctx, question, nil); done <- err }()
			Eventually(queued, "10s").Should(Equal(1))
			cancel()
			Expect(<-done).To(MatchError(context.Canceled))
			Expect(s.calls.Load()).To(BeEquivalentTo(1))
		}
		Expect([]error{ask(c), ask(c)}).To(HaveEach(Succeed()))
	})
})
