package harness_test

import (
	"context"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = DescribeTable("secrets in a prompt file and in replies match a golden", func(ctx context.Context, older bool) {
	const text = "The PIN secret opens the till. Refund to 4111 1111 1111 1111.\n"
	p := newProject("")
	p.configure("candidate: {prompt: prompt.md}\nredact: {pin: 'PIN (\\w+)'}")
	p.write("prompt.md", text)
	stored := text
	if older {
		stored = strings.Replace(text, "secret", "[redacted-ctfrkqtgjkct]", 1)
	}
	p.write("chat.jsonl", string(jsonx.Marshal(object{"id": "t", "model": "stand-in", "messages": []object{
		{"role": "system", "content": stored}, {"role": "user", "content": "Hello"}, {"role": "assistant", "content": stored},
	}})))
	p.answer = func(call standin.Call, _ standin.Reply) standin.Reply {
		if older {
			return standin.Reply{Text: text}
		}
		first, _, _ := strings.Cut(call.Prompt(), "\n")
		return standin.Reply{Text: first + "\n"}
	}
	if older {
		Expect(corpus.Open(p.path("golden")).Add(corpus.Import(p.path("chat.jsonl"), corpus.ImportOptions{}), false)).To(HaveField("New", 1))
	} else {
		Expect(harness.Import([]string{p.path("chat.jsonl")}, harness.ImportOptions{Config: p.path("goldtape.yaml")})).To(HaveField("New", 1))
		Expect(os.RemoveAll(p.path(".goldtape"))).To(Succeed())
	}
	check := func() result.StepResult {
		r, err := harness.Check(ctx, harness.CheckOptions{Config: p.path("goldtape.yaml")})
		Expect(err).NotTo(HaveOccurred())
		Expect(r.Exit).To(Equal(result.ExitPass))
		return r.Traces[0].Steps[0]
	}
	Expect(check().Verdict).To(Equal(result.Unchanged))
	Expect(p.server.Calls()).To(BeEmpty())

	p.write("prompt.md", text+edit+"\n")
	check()
	Expect(p.server.Calls()).To(ConsistOf(Satisfy(edited)), "the first sample matches the golden")
	Expect(p.server.Calls()[0].Prompt()).NotTo(ContainSubstring("PIN secret"))
},
	Entry("that the first release stored", true),
	Entry("from a machine with another key", false),
)
