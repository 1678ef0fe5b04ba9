package propose_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/propose"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/scorers"
)

func TestPropose(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "propose")
}

func load(yaml string) *config.Config {
	GinkgoHelper()
	file := filepath.Join(GinkgoT().TempDir(), config.FileName)
	Expect(os.WriteFile(file, []byte("version: 1\n"+yaml), 0o644)).To(Succeed())
	c, err := config.Load(file)
	Expect(err).NotTo(HaveOccurred(), yaml)
	return c
}

// standIn scores by words where the config says semantic, so that no model is needed.
func standIn(t config.Text) scorers.Text {
	switch t.Scorer {
	case "strict":
		return scorers.Strict()
	case "semantic":
		return scorers.Tolerance(0.01)
	}
	return scorers.Tolerance(t.Threshold)
}

func comparerOf(c *config.Config) *scorers.Comparer {
	rules := func(configured []config.Rule) (all []scorers.Rule) {
		for _, r := range configured {
			all = append(all, map[string]scorers.Rule{
				"exact": scorers.Exact(r.Path), "ignore": scorers.Ignore(r.Path), "unordered": scorers.Unordered(r.Path),
				"number": scorers.Number(r.Path, r.Abs, r.Rel), "time": scorers.Time(r.Path, r.Within),
				"regex": scorers.Regex(r.Path, r.Pattern), "text": scorers.FreeText(r.Path, standIn(r.Text)),
			}[r.Kind])
		}
		return all
	}
	o := scorers.Options{Text: standIn(c.Text), Output: rules(c.Output)}
	for _, t := range c.Tools {
		o.Tools = append(o.Tools, scorers.Tool{Name: t.Name, Effect: t.Effect, Args: rules(t.Args)})
	}
	comparer, err := scorers.New(o)
	Expect(err).NotTo(HaveOccurred())
	return comparer
}

// outputOf reads "tool({...})" as a call, and anything else as a reply.
func outputOf(answer string) corpus.Output {
	if name, arguments, ok := strings.Cut(answer, "("); ok {
		return corpus.Output{Calls: []corpus.ToolCall{{Name: name, Arguments: strings.TrimSuffix(arguments, ")")}}}
	}
	return corpus.Output{Text: answer}
}

// score takes each step as its golden and then its samples.
func score(c *config.Config, answers [][]string) (steps []propose.Step, missed int) {
	comparer := comparerOf(c)
	for _, step := range answers {
		s := propose.Step{Goldens: []corpus.Output{outputOf(step[0])}, Told: func(text string) bool { return text == "in-the-request" }}
		for _, answer := range step[1:] {
			misses, err := comparer.Compare(GinkgoT().Context(), corpus.Request{}, s.Goldens[0], outputOf(answer))
			Expect(err).NotTo(HaveOccurred())
			s.Samples, missed = append(s.Samples, propose.Sample{Output: outputOf(answer), Times: 1, Misses: misses}), missed+min(1, len(misses))
		}
		steps = append(steps, s)
	}
	return steps, missed
}

func proposed(yaml string, noModel error, answers ...[]string) propose.Proposal {
	c := load(yaml)
	steps, _ := score(c, answers)
	p, _, err := propose.Trial{Config: c, IsWrite: comparerOf(c).IsWrite, Score: func(with *config.Config, _ func(propose.Step) bool) ([]propose.Step, error) {
		if noModel != nil && strings.Contains(fmt.Sprint(with.Text, with.Tools, with.Output), "semantic") {
			return nil, noModel
		}
		after, _ := score(with, answers)
		return after, nil
	}}.Propose(steps)
	Expect(err).NotTo(HaveOccurred())
	return p
}

// settings lists the lines, with a # before those that are held back.
func settings(p propose.Proposal) (lines []string) {
	for _, l := range p {
		key, value := l.Setting()
		if l.Held != "" {
			key = "# " + key
		}
		lines = append(lines, key+": "+value)
	}
	return lines
}

func each(form string, values ...any) (answers []string) {
	for _, v := range values {
		answers = append(answers, fmt.Sprintf(form, v))
	}
	return answers
}

const reads = "tools: {peek: {effect: read}}\n"

var _ = Describe("a proposal", func() {
	DescribeTable("has the narrowest rule, which loads and leaves this many misses", func(want string, left int, answers ...[]string) {
		p := proposed(reads, nil, answers...)
		Expect(strings.Join(settings(p), "; ")).To(Equal(want))
		_, missed := score(load(p.YAML()), answers)
		Expect(missed).To(Equal(left))
	},
		Entry(nil, "$.n: {abs: 0.03}", 0, each(`peek({"n":%v})`, 10, 10.01, 9.977), each(`peek({"n":%v})`, 500, 500.02)),
		Entry(nil, "$.n: {rel: 0.02}", 0, each(`peek({"n":%v})`, 10, 10.1), each(`peek({"n":%v})`, 5000, 5090)),
		Entry(nil, "$.n: {abs: 0.1}", 1, each(`peek({"n":%v})`, 10, 10.1, 99)),
		Entry(nil, "$.n: {abs: 1}", 0, each(`peek({"n":%v})`, "9007199254740993", "9007199254740992")),
		Entry(nil, "$.rows[*].p: {abs: 0.2}", 0, each(`{"rows":[{"p":%v},{"p":%[1]v}]}`, 5, 5.2)),
		Entry(nil, "$.since: {within: 2m}", 0, each(`peek({"since":"2026-01-01T10:%s:00Z"})`, "00", "01", "02")),
		Entry(nil, "$.tags: unordered", 1, each(`peek({"tags":[%s]})`, `10,11`, `11,10`, `11,50`)),
		Entry(nil, "$.requestId: {regex: 'req-[0-9a-f]{3}'}", 0, each(`pay({"requestId":"req-%s"})`, "a01", "b72", "9c3", "d44")),
		Entry(nil, "$.nonce: ignore", 0, each(`pay({"nonce":%s})`, `"a.1"`, `"b/2"`, `"c"`, `null`)),
		Entry(nil, "$.note: semantic", 0, each(`pay({"note":%q})`, "the item arrived broken", "item was broken on arrival")),
		Entry(nil, "", 1, each(`peek({"order_id":%v})`, 1001, 1002)),
		Entry(nil, "", 1, each(`peek({"day":"2026-01-0%v"})`, 1, 2)),
		Entry(nil, "", 1, each(`pay({"amount":%v})`, 12.5, 125)),
		Entry(nil, "", 3, each(`pay({"request_id":%q})`, "in-the-request", "b", "c", "d")),
		Entry(nil, "", 3, each(`pay({"request_id":%q})`, "a", "b", "c", "d"), each(`pay({"request_id":%q})`, "e", "e", "e", "e")),
		Entry(nil, "# $.amount: {abs: 0.01}", 1, each(`pay({"amount":%v})`, 20, 20.01)),
		Entry(nil, "# $.to: ignore", 3, each(`pay({"to":"%s@example.com"})`, "a", "b", "c", "d")),
		Entry(nil, "# $.order: {regex: '[0-9A-Z]{2}'}", 3, each(`pay({"order":%q})`, "A1", "Z2", "C3", "D4")),
		Entry(nil, "# $.address: semantic", 1, each(`pay({"address":%q})`, "12 Old Mill Road", "12 New Mill Road")),
		Entry(nil, "# $.stops: unordered", 1, each(`pay({"stops":[%s]})`, `10,11`, `11,10`)),
		Entry(nil, "# effect: read", 0, each(`getOrder({"id":%v})`, 1, 1)),
	)

	It("gives the evidence and the values seen beside a warning", func() {
		Expect(proposed("", nil, each(`pay({"amount":%v})`, 20, 20, 20.01, 200)).YAML()).To(And(
			ContainSubstring("# In 1 of 3 samples"), ContainSubstring("Seen: 20 -> 20.01. Still a miss: 20 -> 200"), ContainSubstring("# WARNING"),
		))
	})

	DescribeTable("holds back what the config rules on", func(yaml string) {
		p := proposed(yaml, nil, each(`peek({"a":[1,%v]})`, 5, 5.2))
		Expect(p).To(ConsistOf(HaveField("Held", ContainSubstring("goldtape.yaml:2"))))
	},
		Entry(nil, `tools: {peek: {effect: read, args: {"$.a[0]": ignore}}}`),
		Entry(nil, `tools: {"pe*": {effect: read, args: {"$..a[*]": {abs: 0.01}}}}`),
		Entry(nil, `tools: {peek: {effect: read, args: {$.a: exact}}}`),
	)

	DescribeTable("loosens text no more than it must", func(scorer, reply, want string) {
		p := proposed("text: "+scorer, nil, []string{"Your refund is on its way today.", reply})
		Expect(strings.Join(settings(p), "")).To(Equal(want))
		load(p.YAML())
	},
		Entry(nil, "strict", "Your refund is on its way today!", "text: tolerance"),
		Entry(nil, "tolerance", "Your refund is coming very soon now.", "text: {scorer: tolerance, threshold: 0.4}"),
		Entry(nil, "tolerance", "We sent the money back today.", "text: semantic"),
		Entry(nil, "tolerance", "Your refund is not on its way today.", ""),
		Entry(nil, "tolerance", "pay({})", ""),
		Entry(nil, "semantic", "Your refund is not on its way today.", "# text: judge"),
	)

	It("holds back a scorer that cannot be had", func() {
		p := proposed("text: strict", errors.New("no model"), each(`pay({"note":%q})`, "the item arrived broken", "it broke on arrival"))
		Expect(p).To(ConsistOf(HaveField("Held", ContainSubstring("no model"))))
	})

	It("keeps a model's text out of the YAML's structure", func() {
		answers := each(`{"a\nb: '##[x] \u001b [0]":%v}`, 5, 5.1, `"x\ntext: ignore\u2028corpus: x\u0085"`)
		yaml := proposed("", nil, answers).YAML()
		Expect(plain.Block(yaml, "") + "\n").To(Equal(yaml))
		c := load(yaml)
		_, missed := score(c, [][]string{answers})
		Expect(missed).To(Equal(1))
		Expect([]string{c.Text.Scorer, c.Corpus}).NotTo(ContainElement(BeElementOf("ignore", "x")))
	})
})
