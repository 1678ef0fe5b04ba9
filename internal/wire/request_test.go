package wire_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func TestWire(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "wire")
}

type raw = jsontext.Value

const hi = `{"role":"user","content":"Hi"}`

func parse(body string) wire.Request {
	GinkgoHelper()
	r, err := wire.Chat.ParseRequest([]byte(body))
	Expect(err).NotTo(HaveOccurred())
	return r
}

// asking returns a request with these members after its messages.
func asking(members string) wire.Request {
	GinkgoHelper()
	return parse(`{"messages":[` + hi + `],` + members + `}`)
}

var _ = DescribeTable("a request's body comes back byte for byte",
	func(body string) { Expect(string(parse(body).Body())).To(Equal(body)) },
	Entry("bare", `{"messages":[`+hi+`]}`),
	Entry("only a prompt", `{"model":"m","messages":[{"role":"developer","content":"Go."}]}`),
	Entry("with exact numbers and unknown fields", `{"model":"m","messages":[{"role":"system","content":"Go."},`+hi+
		`,{"role":"assistant","content":null,"tool_calls":[{"id":"c","function":{"name":"f","arguments":"{ }"},"extra_content":{"signature":"c2ln"}}]}],`+
		`"tools":[{"type":"web_search"}],"temperature":0.70,"seed":12345678901234567890,"vendor":{"z":1,"a":null}}`),
)

var _ = DescribeTable("a body that is no request is refused",
	func(body string) { Expect(wire.Chat.ParseRequest([]byte(body))).Error().To(HaveOccurred()) },
	Entry(nil, `{"messages":[`), Entry(nil, `[]`), Entry(nil, `{"messages":[]}`),
)

var _ = It("refuses an API that it does not know", func() {
	Expect(wire.Chat.Check()).To(Succeed())
	Expect(wire.API("future").Check()).To(MatchError(ContainSubstring(`"future"`)))
})

var _ = Describe("an edit", func() {
	const parts = `{"role":"system","content":[{"type":"text","text":"A","cache_control":{}},{"type":"text","text":"B"}]}`

	DescribeTable("of the prompt keeps the other fields and the original",
		func(system, replaced, appended string) {
			body := `{"messages":[` + system + `,` + hi + `]}`
			r := parse(body)
			Expect(string(r.WithPrompt(`"N"`).System)).To(Equal(replaced))
			Expect(string(r.WithPromptLine("L").System)).To(Equal(appended))
			Expect(string(r.Body())).To(Equal(body))
		},
		Entry("as a string", `{"role":"developer","content":"A","name":"x"}`,
			`{"role":"developer","content":"\"N\"","name":"x"}`, `{"role":"developer","content":"A\nL","name":"x"}`),
		Entry("as parts", parts,
			`{"role":"system","content":[{"type":"text","text":"\"N\"","cache_control":{}}]}`,
			`{"role":"system","content":[{"type":"text","text":"A","cache_control":{}},{"type":"text","text":"B"},{"type":"text","text":"\nL"}]}`),
	)

	It("adds a prompt where there is none", func() {
		r := parse(`{"messages":[` + hi + `]}`)
		Expect(r.Prompt()).To(BeEmpty())
		Expect(string(r.WithPromptLine("L").Body())).To(Equal(`{"messages":[{"role":"system","content":"L"},` + hi + `]}`))
	})

	It("of a user's text keeps the images", func() {
		const image = `{"type":"image_url","image_url":{"url":"data:,"}}`
		Expect(string(wire.Chat.WithText(raw(`{"role":"user","content":[`+image+`]}`), "N"))).
			To(Equal(`{"role":"user","content":[` + image + `,{"type":"text","text":"N"}]}`))
	})

	It("sets and removes parameters in place", func() {
		r := asking(`"top_p":0.90,"stop":"x","vendor":1.0`).WithParams(jsonx.Members(raw(`{"n":2,"top_p":1,"stop":null}`)))
		Expect(string(r.Params)).To(Equal(`{"top_p":1,"vendor":1.0,"n":2}`))
	})

	It("replaces a seed, but adds none", func() {
		Expect(string(asking(`"seed":1`).WithNewSeed(7).Params)).To(Equal(`{"seed":7}`))
		Expect(string(asking(`"seed":null`).WithNewSeed(7).Params)).To(Equal(`{"seed":null}`))
		Expect(string(asking(`"n":1`).WithNewSeed(7).Params)).To(Equal(`{"n":1}`))
	})
})

var _ = DescribeTable("OutputSchema",
	func(format, want string) {
		Expect(string(asking(`"response_format":` + format).OutputSchema())).To(Equal(want))
	},
	Entry(nil, `{"type":"text"}`, ``),
	Entry(nil, `{"type":"json_object"}`, `{}`),
	Entry(nil, `{"type":"json_object","schema":{"type":"array"}}`, `{"type":"array"}`),
	Entry(nil, `{"type":"json_schema","json_schema":{"schema":{"type":"array"}}}`, `{"type":"array"}`),
)
