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

// everything uses every part of format 1. The corpus in testdata/v1 holds it and a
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
	t := &corpus.Trace{ID: "t" + text.Draw(r, "id"), Metadata: optional.Draw(r, "metadata"), UserTemplate: text.Draw(r, "user")}
	for n := range rapid.IntRange(0, 6).Draw(r, "steps") {
		s := corpus.Step{Request: corpus.Request{API: wire.Chat}}
		if n > 0 {
			s = t.Steps[rapid.IntRange(0, n-1).Draw(r, "from")]
		}
		past := slices.Concat(s.Request.Messages, s.Response.Messages)
		s.Request.Messages = slices.Concat(past[:rapid.IntRange(0, len(past)).Draw(r, "keep")], messages())
		s.Response = corpus.Response{Messages: messages(), Extra: optional.Draw(r, "extra")}
		s.Agent, s.Trailing, s.Duration = rapid.SampledFrom([]string{"", "sub"}).Draw(r, "agent"), messages(), time.Duration(rapid.Int64().Draw(r, "ns"))
		for _, change := range rapid.SliceOfN(rapid.IntRange(0, 6), 0, 5).Draw(r, "changes") {
			switch change {
			case 0:
				s.Request.Model = text.Draw(r, "model")
			case 1, 2, 3:
				*[]*jsontext.Value{&s.Request.System, &s.Request.Tools, &s.Request.Params}[change-1] = optional.Draw(r, "part")
			case 4:
				s.Template, s.Vars = text.Draw(r, "template"), nil
			default:
				s.Template, s.Vars = text.Draw(r, "template")+"{{a}}", map[string]string{"a": text.Draw(r, "a")}
				filled, _ := prompt.Parse(s.Template).Fill(s.Vars)
				s.Request.System = say("system", filled+text.Draw(r, "tail"))
			}
		}
		t.Steps = append(t.Steps, s)
		if rapid.Bool().Draw(r, "event") {
			t.Events = append(t.Events, corpus.Event{Kind: corpus.EventMemory, After: n + 1, Name: text.Draw(r, "name"), Data: optional.Draw(r, "data")})
		}
	}
	return t
}

var _ = Describe("the file format", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	It("opens a corpus of version 1 whole", func() {
		Expect(collect(corpus.Open("testdata/v1").All())).To(ConsistOf(everything(), refund("T00001", 2)))
	})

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
