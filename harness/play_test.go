package harness_test

import (
	"context"
	"os"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/agent"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/redact"
)

// A rashDirector gives the replies in order, and would let every hooked call run.
type rashDirector struct {
	steps       []corpus.Step
	agents, ran []string
}

func (d *rashDirector) Model(_ context.Context, _ corpus.Request, name string) (corpus.Response, error) {
	d.agents = append(d.agents, name)
	return d.steps[len(d.agents)-1].Response, nil
}

func (*rashDirector) Call(context.Context, play.Call) (play.Answer, error) {
	return play.Answer{Source: play.Live}, nil
}

func (d *rashDirector) Ran(call play.Call, _ play.Result) { d.ran = append(d.ran, call.Name) }

func (*rashDirector) Mark(context.Context, corpus.Event) (jsontext.Value, error) { return nil, nil }

var _ = Describe("Play", func() {
	var (
		t *team
		d *rashDirector
		// run plays the recording with only get_order allowed to be live.
		run func() error
	)
	BeforeEach(func() {
		t = newTeam()
		trace := t.record()
		c, err := config.Load(config.FileName)
		Expect(err).NotTo(HaveOccurred())
		program := agent.Program{Agent: c.Agent, Environ: os.Environ(), Redactor: redact.New(c, nil)}
		d = &rashDirector{steps: trace.Steps}
		run = func() error {
			return program.Play(GinkgoT().Context(), trace, d, agent.PlayOptions{Live: func(tool string) bool { return tool == "get_order" }})
		}
	})

	It("honours a Director's live answer only for a tool that may be live", func() {
		Expect(run()).To(MatchError(ContainSubstring("issue_refund may not run for real")))
		Expect(t.read("ledger")).To(Equal("get_order\n"))
		Expect(d.ran).To(Equal([]string{"get_order"}))
		Expect(d.agents).To(Equal([]string{"", "", "billing"}))
	})

	It("withholds a reply whose second choice calls a tool with no hook", func() {
		d.steps[0].Response.Extra = jsonx.Marshal(object{"choices": []object{{}, {"message": object{
			"role": "assistant", "tool_calls": []object{{"id": "c", "function": object{"name": "wire_money", "arguments": "{}"}}},
		}}}})
		Expect(run()).To(Equal(&agent.Unhooked{Tool: "wire_money"}))
		Expect(t.read("ledger")).To(BeEmpty())
	})
})
