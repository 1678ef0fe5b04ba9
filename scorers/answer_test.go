package scorers_test

import (
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

var _ = Describe("An answer", func() {
	read := func(message, finish string) scorers.Answer {
		request := plain
		request.Params = jsontext.Value(`{"max_tokens": 64}`)
		return scorers.ReadAnswer(request, corpus.Response{Messages: []jsontext.Value{jsontext.Value(message)}, Finish: finish})
	}
	const (
		written = `{"role": "assistant", "content": "It has shipped."}`
		spoken  = `{"role": "assistant", "content": null, "audio": {"id": "a1", "transcript": "It has shipped."}}`
		drawn   = `{"role": "assistant", "content": "It has shipped.", "images": [{"type": "image_url", "image_url": {"url": "data:,"}}]}`
	)

	DescribeTable("has no reasoning",
		func(text, want string) { Expect(answer(text).Text).To(Equal(want)) },
		Entry(nil, "<think>Is it 5?</think>\n\n4", "4"),
		Entry(nil, "Is it 5?</think>4", "4"),
		Entry(nil, "[THINK]Is it 5?[/THINK]4", "4"),
		Entry(nil, "<|channel|>analysis<|message|>Is it 5?<|end|><|start|>assistant<|channel|>final<|message|>4", "4"),
		Entry(nil, "<thinking>Is it 5? It may", ""),
		Entry(nil, "Let me see.\n<thinking>Is it 5?</thinking>\n4", "Let me see.\n4"),
		Entry(nil, "4\n<reasoning>\nIt is not 5.\n</reasoning>", "4"),
		Entry(nil, "Close it with `</think>`.", "Close it with `</think>`."),
		Entry(nil, "Put it between <think> and </think>.", "Put it between <think> and </think>."),
	)

	It("is heard by its transcript", func() {
		Expect(read(spoken, "stop")).To(And(HaveField("Text", "It has shipped."), HaveField("Audio", true)))
	})

	DescribeTable("misses in form, by claims and as a pair",
		func(golden, candidate, finish, reason string) {
			c, g, a := comparer(scorers.Options{Text: agreeing().scorer()}), read(golden, "stop"), read(candidate, finish)
			claims, err := c.Learn(ctx, plain, g, []scorers.Answer{g})
			Expect(err).NotTo(HaveOccurred())
			Expect(c.Keeps(ctx, plain, g, a)).To(BeFalse())
			Expect(c.Judge(ctx, plain, claims, a)).To(missIn(scorers.Form, reason))
			Expect(c.CompareAnswers(ctx, plain, g, a)).To(ConsistOf(HaveField("Reason", ContainSubstring(reason))))
		},
		Entry("when cut off", written, written, "length", "cut off at max_tokens: 64"),
		Entry("when filtered", written, written, "content_filter", "filter"),
		Entry("without its audio", spoken, written, "stop", "audio"),
		Entry("without its image", drawn, written, "stop", "an image"),
	)

	It("is compared without its reasoning by every scorer", func() {
		Expect(compare(scorers.Options{Text: scorers.Strict()}, says("<think>a</think>4"), says("<think>b</think>4"))).To(BeEmpty())
	})

	It("has JSON inside a string argument compared as JSON", func() {
		golden := calls("run", `{"query": "{\"a\": 1, \"b\": 2}"}`)
		Expect(compare(scorers.Options{}, golden, calls("run", `{"query": "{\"b\":2,\"a\":1}"}`))).To(BeEmpty())
		Expect(compare(scorers.Options{}, golden, calls("run", `{"query": "{\"b\":1,\"a\":2}"}`))).To(HaveLen(1))
	})
})
