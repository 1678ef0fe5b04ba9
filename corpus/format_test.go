package corpus_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/wire"
)

// everything uses most parts of format 1. The corpus in testdata/v1 holds it and a
// refund, and must never be written again.
func everything() *corpus.Trace {
	t := refund("Ünïcode/run 1", 2)
	t.Tags, t.Metadata, t.UserTemplate = []string{"refunds"}, jsontext.Value(`{"z":1.10,"a":12345678901234567890123}`), "Ticket: {{text}}"
	t.Steps[0].Request.Params = jsontext.Value(`{"temperature":0.70,"seed":9007199254740993}`)
	t.Steps[0].Started, t.Steps[0].Duration = time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC), 1500*time.Millisecond
	t.Steps[1].Trailing = list(say("user", "@blob:thanks"))
	image := `{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,` + strings.Repeat("AAAA", 150) + `"}}]}`
	t.Steps = slices.Insert(t.Steps, 1, corpus.Step{
		Agent:   "inspector",
		Request: corpus.Request{API: wire.Chat, System: say("developer", strings.Repeat("Look closely.\r\n", 40)), Messages: list(jsontext.Value(image))},
		Response: corpus.Response{
			Messages: list(jsontext.Value(`{"role":"assistant","content":"Cracked.","signature":"c2ln"}`)),
			Model:    "stand-in-1", Finish: "stop", Usage: wire.Usage{Input: 7, Output: 2}, Extra: jsontext.Value(`{"id":"r1"}`),
		},
	})
	for i, kind := range []corpus.EventKind{corpus.EventCheckpoint, corpus.EventTool, corpus.EventHandoff, corpus.EventMemory, corpus.EventError} {
		t.Events = append(t.Events, corpus.Event{Kind: kind, After: []int{0, 1, 1, 2, 3}[i], Agent: "main", Name: "n", Data: jsontext.Value(`{"k":1e3}`)})
	}
	return t
}

var apis = []wire.API{wire.Chat, wire.Responses, wire.Anthropic, wire.Gemini}

// recorded holds what only a recording has. The corpus in testdata/v1 holds it too.
func recorded(id, stdin string) *corpus.Trace {
	t := refund(id, 3)
	t.Run, t.Gaps = &corpus.Run{Command: []string{"python3", "agent.py", ""}, Stdin: []byte(stdin)}, []string{"the last reply was cut"}
	t.Steps[0].Request.Transport = jsontext.Value(`{"openai-beta":"x"}`)
	t.Steps[1].Request.Transport = t.Steps[0].Request.Transport
	return t
}

// reviewed holds what a review adds. The corpus in testdata/v1 holds it too.
func reviewed() *corpus.Trace {
	t := refund("reviewed", 2)
	t.FailsAt, t.Steps[0].Accepted = 2, [][]jsontext.Value{list(say("assistant", "Which order?")), list(say("assistant", "One moment."), say("assistant", "Looking."))}
	return t
}

func anyTrace(r *rapid.T) *corpus.Trace {
	text := rapid.OneOf(rapid.String(), rapid.Custom(func(r *rapid.T) string {
		piece := rapid.SampledFrom([]string{"@blob:", "@blob:" + strings.Repeat("a", 64) + ".txt", `"@blob:`, `\`, "{{a}}", "\r\n", "\n", "\ufeff", "\x00", "data:a;base64,", strings.Repeat("x", 600), strings.Repeat("Q", 4100)})
		return strings.Join(rapid.SliceOfN(piece, 0, 3).Draw(r, "pieces"), "")
	}))
	value := rapid.Custom(func(r *rapid.T) jsontext.Value {
		s := jsonx.Quote(text.Draw(r, "text"))
		return jsontext.Value(rapid.SampledFrom([]string{"null", "{}", string(s), fmt.Sprintf(`{%s:%[1]s,"n":[1.0,-0,1E400,%[1]s],"n":2}`, s)}).Draw(r, "value"))
	})
	message := rapid.OneOf(rapid.Just(say("user", "again")), value)
	messages := func() []jsontext.Value { return append(list(), rapid.SliceOfN(message, 0, 2).Draw(r, "messages")...) }
	optional := rapid.OneOf(rapid.Just(jsontext.Value(nil)), value)
	texts := func(label string) []string {
		return append([]string(nil), rapid.SliceOfN(text, 0, 2).Draw(r, label)...)
	}
	t := &corpus.Trace{ID: "t" + text.Draw(r, "id"), Metadata: optional.Draw(r, "metadata"), UserTemplate: text.Draw(r, "user")}
	if rapid.Bool().Draw(r, "recorded") {
		stdin := append([]byte(text.Draw(r, "stdin")), rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(r, "binary")...)
		t.Run = &corpus.Run{Command: rapid.SliceOfN(text, 1, 3).Draw(r, "command"), Stdin: append([]byte(nil), stdin...)}
		t.Gaps = rapid.SliceOfN(text, 1, 2).Draw(r, "gaps")
		t.Run.Hooks = texts("hooks")
	}
	if rapid.Bool().Draw(r, "branch") {
		t.Parent = &corpus.Parent{ID: text.Draw(r, "parent"), At: rapid.IntRange(0, 9).Draw(r, "at"), Changes: texts("what-ifs")}
	}
	for n := range rapid.IntRange(0, 6).Draw(r, "steps") {
		s := corpus.Step{Request: corpus.Request{API: rapid.SampledFrom(apis).Draw(r, "api")}}
		if n > 0 {
			s = t.Steps[rapid.IntRange(0, n-1).Draw(r, "from")]
		}
		past := slices.Concat(s.Request.Messages, s.Response.Messages)
		s.Request.Messages = slices.Concat(past[:rapid.IntRange(0, len(past)).Draw(r, "keep")], messages())
		s.Response = corpus.Response{Messages: messages(), Extra: optional.Draw(r, "extra")}
		s.Agent, s.Trailing, s.Duration = rapid.SampledFrom([]string{"", "sub"}).Draw(r, "agent"), messages(), time.Duration(rapid.Int64().Draw(r, "ns"))
		s.Accepted, s.Sources = nil, texts("sources")
		for range rapid.IntRange(0, 2).Draw(r, "accepted") {
			s.Accepted = append(s.Accepted, messages())
		}
		for _, change := range rapid.SliceOfN(rapid.IntRange(0, 8), 0, 5).Draw(r, "changes") {
			switch change {
			case 0:
				s.Request.Model = text.Draw(r, "model")
			case 1, 2, 3:
				*[]*jsontext.Value{&s.Request.System, &s.Request.Tools, &s.Request.Params}[change-1] = optional.Draw(r, "part")
			case 7:
				s.Request.Transport = optional.Draw(r, "transport")
			case 8:
				s.Request.API = rapid.SampledFrom(apis).Draw(r, "api")
			case 4:
				s.Template, s.Vars, s.PromptFile = text.Draw(r, "template"), nil, optional.Draw(r, "prompt file")
			default:
				s.Template, s.Vars = text.Draw(r, "template")+"{{a}}", map[string]string{"a": text.Draw(r, "a")}
				filled, _ := prompt.Parse(s.Template).Fill(s.Vars)
				s.Request.System = corpus.Request{API: s.Request.API}.WithPrompt(filled + text.Draw(r, "tail")).System
			}
		}
		t.Steps = append(t.Steps, s)
		if rapid.Bool().Draw(r, "event") {
			t.Events = append(t.Events, corpus.Event{Kind: corpus.EventMemory, After: n + 1, Name: text.Draw(r, "name"), Data: optional.Draw(r, "data")})
		}
	}
	t.FailsAt = rapid.IntRange(0, len(t.Steps)).Draw(r, "fails at")
	return t
}

var _ = Describe("the file format", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	It("gives back any trace exactly", func() {
		Expect(flag.Set("rapid.nofailfile", "true")).To(Succeed())
		if flag.Lookup("rapid.seed").Value.String() == "0" {
			Expect(flag.Set("rapid.seed", "1")).To(Succeed())
		}
		rapid.Check(GinkgoT(), func(r *rapid.T) {
			t, dir := anyTrace(r), must(os.MkdirTemp(dir, ""))
			if _, err := corpus.Open(dir).Add(each(t), false); err != nil {
				r.Fatal(err)
			}
			if back, err := corpus.Open(dir).Find(t.ID); err != nil || !reflect.DeepEqual(back, t) {
				r.Fatalf("got %+v, %v\nwant %+v", back, err, t)
			}
		})
	})

	It("keeps replies readable and a filled template in one blob", func() {
		must(corpus.Open(dir).Add(each(refund("ann", 3), refund("bob", 3)), false))
		Expect(read(filepath.Join(dir, "ann.json"))).To(ContainSubstring(`"I refunded $10.50 <today> & closed it."`))
		Expect(filepath.Glob(filepath.Join(dir, "_blobs", "*.txt"))).To(ConsistOf(WithTransform(read, Equal(policy))))
		Expect(read(filepath.Join(dir, "_blobs", ".gitattributes"))).To(Equal("* -text\n"))
	})

	It("keeps text on stdin readable, and takes a second recording as a conflict", func() {
		must(corpus.Open(dir).Add(each(recorded("run", "Refund A-1.")), false))
		Expect(read(filepath.Join(dir, "run.json"))).To(ContainSubstring(`"stdin": "Refund A-1."`))
		Expect(corpus.Open(dir).Add(each(recorded("run", "Refund A-2.")), false)).Error().To(MatchError(ContainSubstring("--replace")))
	})

	DescribeTable("shares history, the template and images", func(api wire.API, system, question, reply string) {
		image := strings.Repeat("QUJD", 2000)
		traces := []*corpus.Trace{{ID: "ann"}, {ID: "bob"}}
		for _, t := range traces {
			r := corpus.Request{API: api, Model: "stand-in", System: fmt.Appendf(nil, system, jsonx.Quote(strings.Replace(policy, "{{customer}}", t.ID, 1)))}
			for range 3 {
				r.Messages = slices.Concat(r.Messages, list(fmt.Appendf(nil, question, image)))
				t.Steps = append(t.Steps, corpus.Step{Request: r, Response: corpus.Response{Messages: list([]byte(reply))}, Template: policy, Vars: map[string]string{"customer": t.ID}})
				r.Messages = slices.Concat(r.Messages, list([]byte(reply)))
			}
		}
		must(corpus.Open(dir).Add(each(traces...), false))
		Expect(collect(corpus.Open(dir).All())).To(Equal(traces))
		Expect(strings.Count(read(filepath.Join(dir, "ann.json")), "Cracked.")).To(Equal(3))
		Expect(filepath.Glob(filepath.Join(dir, "_blobs", "*.txt"))).To(ConsistOf(WithTransform(read, Equal(policy)), WithTransform(read, HaveSuffix(image))))
	},
		Entry("of Responses", wire.Responses, `%s`, `{"role":"user","content":[{"type":"input_image","image_url":"data:image/png;base64,%s"}]}`, `{"role":"assistant","content":"Cracked."}`),
		Entry("of Anthropic, with a string", wire.Anthropic, `%s`, `{"role":"user","content":[{"type":"image","source":{"type":"base64","data":"%s"}}]}`, `{"role":"assistant","content":"Cracked."}`),
		Entry("of Anthropic, with a list", wire.Anthropic, `[{"type":"text","text":%s,"cache_control":{"type":"ephemeral"}}]`, `{"role":"user","content":[{"type":"image","source":{"type":"base64","data":"%s"}}]}`, `{"role":"assistant","content":"Cracked."}`),
		Entry("of Gemini", wire.Gemini, `{"parts":[{"text":%s}],"role":"user"}`, `{"role":"user","parts":[{"inlineData":{"data":"%s"}}]}`, `{"role":"model","parts":[{"text":"Cracked."}]}`),
	)

	DescribeTable("is linear in a long trace", func(reshape func(*corpus.Step, int)) {
		long := refund("long", 2000)
		for i := range long.Steps {
			reshape(&long.Steps[i], i)
		}
		must(corpus.Open(dir).Add(each(long), false))
		Expect(len(read(filepath.Join(dir, "long.json")))).To(BeNumerically("<", 2000*2000))
		steps := must(corpus.Open(dir).Find("long")).Steps
		Expect(steps[1999]).To(Equal(long.Steps[1999]))
		Expect(&steps[1].Request.Messages[0]).To(BeIdenticalTo(&steps[1999].Request.Messages[0]))
		Expect(steps[1].Request.Messages).To(HaveCap(3))
	},
		Entry("of one agent", func(*corpus.Step, int) {}),
		Entry("whose client rewrites each reply", func(s *corpus.Step, _ int) { s.Response.Messages = list(say("assistant", "raw")) }),
		Entry("with a sub-agent in between", func(s *corpus.Step, i int) {
			if i%2 == 0 {
				s.Agent, s.Request.Messages = "sub", list(say("user", fmt.Sprint(i)))
			}
		}),
	)
})
