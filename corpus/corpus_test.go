package corpus_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/corpus/internal/chain"
	"github.com/goldtape/goldtape/internal/jsonx"
)

func swap(old, new string) func(string) string {
	return func(text string) string { return strings.Replace(text, old, new, 1) }
}

// reorder keeps these events, each on a line of its own from line 2.
func reorder(order ...int) func(string) string {
	return func(text string) string {
		events := jsonx.Elements(jsonx.Members(must(jsonx.Compact([]byte(text)))).Get("events"))
		var lines []string
		for _, i := range order {
			lines = append(lines, string(events[i]))
		}
		return "{\"goldtape\":1,\"events\":[\n" + strings.Join(lines, ",\n") + "]}"
	}
}

// rehashed edits a file as another release would write it.
func rehashed(edit func(string) string) func(string) string {
	return func(text string) string {
		return string(must(chain.Write(must(chain.Read([]byte(edit(text)), false)))))
	}
}

var _ = Describe("a corpus", func() {
	var dir, file string
	var c *corpus.Corpus
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		c, file = corpus.Open(dir), filepath.Join(dir, "T00001.json")
		must(c.Add(each(refund("T00001", 3), everything()), false))
	})
	problem := func() *corpus.TamperError {
		GinkgoHelper()
		traces, problems, err := c.Verify()
		Expect(err).NotTo(HaveOccurred())
		Expect(traces).To(BeNumerically(">=", 2))
		Expect(problems).NotTo(BeEmpty())
		Expect(problems[0].Trace).To(Equal("T00001"))
		return problems[0]
	}

	It("has no files while its folder is missing", func() {
		Expect(corpus.Open(filepath.Join(dir, "none")).Files()).To(BeEmpty())
	})

	It("reads through a symbolic link", func() {
		link := filepath.Join(GinkgoT().TempDir(), "link")
		Expect(os.Symlink(dir, link)).To(Succeed())
		Expect(collect(corpus.Open(link).All())).To(HaveLen(2))
	})

	DescribeTable("sees no tampering in files saved", func(save func(string) string) {
		for name, content := range snapshot(dir) {
			if content != "" {
				write(filepath.Join(dir, name), save(content))
			}
		}
		Expect(collect(corpus.Open(dir).All())).To(ConsistOf(refund("T00001", 3), everything()))
		Expect(c.Add(each(refund("T00001", 3), everything()), false)).To(Equal(corpus.Added{Same: 2}))
	},
		Entry("with CRLF and a BOM", func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }),
		Entry("in UTF-16", utf16),
		Entry("with another final newline", func(s string) string { return s + "\n" }),
		Entry("with other indents", func(s string) string { return strings.ReplaceAll(s, "\n  ", "\n\t") }),
	)

	DescribeTable("names the first bad event", func(edit func(string) string, line int, reason string) {
		write(file, edit(read(file)))
		p := problem()
		Expect(p.File).To(Equal(file))
		Expect(p.Reason).To(ContainSubstring(reason))
		Expect(p.Line).To(Equal(line))
	},
		Entry("edited", func(s string) string { return swap("$10.50", "$90.50")(reorder(0, 1, 2, 3, 4)(s)) }, 5, "step 3 does not match"),
		Entry("with a number respelt", func(s string) string { return swap(`"from":1`, `"from":1.0`)(reorder(0, 1, 2, 3, 4)(s)) }, 4, "step 2"),
		Entry("dropped", reorder(0, 1, 3, 4), 4, "step 2"),
		Entry("added", reorder(0, 1, 1, 2, 3, 4), 4, "step 2"),
		Entry("reordered", reorder(0, 2, 1, 3, 4), 3, "step 1"),
		Entry("without its tail", reorder(0, 1, 2), 4, "tail was cut"),
		Entry("cut short", func(s string) string { return s[:60] }, 5, "cut short"),
		Entry("emptied", func(string) string { return "" }, 1, "cut short"),
		Entry("no longer JSON", swap(`"id": "T00001"`, `"id": "T00001" x`), 6, "bad JSON"),
		Entry("in conflict", swap(`"events": [`, "\"events\": [\n<<<<<<< HEAD"), 4, "merge-conflict"),
		Entry("with a second body", swap(`"trace": {`, `"tool": {}, "trace": {`), 4, "one kind"),
		Entry("followed by text", func(s string) string { return reorder(0, 1, 2, 3, 4)(s) + "\n{}" }, 7, "text follows"),
		Entry("continuing a later step", rehashed(swap(`"api"`, `"from": 7, "api"`)), 10, "not an earlier step"),
		Entry("keeping too much", rehashed(swap(`"api"`, `"keep": 7, "api"`)), 10, `"keep" is 7`),
	)

	DescribeTable("says when a newer release made a file", func(edit func(string) string) {
		write(file, edit(read(file)))
		traces, problems, err := c.Verify()
		Expect(err).To(MatchError(And(ContainSubstring("made by a newer goldtape"), ContainSubstring(file))))
		Expect(problems).To(BeEmpty())
		Expect(traces).To(Equal(1))
		Expect(c.Seal("T00001")).NotTo(Succeed())
	},
		Entry("by its version", swap(`"goldtape": 1`, `"goldtape": 2`)),
		Entry("by an API", rehashed(swap("openai-chat", "telepathy"))),
		Entry("by a kind of event", rehashed(swap(`"step"`, `"dream"`))),
		Entry("by a member", rehashed(swap(`"api"`, `"mood": 1, "api"`))),
	)

	It("finds a blob edited or removed after it was first read", func() {
		must(c.Find("T00001"))
		blobs := must(filepath.Glob(filepath.Join(dir, "_blobs", "*.txt")))
		blob := blobs[slices.IndexFunc(blobs, func(b string) bool { return read(b) == policy })]
		write(blob, swap("polite", "rude")(policy))
		Expect(problem().Reason).To(ContainSubstring(blob + " does not match"))
		Expect(c.Seal("T00001")).To(MatchError(ContainSubstring(blob)))
		Expect(c.Add(each(refund("T2", 1)), false)).Error().To(MatchError(ContainSubstring("--replace")))
		Expect(os.Remove(blob)).To(Succeed())
		Expect(problem().Reason).To(ContainSubstring(blob + " is missing"))
		must(c.Add(each(refund("T00001", 3)), false))
		Expect(read(blob)).To(Equal(policy))
	})

	It("seals an edit by hand", func() {
		write(file, swap("$10.50", "$11.50")(read(file)))
		Expect(c.Seal("T00001")).To(Succeed())
		Expect(must(c.Find("T00001")).Steps[2].Output().Text).To(ContainSubstring("$11.50"))
	})

	It("follows a moved file, and refuses a copied one", func() {
		moved := write(filepath.Join(dir, "refunds", "first.json"), read(file))
		both := And(ContainSubstring(file), ContainSubstring(moved))
		Expect(c.Find("T00001")).Error().To(MatchError(both))
		Expect(problem()).To(MatchError(both))
		Expect(os.Remove(file)).To(Succeed())
		Expect(c.Add(each(refund("T00001", 1)), true)).To(Equal(corpus.Added{Replaced: 1}))
		Expect(c.Load(moved)).To(Equal(refund("T00001", 1)))
		Expect(collect(corpus.Import(moved, corpus.ImportOptions{}))).To(ConsistOf(refund("T00001", 1)))
		Expect(collect(corpus.Import(filepath.Dir(moved), corpus.ImportOptions{}))).To(ConsistOf(refund("T00001", 1)))
	})

	It("suggests a near id", func() {
		_, err := c.Find("t0001")
		Expect(errors.Is(err, corpus.ErrNotFound) && strings.HasSuffix(err.Error(), `did you mean "T00001"?`)).To(BeTrue(), "%v", err)
	})
})

var _ = Describe("tool results", func() {
	call := func(ids ...string) jsontext.Value {
		var calls []string
		for _, id := range ids {
			calls = append(calls, `{"id":"`+id+`","function":{"name":"f","arguments":"{}"}}`)
		}
		return jsontext.Value(`{"role":"assistant","tool_calls":[` + strings.Join(calls, ",") + `]}`)
	}
	result := func(id, content string) jsontext.Value {
		return jsontext.Value(`{"role":"tool","tool_call_id":"` + id + `","content":"` + content + `"}`)
	}
	contents := func(t *corpus.Trace) (all []string) {
		for _, step := range t.Results() {
			text := ""
			for _, r := range step {
				if r == nil {
					r = &corpus.ToolResult{Content: "-"}
				}
				text += r.Content
			}
			all = append(all, text)
		}
		return all
	}
	run := func(messages ...jsontext.Value) *corpus.Trace {
		return must(importText(string(jsonx.Array(append(list(say("user", "go")), messages...)))))[0]
	}

	It("pairs reused, empty, reordered and unanswered ids", func() {
		t := run(call("a"), result("a", "1"), call("a", "b"), result("b", "3"), result("a", "2"), call("a"),
			call("", ""), result("", "4"), result("", "5"), call("a", "b"), result("b", "6"))
		Expect(contents(t)).To(Equal([]string{"1", "23", "-", "45", "-6"}))
	})

	It("passes over a sub-agent, and follows a trimmed history", func() {
		t := run(call("a"), result("a", "1"), call("a"), result("a", "2"), say("assistant", "done"))
		t.Steps[2].Request.Messages = t.Steps[2].Request.Messages[3:]
		sub := run(call("a"), result("a", "9")).Steps[0]
		t.Steps = slices.Insert(t.Steps, 1, sub)
		Expect(contents(t)).To(Equal([]string{"1", "9", "2", ""}))
	})
})
