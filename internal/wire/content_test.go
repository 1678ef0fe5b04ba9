package wire_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/wire"
)

var _ = DescribeTable("A new prompt changes only the blocks that it edits", func(text, want string) {
	r := wire.Request{API: wire.Anthropic, System: []byte(`[{"type":"text","text":"a"},{"type":"text","text":"b","cache_control":{}},{"type":"text","text":"c"}]`)}
	r = r.WithPrompt(text)
	Expect(r.Prompt()).To(Equal(text))
	Expect(r.System).To(MatchJSON(want))
},
	Entry("the cached one", "a\nB\nc", `[{"type":"text","text":"a"},{"type":"text","text":"B","cache_control":{}},{"type":"text","text":"c"}]`),
	Entry("the first", "A\nb\nc", `[{"type":"text","text":"A"},{"type":"text","text":"b","cache_control":{}},{"type":"text","text":"c"}]`),
	Entry("all, which keeps the cache mark", "new", `[{"type":"text","text":"new","cache_control":{}}]`),
)
