package corpus_test

import (
	"reflect"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
)

var _ = It("lists the fields of each aliased struct in its comment, for go doc", func() {
	source, fieldLine := read("wire.go"), regexp.MustCompile(`(?m)^//\t(\w+) +(\S+)`)
	for _, v := range []any{
		corpus.Request{}, corpus.Response{}, corpus.Usage{}, corpus.Message{},
		corpus.Output{}, corpus.Tool{}, corpus.ToolCall{}, corpus.ToolResult{},
	} {
		t := reflect.TypeOf(v)
		before, _, _ := strings.Cut(source, "\ntype "+t.Name()+" =")
		var listed, fields []string
		for _, line := range fieldLine.FindAllStringSubmatch(before[strings.LastIndex(before, "\n\n"):], -1) {
			listed = append(listed, line[1]+" "+line[2])
		}
		for field := range t.Fields() {
			fields = append(fields, field.Name+" "+strings.ReplaceAll(field.Type.String(), "wire.", ""))
		}
		Expect(listed).To(Equal(fields), t.Name())
	}
})
