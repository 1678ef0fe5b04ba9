package harness_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

func sent(p *project, part func(standin.Call) string) (all []string) {
	for _, call := range p.server.Calls() {
		all = append(all, part(call))
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func params(call standin.Call) string { return call.Model + " " + string(call.Params) }

func saying(text string) func(object) {
	return func(r object) { r["messages"].([]object)[1]["content"] = text }
}

var _ = Describe("the candidate's requests", func() {
	const noPlacebo = "gate: {placebo: false}\n"

	DescribeTable("are the recorded ones, and cost no call, when the prompt file is",
		func(saved string) {
			p := newProject("")
			p.fill(2)
			p.write("prompt.md", saved)
			Expect(p.check(defaults)).To(And(HaveField("Verdict", harness.Unchanged), HaveField("Journal", ""), HaveField("Notes", BeEmpty())))
			Expect(p.server.Calls()).To(BeEmpty())
		},
		Entry("as it was", promptFile),
		Entry("in CRLF with a byte order mark", "\ufeff"+strings.ReplaceAll(promptFile, "\n", "\r\n")),
		Entry("without its last newline", strings.TrimSpace(promptFile)),
		Entry("with more last newlines", promptFile+"\n\n"),
		Entry("spaced inside its braces", strings.ReplaceAll(promptFile, "{{customer}}", "{{ customer }}")),
	)

	It("send the recorded body itself when nothing changed and the placebo is off", func() {
		p := newProject(noPlacebo)
		p.fill(1, saying("order 1 {{ 7*7 }} {{customer}}"), func(r object) { r["params"] = object{"seed": 7} })
		p.check(harness.CheckOptions{All: true, Concurrency: 1})
		want := record(1)
		saying("order 1 {{ 7*7 }} {{customer}}")(want)
		Expect(p.server.Calls()[1].Raw).To(MatchJSON([]byte(jsonx.Marshal(object{
			"model": "stand-in", "seed": 7, "tools": want["tools"], "messages": want["messages"].([]object)[:4],
		}))))
	})

	It("share a placebo line in the screen, and as evidence carry a line and seed that only their partner has", func() {
		p := newProject("")
		p.fill(3, func(r object) { r["seed"] = 7 })
		p.editPrompt()
		p.breaking(2, 2, refund(2, "200"))
		evidence := p.check(defaults).Traces[1].Steps[1].Finding.Candidate.Samples
		lineOf := func(call standin.Call) string { return call.Prompt()[strings.LastIndex(call.Prompt(), "\n"):] }
		calls, pairs := p.server.Calls(), map[string][]bool{}
		for _, call := range calls[:9] {
			Expect(lineOf(call)).To(Equal(lineOf(calls[0])))
		}
		for _, call := range calls[9+5:] { // after triage
			pairs[lineOf(call)+params(call)] = append(pairs[lineOf(call)+params(call)], edited(call))
		}
		maps.DeleteFunc(pairs, func(_ string, sides []bool) bool { return !slices.Contains(sides, true) })
		Expect(pairs).To(And(HaveLen(evidence), HaveEach(ConsistOf(true, false))))
	})

	Describe("with placeholders", func() {
		It("use the values kept at import, however the line is edited", func() {
			p := newProject(noPlacebo)
			p.fill(1)
			p.write("prompt.md", "You handle refunds for {{customer}}\nBe polite.")
			p.check(defaults)
			Expect(sent(p, standin.Call.Prompt)).To(ConsistOf("You handle refunds for member 1\nBe polite.\n"))
		})

		It("are unchecked when a value is unknown, until the config gives or allows it", func() {
			p := newProject("")
			p.fill(1)
			p.write("prompt.md", promptFile+"Today is {{day}}.")
			r := p.check(defaults)
			Expect(r).To(And(HaveField("Verdict", harness.Unchecked), HaveField("Exit", harness.ExitInconclusive), HaveField("Summary", ContainSubstring("{{day}}"))))

			p.configure("candidate: {prompt: prompt.md}\ngate: {allow_unchecked: true}")
			Expect(p.check(defaults).Exit).To(BeZero())

			p.configure("candidate: {prompt: prompt.md, vars: {day: Monday}}")
			Expect(p.check(defaults).Verdict).To(Equal(harness.Unchanged))
			Expect(sent(p, standin.Call.Prompt)).To(ContainElement(ContainSubstring("Today is Monday.")))
		})

		It("take an edit to candidate.vars for a change", func() {
			p := newProject("")
			p.fill(1)
			p.configure("candidate: {prompt: prompt.md, vars: {customer: a guest}}")
			Expect(p.check(defaults).Changed).To(Equal([]string{"prompt"}))
		})

		It("do not let a guessed value swallow a deleted line", func() {
			p := newProject("")
			p.fill(1)
			p.write("prompt.md", "You handle refunds for {{name}}.")
			Expect(p.check(defaults).Verdict).To(Equal(harness.Unchecked))
		})

		It("fill a format string's too", func() {
			p := newProject(noPlacebo)
			p.write("prompt.md", "You handle refunds for {member}.\nBe polite.\n")
			Expect(p.fill(1).Mismatches).To(BeEmpty())
			p.write("prompt.md", "Help {member}.\n")
			Expect(p.check(defaults).Notes).To(BeEmpty())
			Expect(sent(p, standin.Call.Prompt)).To(ConsistOf("Help member 1.\n"))
		})

		It("recover values late, with a note, for traces imported after the edit", func() {
			p := newProject("")
			p.editPrompt()
			Expect(p.fill(2).Mismatches).To(Equal(map[string]int{"prompt.md": 2}))
			Expect(p.check(defaults).Notes).To(ConsistOf(ContainSubstring("In 2 traces")))
			Expect(sent(p, standin.Call.Prompt)).To(ContainElement(HavePrefix("You handle refunds for member 2.\nBe polite.\n" + edit)))
		})
	})

	Describe("with a map of prompts", func() {
		var p *project
		BeforeEach(func() {
			p = newProject("")
			p.fill(3, func(r object) { r["messages"].([]object)[6]["name"] = "writer" })
			p.write("other.md", promptFile+edit)
		})
		asked := func() []string {
			return sent(p, func(c standin.Call) string { return fmt.Sprint(orderOf(c), "/", c.Step()) })
		}

		It("choose by agent, then by trace", func() {
			p.configure("candidate: {prompt: {'*': prompt.md, t02: other.md, t03: prompt.md, writer: other.md}}")
			p.check(defaults)
			Expect(asked()).To(ConsistOf("1/3", "2/1", "2/2", "2/3", "3/3"))
		})

		It("refuse a name that matches nothing, and two globs that disagree", func() {
			p.configure("candidate: {prompt: {writter: other.md}}")
			Expect(p.try(defaults)).Error().To(MatchError(ContainSubstring(`goldtape.yaml:3: no agent or trace is called "writter"`)))
			p.configure("candidate: {prompt: {'t0*': other.md, '*2': prompt.md}}")
			Expect(p.try(defaults)).Error().To(MatchError(ContainSubstring("both give a prompt to the trace t02")))
		})
	})

	Describe("with a user template", func() {
		It("refill the recorded values, and never read them as a template", func() {
			p := newProject("  user: user.md")
			p.write("user.md", "Please refund {{what}}.\n")
			p.fill(1, saying("Please refund order 1 {{what}}."))
			Expect(p.check(defaults).Spent.Calls).To(BeZero())
			p.write("user.md", "<task>Refund {{what}}</task>\n")
			Expect(p.check(defaults).Changed).To(Equal([]string{"user template"}))
			Expect(sent(p, standin.Call.Opening)).To(ConsistOf("<task>Refund order 1 {{what}}</task>"))
		})

		It("wrap the whole recorded message in a new one", func() {
			p := newProject("")
			p.fill(1)
			p.write("user.md", "Customer: {{recorded}}")
			p.check(harness.CheckOptions{User: p.path("user.md")})
			Expect(sent(p, standin.Call.Opening)).To(ContainElement("Customer: Please refund order 1."))
		})
	})

	It("swap the model and parameters, with flags over the config", func() {
		p := newProject("  params: {temperature: 0.10, top_p: null, user: a}")
		p.fill(1, func(r object) { r["params"] = object{"temperature": 1, "top_p": 0.5} })
		r := p.check(harness.CheckOptions{Model: "next", Params: map[string]string{"user": "b c"}})
		Expect(r.Changed).To(Equal([]string{"model", "parameters"}))
		Expect(sent(p, params)).To(ConsistOf(`next {"temperature":0.10,"user":"b c"}`))
	})

	It("are unchanged when the candidate only spells the recording another way", func() {
		p := newProject("  model: stand-in\n  params: {temperature: 1.0}\n  tools: tools.yaml")
		p.write("tools.yaml", "- {name: get_order, parameters: &p {type: object, properties: {id: {type: integer}, amount: {type: number}}}}\n- {name: issue_refund, parameters: *p}")
		p.fill(1, func(r object) { r["temperature"] = 1 })
		Expect(p.check(defaults).Spent.Calls).To(BeZero())
	})

	It("hold the candidate to its new tool schemas", func() {
		p := newProject("")
		p.fill(1)
		p.write("tools.json", `[{"name":"get_order"},{"name":"issue_refund","parameters":{"required":["reason"]}}]`)
		r := p.check(harness.CheckOptions{Tools: p.path("tools.json")})
		Expect(judged(r, harness.Regressed)).To(Equal([]string{"t01/2"}))
	})

	It("rename a tool in the list, the history and the goldens", func() {
		p := newProject("tools: {find_order: {was: get_order}}")
		p.fill(2)
		renamed := func(call standin.Call) bool { return call.Functions()[0].Name == "find_order" }
		p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if call.Step() == 1 && orderOf(call) == 1 && renamed(call) {
				right.Calls[0].Name = "find_order"
			}
			return right
		}
		Expect(judged(p.check(defaults), harness.Regressed)).To(Equal([]string{"t02/1"}))
		for _, call := range p.server.Calls() {
			Expect(strings.Contains(string(call.Raw), "get_order")).To(Equal(!renamed(call)))
		}
	})

	It("go to the candidate's own provider, without the baseline's key", func() {
		other := standin.Start(func(call standin.Call) standin.Reply { return rightReply(orderOf(call), call.Step()) })
		DeferCleanup(other.Close)
		p := newProject(fmt.Sprintf("  provider: {base_url: %q}", other.BaseURL()))
		p.fill(1)
		r := p.check(defaults)
		Expect(r.Changed).To(Equal([]string{"provider"}))
		p.configure(fmt.Sprintf("candidate: {provider: {base_url: %q}}", other.URL+"/v2"))
		Expect(p.check(harness.CheckOptions{Samples: r.Journal}).Verdict).To(Equal(harness.Inconclusive))
		Expect(other.Calls()).To(And(HaveLen(3), HaveEach(HaveField("Header", Not(HaveKey("Authorization"))))))
	})

	DescribeTable("are nothing to test, and no pass, with no candidate", func(config string) {
		p := newProject("")
		p.fill(1)
		p.configure(config)
		Expect(p.try(defaults)).Error().To(MatchError(ContainSubstring("nothing to test")))
		Expect(p.check(harness.CheckOptions{All: true}).Exit).To(BeZero())
	}, Entry(nil, ""), Entry(nil, "candidate: {vars: {a: b}}"), Entry(nil, "gate: {allow_unchecked: true}"))
})
