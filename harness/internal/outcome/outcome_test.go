package outcome_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/outcome"
	"github.com/goldtape/goldtape/scorers"
)

func TestOutcome(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "outcome")
}

// prefixes is a stand-in scorer, for which the start of a text omits the rest.
type prefixes struct{}

func (prefixes) Compare(_ context.Context, p scorers.Pair) (scorers.Score, error) {
	switch {
	case p.Candidate == "unreadable":
		return scorers.Score{}, errors.New("cannot read it")
	case strings.HasPrefix(p.Golden, p.Candidate):
		return scorers.Score{Fault: scorers.Omits, Reason: "omits"}, nil
	}
	return scorers.Score{Fault: scorers.Contradicts, Reason: "contradicts"}, nil
}

func newRules() outcome.Rules {
	comparer, err := scorers.New(scorers.Options{Text: prefixes{}, Tools: []scorers.Tool{
		{Name: "get", Effect: "read"},
		{Name: "tip", Args: []scorers.Rule{scorers.Number("$.n", "1", "")}},
	}})
	if err != nil {
		panic(err)
	}
	return outcome.Rules{Comparer: comparer, Errors: regexp.MustCompile("^Error")}
}

// run reads steps such as "pay 5", "pay 5 Error" with a result, and "say Done".
func run(script string) (steps []outcome.Step) {
	for step := range strings.SplitSeq(script, ", ") {
		tool, rest, _ := strings.Cut(step, " ")
		if tool == "say" {
			steps = append(steps, outcome.Step{Output: corpus.Output{Text: rest}})
			continue
		}
		n, result, _ := strings.Cut(rest, " ")
		steps = append(steps, outcome.Step{
			Output:  corpus.Output{Calls: []corpus.ToolCall{{Name: tool, Arguments: `{"n":` + n + `}`}}},
			Results: []*corpus.ToolResult{{Content: result, IsError: result == "flagged"}},
		})
	}
	return steps
}

func places(found []outcome.Difference) string {
	var all []string
	for _, d := range found {
		all = append(all, fmt.Sprintf("%d/%d %s", d.Good, d.Bad, d.Aspect))
	}
	return strings.Join(all, ", ")
}

func long(n int, step func(i int) string) []outcome.Step {
	script := make([]string, n)
	for i := range script {
		script[i] = step(i)
	}
	return run(strings.Join(script, ", "))
}

var _ = Describe("outcomes", func() {
	rules := newRules()
	compare := func(good, bad []outcome.Step) string {
		found, err := rules.Compare(context.Background(), rules.Of(good), rules.Of(bad))
		Expect(err).NotTo(HaveOccurred())
		return places(found)
	}

	DescribeTable("differ", func(good, bad, want string) { Expect(compare(run(good), run(bad))).To(Equal(want)) },
		Entry("not in reads or the order of writes", "pay 1, pay 2, say Done", "get 9, pay 2, pay 1.0, say Done", ""),
		Entry("not in writes that failed", "pay 1, say Done", "pay 7 Error, pay 8 flagged, pay 1, say Done", ""),
		Entry("in a write that failed on one side", "pay 1, say Done", "pay 1 Error, say Done", "1/0 write"),
		Entry("in a write made twice", "pay 1, say Done", "pay 1, pay 1, say Done", "0/2 write"),
		Entry("in an argument", "pay 1, pay 2", "get 1, pay 1, pay 3", "2/3 write"),
		Entry("not where some pairing is within tolerance", "tip 1, tip 2", "tip 2, tip 3", ""),
		Entry("not in earlier turns' words", "say Who?, say Done", "say Which?, say Done", ""),
		Entry("in the last words", "say Done", "get 1, say Failed", "1/2 text"),
		Entry("by an omission", "say Done today", "say Done", "1/1 omission"),
		Entry("by more than an omission if the run stops short", "say Done", "say Done, get 1", "1/2 text"),
	)

	It("takes last words that are dropped for an omission only beside a call", func() {
		announced := run("pay 1")
		announced[0].Output.Text = "Paying"
		Expect(compare(announced, run("pay 1"))).To(Equal("1/1 omission"))
		Expect(compare(announced, run("pay 1, say "))).To(Equal("1/2 text"))
	})

	It("counts a write that has no result", func() {
		steps := run("pay 1")
		steps[0].Results = nil
		Expect(rules.Of(steps).Writes).To(HaveLen(1))
	})

	It("finds last words that came with the last call", func() {
		steps := run("pay 1, say ")
		steps[0].Output.Text = "Paid"
		Expect(rules.Of(steps)).To(And(HaveField("Said", "Paid"), HaveField("SaidAt", 1)))
	})

	It("takes an accepted answer as last words", func() {
		good := run("say Done")
		good[0].Accepted = []corpus.Output{{Text: "Sent"}}
		Expect(compare(good, run("get 1, say Sent"))).To(BeEmpty())
	})

	It("keeps a wrong write when the scorer fails", func() {
		found, err := rules.Compare(context.Background(), rules.Of(run("pay 1, say Done")), rules.Of(run("pay 2, say unreadable")))
		Expect(err).To(MatchError(ContainSubstring("cannot read it")))
		Expect(places(found)).To(Equal("1/1 write"))
	})

	It("finds one wrong write among 2,000 that match only by their rule", func() {
		good := long(2000, func(i int) string { return fmt.Sprint("tip ", 10*i) })
		bad := long(2000, func(i int) string { return fmt.Sprint("tip ", 10*i+1) })
		bad[1500] = run("tip -9")[0]
		Expect(compare(good, bad)).To(Equal("1501/1501 write"))
	})

	DescribeTable("trajectories", func(bad string, kept ...outcome.Trajectory) {
		for _, mode := range []outcome.Trajectory{outcome.Strict, outcome.Unordered, outcome.Subset, outcome.Superset} {
			found, err := rules.Departures(context.Background(), mode, run("get 1, get 2, say Done"), run(bad))
			Expect(err).NotTo(HaveOccurred())
			keeps := len(found) == 0
			Expect(keeps).To(Equal(slices.Contains(kept, mode)), string(mode))
		}
	},
		Entry("with other words", "get 1, get 2, say Hello", outcome.Strict, outcome.Unordered, outcome.Subset, outcome.Superset),
		Entry("with a further reply", "get 1, get 2, say Done, say Bye", outcome.Unordered, outcome.Subset, outcome.Superset),
		Entry("in another order", "get 2, get 1, say Done", outcome.Unordered, outcome.Subset, outcome.Superset),
		Entry("with fewer calls", "get 2, say Done", outcome.Subset),
		Entry("with a repeated call", "get 1, get 2, get 2, say Done", outcome.Superset),
		Entry("with another argument", "get 1, get 3, say Done"),
	)
})

var _ = Describe("Align", func() {
	DescribeTable("lines steps up", func(good, bad, want string) {
		Expect(fmt.Sprint(outcome.Align(run(good), run(bad)))).To(Equal(want))
	},
		Entry("past an extra look-up", "get 1, pay 1, say Done", "get 2, get 1, pay 1, say Sent", "[{0 1} {1 2} {2 3} {3 4}]"),
		Entry("past a missing one", "get 1, pay 1, say Done", "pay 2, say Done", "[{1 0} {2 1} {3 2}]"),
		Entry("with nothing in common", "get 1", "say No, say Bye", "[{1 1} {0 2}]"),
	)

	It("places every step of runs too long for one table, in order", func() {
		good := long(4200, func(i int) string { return fmt.Sprint("get ", i) })
		bad := slices.Concat(run("get -1"), good[:4199], run("say Done"))
		var goods, bads int
		for _, row := range outcome.Align(good, bad) {
			if row.Good == goods+1 {
				goods++
			}
			if row.Bad == bads+1 {
				bads++
			}
		}
		Expect([]int{goods, bads}).To(Equal([]int{4200, 4201}))
	})
})

// BenchmarkUnlike is the worst case: 2,000 writes a side, of which none has a partner.
func BenchmarkUnlike(b *testing.B) {
	rules := newRules()
	good := long(2000, func(i int) string { return fmt.Sprint("tip ", 10*i) })
	bad := long(2000, func(i int) string { return fmt.Sprint("tip ", 10*i+5) })
	for b.Loop() {
		outcome.Align(good, bad)
		if _, err := rules.Compare(b.Context(), rules.Of(good), rules.Of(bad)); err != nil {
			b.Fatal(err)
		}
	}
}
