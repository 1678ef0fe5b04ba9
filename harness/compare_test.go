package harness_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
)

// scripted is an import line made from steps such as "pay 5", "pay 5 Error" with a
// result, and "say Done".
func scripted(id, script string) string {
	messages := []object{{"role": "user", "content": "Please pay."}}
	for i, step := range strings.Split(script, ", ") {
		name, rest, _ := strings.Cut(step, " ")
		if name == "say" {
			messages = append(messages, object{"role": "assistant", "content": rest})
			continue
		}
		n, result, _ := strings.Cut(rest, " ")
		call := object{"id": fmt.Sprint("c", i), "type": "function", "function": object{"name": name, "arguments": `{"n":` + n + `}`}}
		messages = append(messages, object{"role": "assistant", "tool_calls": []object{call}}, object{"role": "tool", "tool_call_id": call["id"], "content": result})
	}
	line, err := json.Marshal(object{"id": id, "model": "stand-in", "messages": messages})
	Expect(err).NotTo(HaveOccurred())
	return string(line) + "\n"
}

var _ = Describe("Compare", func() {
	const good = "get 1, pay 5, say Paid 5"
	var p *project
	var o harness.CompareOptions
	configure := func(more string) {
		if !strings.Contains(more, "text:") {
			more += "\ntext: tolerance"
		}
		p.write("goldtape.yaml", "version: 1\ntool_errors: ^Error\ntools: {get: {effect: read}, pay: {was: send}}\n"+more+"\n")
	}
	// golden saves the good side as a corpus, which can hold what an import line cannot.
	golden := func(lines string, edit func(*corpus.Trace)) {
		p.write("good.jsonl", lines)
		_, err := corpus.Open(p.path("golden")).Add(func(yield func(*corpus.Trace, error) bool) {
			for t, err := range corpus.Import(p.path("good.jsonl"), corpus.ImportOptions{}) {
				if edit != nil {
					edit(t)
				}
				yield(t, err)
			}
		}, true)
		Expect(err).NotTo(HaveOccurred())
	}
	try := func(lines string) (*harness.Result, error) {
		p.write("bad.jsonl", lines)
		return harness.Compare(context.Background(), p.path("golden"), p.path("bad.jsonl"), o)
	}
	all := func(lines string) *harness.Result {
		r, err := try(lines)
		Expect(err).NotTo(HaveOccurred())
		return r
	}
	// verdict gives the trace's verdict, exit status, first divergence and steps' verdicts.
	verdict := func(script string) string {
		t := all(scripted("other", script)).Traces[0]
		text := fmt.Sprint(t.Verdict, " ", t.Exit)
		if t.FirstDivergence != nil {
			text += fmt.Sprint(" at ", *t.FirstDivergence)
		}
		for _, s := range t.Steps {
			if s.Verdict != harness.Unchanged {
				text += fmt.Sprintf(", %d %s", s.Step, s.Verdict)
			}
		}
		return text
	}
	BeforeEach(func() {
		p = &project{dir: GinkgoT().TempDir()}
		o = harness.CompareOptions{Config: p.path("goldtape.yaml")}
		configure("")
		golden(scripted("a", good), nil)
	})

	DescribeTable("judges by outcome", func(config, bad, want string) {
		configure(config)
		Expect(verdict(bad)).To(Equal(want))
	},
		Entry("the same steps", "", "get 1, pay 5.0, say paid 5.", "unchanged 0"),
		Entry("a tool's old name", "", "get 1, send 5, say Paid 5", "unchanged 0"),
		Entry("an extra look-up", "", "get 1, get 2, pay 5, say Paid 5", "changed 0 at 2, 2 changed"),
		Entry("a failed try", "", "get 1, pay 9 Error, pay 5, say Paid 5", "changed 0 at 2, 2 changed"),
		Entry("a wrong write after a detour", "", "get 2, get 1, pay 9, say Paid 5", "regressed 1 at 1, 1 changed, 2 regressed"),
		Entry("the same write, failing", "", "get 1, pay 5 Error, say Paid 5", "regressed 1 at 2, 2 regressed"),
		Entry("a write after the end", "", good+", pay 5, say Paid 5", "regressed 1 at 4, 3 regressed"),
		Entry("another final reply", "", "get 1, pay 5, say Paid 9", "regressed 1 at 3, 3 regressed"),
		Entry("text that is ignored", "text: ignore", "get 1, pay 5, say Paid 9", "unchanged 0"),
		Entry("a rule newly broken", "expect: [{call_before: [get, pay]}]", "pay 5, say Paid 5", "regressed 1 at 1, 1 changed, 2 regressed"),
		Entry("a rule that both break", "expect: [{must_call: log}]", good, "unchanged 0"),
		Entry("a rule newly met", "expect: [{must_not_call: pay}]", "get 1, say No", "improved 0 at 2, 2 improved, 3 improved"),
		Entry("a rule met and another broken", "expect: [{must_not_call: pay}, {contains: Paid}]", "get 1, say No", "regressed 1 at 2, 2 changed, 3 regressed"),
		Entry("a wrong write beside a rule newly met", "expect: [{trace: b, contains: x}, {max_steps: 2}]", "pay 9, say Paid 5", "regressed 1 at 1, 1 changed, 2 regressed"),
	)

	It("lets a rule newly met excuse only the arguments that it names", func() {
		configure("expect: [{must_call: {tool: pay, args: {n: 6}}}]")
		Expect(verdict("get 1, pay 6, say Paid 6")).To(HavePrefix("improved 0"))
		Expect(all(strings.Replace(scripted("a", "get 1, pay 6, say Paid 6"), `:6}`, `:6,\"note\":1}`, 1)).Exit).To(Equal(1))
		configure("expect: [{call_before: [log, pay]}]\ntext: ignore")
		golden(scripted("a", "pay 5, log 1"), nil)
		Expect(verdict("log 1, pay 5")).To(HavePrefix("improved 0"))
		Expect(verdict("log 1, pay 500")).To(HavePrefix("regressed 1"))
	})

	It("fails any step that differs when strict", func() {
		o.Strict = true
		Expect(verdict(good)).To(Equal("unchanged 0"))
		Expect(verdict("pay 5, say Paid 5")).To(Equal("changed 1 at 1, 1 changed"))
	})

	It("holds the calls to a trajectory", func() {
		o.Trajectory = "superset"
		Expect(verdict("get 2, " + good)).To(HavePrefix("changed 0"))
		Expect(verdict("pay 5, say Paid 5")).To(Equal("regressed 1 at 1, 1 regressed"))
	})

	It("judges a run that went wrong by its rules from there on", func() {
		golden(scripted("a", "log 1, pay 500, say Paid 500"), func(t *corpus.Trace) { t.FailsAt = 2 })
		Expect(verdict("log 1, pay 5, say Paid 5")).To(HavePrefix("unchecked 3"))
		configure("expect: [{trace: a, must_call: {tool: pay, args: {n: 5}}}]")
		Expect(verdict("log 1, pay 5, say Paid 5")).To(HavePrefix("improved 0 at 2"))
		Expect(verdict("log 1, pay 50, say Paid 50")).To(HavePrefix("changed 0 at 2"))
		Expect(verdict("pay 5, say Paid 5")).To(HavePrefix("regressed 1 at 1"))
	})

	It("counts accepted answers, but no look-up in place of a write", func() {
		golden(scripted("a", good), func(t *corpus.Trace) {
			for _, name := range []string{"pay", "get"} {
				t.Steps[1].Accepted = append(t.Steps[1].Accepted, []jsontext.Value{jsontext.Value(
					`{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"` + name + `","arguments":"{\"n\":6}"}}]}`)})
			}
		})
		Expect(verdict("get 1, pay 6, say Paid 5")).To(Equal("unchanged 0"))
		Expect(verdict("get 1, get 6, pay 5, say Paid 5")).To(HavePrefix("changed 0"))
		Expect(verdict("get 1, get 6, say Paid 5")).To(HavePrefix("regressed 1"))
	})

	It("calls a scorer's failure an error, which a wrong write outranks", func() {
		configure("text: {scorer: exec, command: [" + filepath.ToSlash(p.path("no-such-scorer")) + "]}")
		Expect(verdict("get 1, pay 5, say Sent")).To(Equal("error 2, 3 error"))
		Expect(verdict("get 1, pay 9, say Sent")).To(Equal("regressed 1 at 2, 2 regressed, 3 error"))
	})

	It("lists traces without a partner, and those with gaps", func() {
		golden(scripted("b", good), func(t *corpus.Trace) { t.Gaps, t.Tags = []string{"a result was cut"}, []string{"cut"} })
		r := all(scripted("b", good) + scripted("c", good))
		Expect(r).To(And(HaveField("Exit", 3), HaveField("Traces", HaveExactElements(HaveField("Verdict", harness.Unchecked), HaveField("Verdict", harness.Unchanged)))))
		Expect(r.Notes).To(ConsistOf(ContainSubstring("only the bad side has (c)"), ContainSubstring("a result was cut")))

		o.Filter.Tags = []string{"cut"}
		Expect(all(scripted("a", "say No") + scripted("b", good))).To(And(HaveField("Exit", 0), HaveField("Notes", HaveLen(1))))
		Expect(try(scripted("c", good))).Error().To(MatchError(ContainSubstring("no id is in both")))
		o.Filter.Tags = []string{"slip"}
		Expect(try(scripted("a", good))).Error().To(MatchError(ContainSubstring(`no trace with the tag "slip"`)))
	})

	It("pairs more traces than it holds at once, in any order", func() {
		var lines []string
		for i := range 1200 {
			lines = append(lines, scripted(fmt.Sprint("t", i), fmt.Sprint("pay ", i)))
		}
		p.write("many.jsonl", strings.Join(lines, ""))
		slices.Reverse(lines)
		p.write("reversed.jsonl", strings.Join(lines, ""))
		Expect(harness.Compare(context.Background(), p.path("many.jsonl"), p.path("reversed.jsonl"), o)).To(HaveField("Summary", "No step differs in 1200 traces."))
	})
})
