package corpus_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

var _ = Describe("Redact", func() {
	redactor := func(expression string) *redact.Redactor {
		return redact.New(&config.Config{Redact: []config.Pattern{{Expression: expression}}}, nil)
	}

	It("leaves the secret in no file, and the original as it was", func() {
		const secret = "CUST12345"
		build := func() *corpus.Trace {
			t, v := refund(secret, 2), say("user", secret)
			t.Tags, t.Gaps, t.Metadata, t.UserTemplate = []string{secret}, []string{secret}, v, secret
			t.Run = &corpus.Run{Command: []string{secret}, Stdin: []byte(secret), Hooks: []string{secret}}
			t.Parent = &corpus.Parent{ID: secret, At: 1, Changes: []string{secret}}
			t.Events = []corpus.Event{{Kind: corpus.EventTool, Agent: secret, Name: secret, Data: v}}
			s := &t.Steps[1]
			s.Agent, s.Trailing, s.Response = secret, list(v), corpus.Response{Messages: list(v), Model: secret, Extra: v}
			s.Accepted, s.Sources = append(s.Accepted, list(v)), []string{secret}
			s.Request.Model, s.Request.Messages[0], s.Request.Tools, s.Request.Params, s.Request.Transport = secret, v, v, v, v
			return t
		}
		original, dir := build(), GinkgoT().TempDir()
		clean := *original
		clean.Redact(redactor(`CUST\d+`))
		must(corpus.Open(dir).Add(each(&clean), false))
		Expect(fmt.Sprint(snapshot(dir))).NotTo(ContainSubstring(secret))
		Expect(clean.Steps[0].Template).To(Equal(policy))
		Expect(original).To(Equal(build()))
	})

	It("forgets values that are secret only in their prompt", func() {
		t := refund("Annabel", 1)
		t.Redact(redactor(`You serve (\w+)`))
		Expect(t.Steps[0].Vars).To(BeNil())
		Expect(t.Steps[0].Request.Prompt()).NotTo(ContainSubstring("Annabel"))
	})

	It("finds a well-known key with no config", func() {
		key := "sk-" + strings.Repeat("Ab1", 10)
		t := refund("plain", 1)
		t.Tags = []string{key}
		t.Redact(new(corpus.Redactor))
		Expect(t.Tags).To(ConsistOf(HavePrefix("[redacted-")))
	})

	It("removes a password from the message that gave it, unless the prompt has the word", func() {
		t := refund("plain", 1)
		s := &t.Steps[0]
		s.Request.System, s.Request.Messages = say("system", "Be a guest."), list(say("user", "Use letmein, not guest or letmeinto."))
		s.Response.Messages = list(say("assistant", `{"password":"letmein","old_password":"guest","letmein":1}`))
		t.Redact(new(corpus.Redactor))
		Expect(string(t.Steps[0].Request.Messages[0])).To(MatchRegexp(`Use \[redacted-\S+\], not guest or letmeinto`))
		Expect(strings.Count(string(t.Steps[0].Response.Messages[0]), "[redacted-")).To(Equal(2))
	})

	It("keeps history shared", func() {
		t := refund("long", 500)
		t.Redact(redactor("damaged"))
		Expect(&t.Steps[1].Request.Messages[0]).To(BeIdenticalTo(&t.Steps[499].Request.Messages[0]))
		Expect(strings.Count(string(t.Steps[499].Request.Messages[0]), "[redacted-")).To(Equal(1))
	})
})
