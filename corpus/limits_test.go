package corpus_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/corpus/internal/blob"
	"github.com/goldtape/goldtape/corpus/internal/chain"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

func nested(depth int, inside string) string {
	return strings.Repeat("[", depth) + inside + strings.Repeat("]", depth)
}

var _ = Describe("input past a limit", func() {
	const tooDeep, tooLong = "past the limit of 500 levels", "over the limit of 20000 steps"
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	// chained writes a trace file that Add would refuse.
	chained := func(events ...chain.Event) string {
		events = slices.Concat([]chain.Event{{Kind: "trace", Body: []byte(`{"id":"a"}`)}}, events, []chain.Event{{Kind: "end", Body: []byte(`{}`)}})
		return write(filepath.Join(dir, "a.json"), string(must(chain.Write(events))))
	}

	DescribeTable("is refused on import, with its place", func(text func() string, want ...string) {
		_, err := importText(text())
		for _, part := range want {
			Expect(err).To(MatchError(ContainSubstring(part)))
		}
	},
		Entry("a deep record", func() string { return one + "\n" + `{"x":` + nested(limit.Depth, "") + `}` }, "in:2: ", tooDeep),
		Entry("a million brackets", func() string { return strings.Repeat("[", 1e6) }, "in:1: ", tooDeep),
		Entry("a deep JSON cassette", func() string { return `{"interactions":[{"request":` + nested(1e5, "") + `}]}` }, "in:1: ", tooDeep),
		Entry("a deep YAML cassette", func() string { return "interactions:\n- request: " + nested(600, "") }, "in:2: ", tooDeep),
		Entry("a long chat", func() string { return `[` + strings.Repeat(hello+",", limit.Steps) + hello + `]` }, "in:1: ", tooLong),
		Entry("a line with no end, in a small gzip", func() string {
			return zipped(one+"\n"+`{"id":"`) + strings.Repeat(zipped(strings.Repeat("a", 1<<20)), 1000)
		}, "in:2: the record is over the limit of 128 MiB; write one run a line"),
	)

	It("is stored and read back when it is just at the limit of depth", func() {
		traces := must(importText(`{"x":` + nested(limit.Depth-1, "") + `,"messages":` + chat + `}`))
		must(corpus.Open(dir).Add(each(traces...), false))
		Expect(collect(corpus.Open(dir).All())).To(Equal(traces))
	})

	It("takes an attribute with endless dots as a name", func() {
		t := onlyTrace(chatSpan(1, 0, "gen_ai.prompt.0.content", "U", "gen_ai.prompt.0."+strings.Repeat("a.", 1e6), "x", "output.value", "A"))
		Expect(t.Steps[0].Request.Messages).To(Equal(list(say("user", "U"))))
	})

	DescribeTable("is not written", func(spoil func(*corpus.Trace), want string) {
		t := refund("a", 1)
		spoil(t)
		Expect(corpus.Open(dir).Add(each(t), false)).Error().To(MatchError(ContainSubstring(want)))
		Expect(os.ReadDir(dir)).To(BeEmpty())
	},
		Entry("too deep", func(t *corpus.Trace) { t.Metadata = jsontext.Value(nested(limit.Depth+1, "")) }, tooDeep),
		Entry("too long", func(t *corpus.Trace) { t.Steps = slices.Repeat(t.Steps, limit.Steps+1) }, tooLong),
		Entry("too large once indented", func(t *corpus.Trace) {
			t.Metadata = jsontext.Value(nested(400, strings.Repeat("0,", 400_000)+"0"))
		}, "its file is over the limit of 256 MiB"),
	)

	DescribeTable("in a trace file is an error, and no tampering", func(file func() string, want string) {
		name := file()
		_, problems, err := corpus.Open(dir).Verify()
		Expect(problems).To(BeEmpty())
		Expect(err).To(MatchError(And(ContainSubstring(name), ContainSubstring(want))))
	},
		Entry("its size", func() string {
			file := chained()
			Expect(os.Truncate(file, limit.File+1)).To(Succeed())
			return file
		}, "over the limit of 256 MiB"),
		Entry("its steps", func() string {
			return chained(slices.Repeat([]chain.Event{{Kind: "step", Body: []byte(`{"api":"gemini"}`)}}, limit.Steps+1)...)
		}, tooLong),
		Entry("its blobs", func() string {
			blobs := blob.Set{}
			body := fmt.Appendf(nil, `{"data":%s}`, blobs.Texts(jsonx.Quote(strings.Repeat("a", 1<<20))))
			for name, content := range blobs {
				write(filepath.Join(dir, blob.Folder, name), string(content))
			}
			return chained(slices.Repeat([]chain.Event{{Kind: "memory", Body: body}}, int(limit.Loaded>>20))...)
		}, "over the limit of 4 GiB"),
	)
})
