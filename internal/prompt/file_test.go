package prompt_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/prompt"
)

func read(name, content string) (prompt.File, error) {
	name = filepath.Join(GinkgoT().TempDir(), name)
	file, _ := prompt.SplitKey(name)
	Expect(os.WriteFile(file, []byte(content), 0o644)).To(Succeed())
	return prompt.Read(name)
}

const greeting = `"messages":[{"role":"system","content":"Be kind."},{"role":"user","content":"{{q}}"}]`

var _ = DescribeTable("a structured file",
	func(name, content, want string) {
		f, err := read(name, content)
		Expect(err).NotTo(HaveOccurred())
		Expect(string(jsonx.Marshal(f.Parts))).To(MatchJSON(want))
	},
	Entry("of GitHub's", "a.prompt.yml", "name: A\nmodel: openai/m\nmodelParameters: {maxTokens: 9}\nresponseFormat: json_object\ntestData: [{q: x}]\nmessages:\n- {role: system, content: Be kind.}\n- {role: user, content: '{{q}}'}",
		`{`+greeting+`,"model":"openai/m","params":{"maxTokens":9},"other":{"responseFormat":"json_object"}}`),
	Entry("of Prompty's", "a.prompty", "---\nname: A\nmodel:\n  configuration: {azure_deployment: m}\n  parameters: {max_tokens: 9}\nsample: {q: x}\n---\nsystem:\nBe kind.\n\nuser:\n{{q}}\n",
		`{`+greeting+`,"model":"m","params":{"max_tokens":9}}`),
	Entry("of Prompty's, with a loop of turns", "a.prompty", "---\nmodel: {id: '${env:M}'}\n---\nsystem:\nBe kind.\n{% for t in h %}\n{{t.role}}:\n{{t.content}}\n{% endfor %}\nuser:\n{{q}}",
		`{`+greeting+`,"other":{"model.id":"${env:M}","the order of its messages, or the logic that makes some":["system:","{% for t in h %}\n{{t.role}}:\n{{t.content}}\n{% endfor %}","user:"]}}`),
	Entry("of dotprompt's", "a.prompt", "---\nmodel: googleai/m\nconfig: {topK: 2}\ninput: {schema: {q: string}}\n---\n{{role \"system\"}}\nBe kind.\n{{role \"user\"}}{{q}}",
		`{`+greeting+`,"model":"googleai/m","params":{"topK":2}}`),
	Entry("under a key", "a.json#v1.2.bots.0", `{"v1.2":{"bots":[{"system":"Be kind.","user":"{{q}}","model":"m","temperature":0}]}}`, `{`+greeting+`,"model":"m","params":{"temperature":0}}`),
	Entry("of Markdown", "a.md", "---\ntitle: A\n---\nBe kind.", `{"messages":[{"content":"Be kind."}]}`),
	Entry("is not one with a rule at the top", "a.md", "---\nBe kind.\n---\nVery.", `null`),
)

var _ = Describe("a key", func() {
	It("gives its text", func() {
		Expect(read("a#b.yaml#support.system", "support:\n  system: |\n    Be kind.\n")).To(Equal(prompt.File{Text: "Be kind."}))
	})

	It("must be there, and hold a prompt", func() {
		Expect(read("a.yaml#support.rules", "support: {system: Hi}")).Error().To(MatchError(ContainSubstring(`no key "rules"; name one of system`)))
		Expect(read("a.yaml#n", "n: 7")).Error().To(MatchError(prompt.ErrContent))
		Expect(read("a.prompt.yml", "messages: [")).Error().To(MatchError(ContainSubstring("line 1")))
	})
})
