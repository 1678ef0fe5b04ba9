package harness_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	hooks "github.com/goldtape/goldtape/hooks/go"
	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

const delegatorRole = "as-delegator"

func init() {
	teamRoles[delegatorRole] = func() {
		if err := runDelegator(context.Background()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// runDelegator is a lead that delegates to a worker, which runs the tools a, b and c. Each
// function that really runs adds its name to the ledger.
func runDelegator(ctx context.Context) error {
	type none struct{}
	stock := func() []byte { text, _ := os.ReadFile("stock"); return text }
	counted := func(name string) func(context.Context, none) (string, error) {
		return func(context.Context, none) (string, error) {
			appendTo("ledger", name)
			return name + string(stock()), nil
		}
	}
	tools, retrieve := map[string]func(context.Context, none) (string, error){}, counted("retrieve")
	_, bare := os.Stat("unhooked")
	for _, name := range []string{"a", "b", "c"} {
		if tools[name] = counted(name); bare != nil {
			tools[name] = hooks.Tool(name, tools[name])
		}
	}
	if bare != nil {
		retrieve = hooks.Effect("retrieve", retrieve)
	}
	chat := func(prompt string, messages ...any) (wire.Response, error) {
		return complete(object{"model": "stand-in", "messages": append([]any{object{"role": "system", "content": prompt}}, messages...)})
	}
	var task, notes string
	work := func(ctx context.Context, _ none) (string, error) {
		for messages := []any{object{"role": "user", "content": task + " with " + notes}}; ; {
			reply, err := chat("You work.", messages...)
			out := wire.Chat.Output(reply.Messages)
			if err != nil || len(out.Calls) == 0 {
				return out.Text, err
			}
			result, _ := tools[out.Calls[0].Name](ctx, none{})
			messages = append(messages, reply.Messages[0], object{"role": "tool", "tool_call_id": out.Calls[0].ID, "content": result})
		}
	}
	if _, err := os.Stat("nested"); err == nil {
		work = hooks.Effect("work", work)
	}
	question := object{"role": "user", "content": "Do the job."}
	plan, err := chat("You lead.", question)
	if err != nil {
		return err
	}
	hooks.Handoff(ctx, "worker", nil)
	notes, _ = retrieve(ctx, none{})
	task = hooks.Checkpoint(ctx, "briefed", "task"+string(stock()))
	report, err := work(ctx, none{})
	if err == nil {
		_, err = chat("You lead.", question, plan.Messages[0], object{"role": "user", "content": report})
	}
	return err
}

var _ = Describe("Fork through the agent", func() {
	var p *project
	var recorded int
	configure := func(tools string) {
		self, err := os.Executable()
		Expect(err).NotTo(HaveOccurred())
		p.configure(fmt.Sprintf("agent: {sandbox: false, command: [%q, %s]}\ntools: {%s}", self, delegatorRole, tools))
	}
	asked := func() []standin.Call { return p.server.Calls()[recorded:] }
	ran := func() []string { return strings.Fields(p.read("ledger")) }
	BeforeEach(func() {
		p = newProject("")
		p.answer = func(call standin.Call, _ standin.Reply) standin.Reply {
			switch {
			case call.Prompt() == "You lead.":
				return standin.Reply{Text: "Lead: " + call.API.Read(call.Messages[len(call.Messages)-1]).Text}
			case call.Step() <= 3:
				return standin.Calling("abc"[call.Step()-1:call.Step()], "{}")
			}
			return standin.Reply{Text: strings.Join(toldIn(call), " ")}
		}
		GinkgoT().Chdir(p.dir)
		configure("")
	})
	JustBeforeEach(func() {
		self, _ := os.Executable()
		done, err := harness.Record(GinkgoT().Context(), harness.RecordOptions{
			Name: "t01", Command: []string{self, delegatorRole}, Stdin: strings.NewReader(""), Stdout: GinkgoWriter, Stderr: GinkgoWriter,
		})
		Expect(done.Failed, err).To(BeEmpty())
		Expect(ran()).To(Equal([]string{"retrieve", "a", "b", "c"}))
		recorded = len(p.server.Calls())
		p.write("ledger", "")
		p.write("stock", "-today")
	})

	It("forks a sub-agent at its third tool without running the first two again", func() {
		configure(`"?": {live: true}`)
		f := p.fork(harness.ForkOptions{At: "4", LiveWrites: true})
		Expect(f.Runs[0].Why).To(BeEmpty())
		Expect(ran()).To(Equal([]string{"c"}))
		Expect(asked()).To(HaveLen(3))
		t := f.Runs[0].Trace
		Expect(sourcesOf(t)).To(Equal([]string{"tape", "tape", "live"}))
		Expect(t.Steps[5].Output().Text).To(Equal("Lead: a b c-today"))
		Expect(f.Runs[0].Calls).To(Equal(result.CallSources{Live: 1}))
	})

	It("runs live reads before the cut on request, and no write without the flag", func() {
		configure("a: {effect: read}")
		f, err := harness.ForkLiveBefore(GinkgoT().Context(), harness.ForkOptions{Config: p.path("goldtape.yaml"), Trace: "t01", Runs: 1, At: "4", LiveTools: []string{"*"}})
		Expect(err).NotTo(HaveOccurred())
		Expect(ran()).To(Equal([]string{"a"}))
		Expect(sourcesOf(f.Runs[0].Trace)).To(Equal([]string{"live", "tape", "tape"}))
		Expect(f.Notes).To(ContainElement(HavePrefix("c did not run live")))
	})

	It("overrides tools and effects, and leaves the ledger alone", func() {
		f := p.fork(harness.ForkOptions{At: "4", Runs: 3, Overrides: append(overriding("2.1", `"A"`), overriding("retrieve", `"news"`)...)})
		Expect(f.Tally().Finished).To(Equal(3))
		Expect(asked()).To(HaveLen(9))
		Expect(asked()[0].Opening()).To(Equal("task-today with news"), "the recorded state would undo the override")
		Expect(toldIn(asked()[0])).To(Equal([]string{"A", "b"}))
		Expect(ran()).To(BeEmpty())

		By("forking the branch, whose tape has the overrides")
		Expect(p.fork(harness.ForkOptions{Trace: f.Runs[0].Trace.ID, At: "5"}).Runs[0].Trace.Steps[5].Output().Text).To(Equal("Lead: A b c"))
	})

	It("hands a state back at a checkpoint", func() {
		f := p.fork(harness.ForkOptions{At: "briefed", State: jsontext.Value(`"chore"`)})
		Expect(harness.Cuts(f.Parent)).To(ContainElement(HaveField("Name", "handoff:worker")))
		Expect(f.At).To(Equal(2))
		Expect(asked()[0].Opening()).To(Equal("chore with retrieve"))
		Expect(f.Runs[0].SameOutcome).To(BeTrue())

		recorded = len(p.server.Calls())
		p.fork(harness.ForkOptions{At: "briefed"})
		Expect(asked()[0].Opening()).To(Equal("task with retrieve"), "the recorded state, not today's")
	})

	It("says when an override is outside the conversation that is forked", func() {
		f := p.fork(harness.ForkOptions{At: "6", NoAgent: true, Overrides: overriding("2.1", "1")})
		Expect(f.Notes).To(ContainElement(HavePrefix("The override of 2.1 did not reach the model")))
	})

	It("does not play an imported trace to a program that asks about something else", func() {
		p.fill(1, func(r object) { r["id"] = "imported" })
		f := p.fork(harness.ForkOptions{Trace: "imported", At: "3"})
		Expect(f.Runs[0].Agent).To(BeFalse())
		Expect(asked()).To(HaveExactElements(HaveField("Opening()", "Please refund order 1.")))
	})

	When("the sub-agent is itself hooked", func() {
		BeforeEach(func() { p.write("nested", "") })

		It("enters it only if it is live, and runs none of its tools again", func() {
			Expect(p.fork(harness.ForkOptions{At: "4"}).Notes).To(ContainElement(ContainSubstring("while the hooked work ran")))
			configure("work: {effect: read, live: true}")
			run := p.fork(harness.ForkOptions{At: "4"}).Runs[0]
			Expect(run.Why).To(BeEmpty())
			Expect(run.Agent && run.SameOutcome).To(BeTrue())
			Expect(run.Trace.Steps).To(HaveLen(6))
			Expect(ran()).To(BeEmpty())
		})

		It("does not miss the steps that a taped call skips", func() {
			run := p.fork(harness.ForkOptions{At: "6"}).Runs[0]
			Expect(run.Trace.Parent.At).To(Equal(2))
			Expect(run.Agent && run.SameOutcome).To(BeTrue())
		})
	})

	It("kills the program at a call that is off the tape", func() {
		p.answer = func(standin.Call, standin.Reply) standin.Reply { return standin.Calling("a", "{}") }
		f := p.fork(harness.ForkOptions{At: "3"})
		Expect(f.Runs[0].Ended).To(Equal(result.RunOffTape))
		Expect(sourcesOf(f.Runs[0].Trace)).To(Equal([]string{"tape", "off tape"}))
		Expect(ran()).To(BeEmpty())
	})

	It("falls back on the cut's thread when the hooks are gone", func() {
		p.write("unhooked", "")
		f := p.fork(harness.ForkOptions{At: "4"})
		Expect(f.Notes).To(ContainElements(HavePrefix("Forked without the agent's code"), ContainSubstring("only the conversation of step 4")))
		Expect(f.Runs[0].Agent).To(BeFalse())
		Expect(f.Runs[0].SameOutcome).To(BeTrue())
		Expect(asked()).To(HaveLen(2))
		Expect(ran()).To(BeEmpty())
	})
})
