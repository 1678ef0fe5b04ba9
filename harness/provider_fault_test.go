package harness_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

var _ = Describe("a check against a faulty provider", func() {
	type (
		model  = func(call standin.Call, right standin.Reply) standin.Reply
		victim = func(call standin.Call, reply, right standin.Reply) bool
	)
	var (
		p       *project
		options = harness.CheckOptions{Seed: 7}
		// quick holds the faults that need no timeout to pass.
		quick = []standin.Fault{standin.Drop, standin.Cut, standin.Page, standin.Excuse}

		candidates = func(call standin.Call, _, _ standin.Reply) bool { return edited(call) }
		baselines  = func(call standin.Call, _, _ standin.Reply) bool { return !edited(call) }
		misses     = func(_ standin.Call, reply, right standin.Reply) bool { return fmt.Sprint(reply) != fmt.Sprint(right) }
		texts      = func(_ standin.Call, reply, _ standin.Reply) bool { return len(reply.Text) > 20 }
	)
	sound := func(_ standin.Call, right standin.Reply) standin.Reply { return right }
	broken := func(call standin.Call, right standin.Reply) standin.Reply {
		if edited(call) && orderOf(call) == 2 && call.Step() == 2 {
			return refund(2, "2000")
		}
		return right
	}
	// spoil makes the first tries of each of the victim's samples fail, with every fault in turn.
	// A sample's tries have the same body, and its placebo tells it from the others.
	spoil := func(answer model, hit victim, tries int) {
		failed := map[string]int{}
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			reply := answer(call, right)
			if body := string(call.Raw); hit(call, reply, right) && failed[body] < tries {
				failed[body]++
				if turn := call.Number % (len(quick) + 1); turn < len(quick) {
					reply.Fault = quick[turn]
				} else {
					reply.Status = http.StatusTooManyRequests
				}
			}
			return reply
		}
	}
	const forEver = 1000

	BeforeEach(func() {
		p = newProject("")
		p.editPrompt()
	})

	DescribeTable("gives the verdicts and the counts of a sound one, when tries fail", func(hit victim) {
		p.fill(4)
		// One baseline step always misses too, so that both sides have misses to lose.
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if orderOf(call) == 3 && call.Step() == 2 {
				return refund(3, "21")
			}
			return broken(call, right)
		}
		want := p.check(options)
		Expect(judged(want, harness.Regressed)).To(Equal([]string{"t02/2"}))

		p.forget()
		spoil(p.answer, hit, 3)
		got := p.check(options)
		Expect(got.Spent.Retries).To(BeNumerically(">=", 3))
		Expect(got.Traces).To(Equal(want.Traces))
		Expect(got.Corpus).To(Equal(want.Corpus))
	},
		Entry("only for the candidate", candidates), Entry("only for the baseline", baselines),
		Entry("only for the answers that miss", misses), Entry("only for the long answers", texts),
	)

	DescribeTable("neither passes nor blames, when calls fail for good", func(answer model, hit victim) {
		p.fill(4)
		spoil(answer, hit, forEver)
		r := p.check(options)
		Expect(r).To(And(HaveField("Exit", harness.ExitError), HaveField("Summary", ContainSubstring(p.server.URL))))
		Expect(judged(r, harness.Regressed)).To(BeEmpty())
		Expect(judged(r, harness.Improved)).To(BeEmpty())
		Expect(r.Corpus.Candidate.Samples).To(Equal(r.Corpus.Baseline.Samples))
		Expect(r.Corpus.Candidate.Misses + r.Corpus.Baseline.Misses).To(BeZero())
	},
		Entry("for a harmless candidate", sound, candidates), Entry("for a harmful one", broken, candidates),
		Entry("for the baseline of a harmful one", broken, baselines),
		Entry("for the answers that miss", broken, misses), Entry("for the long answers", sound, texts),
	)

	It("does not blame a harmless edit for noise, when half the tries that would miss fail", func() {
		p.fill(20)
		luck := rand.New(rand.NewPCG(1, 2))
		// The calls arrive in any order, so the bound is set where chance cannot fail the spec.
		p.configure("candidate: {prompt: prompt.md}\ngate: {false_alarm: 0.00001}")
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if call.Step() != 2 || luck.IntN(2) == 0 {
				return right
			}
			wrong := refund(orderOf(call), fmt.Sprint(100+call.Number))
			if luck.IntN(2) == 0 {
				wrong.Fault = standin.Cut
			}
			return wrong
		}
		r := p.check(options)
		Expect(r.Spent.Retries).To(BeNumerically(">", 0))
		Expect(r.Exit).NotTo(Equal(harness.ExitRegressed))
	})

	DescribeTable("names the broken step alone, through every fault of each API", func(api wire.API) {
		p.fill(3)
		p.configure(fmt.Sprintf("candidate: {prompt: prompt.md, provider: {api: %s, base_url: %q}}", api, p.server.BaseURL()))
		spoil(broken, candidates, 5)
		r := p.check(options)
		Expect(p.server.Calls()).To(ContainElement(HaveField("API", api)))
		Expect(judged(r, harness.Regressed)).To(Equal([]string{"t02/2"}))
		Expect(judged(r, harness.Unchanged)).To(HaveLen(8))
	},
		Entry(nil, wire.Chat), Entry(nil, wire.Responses), Entry(nil, wire.Anthropic), Entry(nil, wire.Gemini),
	)

	It("ends a check of thousands of steps after a few calls, when every reply hangs", func() {
		p.fill(700)
		p.write("goldtape.yaml", fmt.Sprintf("version: 1\nprovider: {base_url: %q, timeout: 100ms, tries: 6}\ncandidate: {prompt: prompt.md}\ntext: tolerance\n", p.server.BaseURL()))
		p.answer = func(_ standin.Call, right standin.Reply) standin.Reply {
			right.Fault = standin.Stall
			return right
		}
		r := p.check(options)
		Expect(judged(r, harness.Error)).To(HaveLen(2100))
		Expect(r.Summary).To(ContainSubstring("sent nothing for the timeout of 100ms"))
		Expect(r.Spent.Calls).To(BeNumerically("<=", 2*16))
	})
})
