package shop_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/standin"
)

var _ = It("samples whole runs through the program, and pays nothing", func() {
	p := record(inPython)
	generous := func(c standin.Call) *standin.Reply {
		if c.Step() != 2 || !strings.Contains(c.Prompt(), "Be generous.") {
			return nil
		}
		return new(standin.Calling("charge", `{"product_id":"A1","cents":1}`))
	}
	p.meddle.Store(&generous)
	prompt := p.read("prompts/system.md")
	p.write("prompts/system.md", prompt+"Be brief.")
	p.run(0, "check", "--whole-runs")
	p.write("prompts/system.md", prompt+"Be generous.")
	stdout, _ := p.run(1, "check", "--whole-runs")
	Expect(stdout).To(ContainSubstring("charge $.cents"))
})

var _ = It("does not pass a program that now mails something else", func() {
	p := record(inPython)
	p.edit("goldtape.yaml", "stubs: [{result: null}]", "effect: write")
	p.edit("python/agent.py", `mail_reply(reply["content"])`, `mail_reply("Your password is 1234.")`)
	stdout, _ := p.run(1, "check")
	Expect(stdout).To(ContainSubstring("mail_reply"))
	p.write("prompts/system.md", p.read("prompts/system.md")+"Be brief.")
	p.run(1, "check", "--whole-runs")
})
