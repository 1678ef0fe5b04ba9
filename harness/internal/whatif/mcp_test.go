package whatif

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("a patch of an MCP result", func(result, want string) {
	raise := func(v jsontext.Value) (jsontext.Value, error) {
		return bytes.Replace(v, []byte("1"), []byte("2"), 1), nil
	}
	Expect(patchedInside(jsontext.Value(result), raise)).To(BeEquivalentTo(want))
},
	Entry("changes the text and its structured copy",
		`{"content":[{"type":"text","text":"{\"n\":1}"}],"structuredContent":{"n":1}}`,
		`{"content":[{"type":"text","text":"{\"n\":2}"}],"structuredContent":{"n":2}}`),
	Entry("changes a boxed copy",
		`{"content":[{"type":"text","text":"[1]"}],"structuredContent":{"result":"[1]"}}`,
		`{"content":[{"type":"text","text":"[2]"}],"structuredContent":{"result":"[2]"}}`),
	Entry("meets other data whole",
		`{"id":1,"content":[{"type":"text","text":"[1]"}]}`,
		`{"id":2,"content":[{"type":"text","text":"[1]"}]}`),
)
