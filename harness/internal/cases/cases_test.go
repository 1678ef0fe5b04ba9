package cases_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/cases"
)

func TestCases(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "cases")
}

func read(name, text string) ([]cases.Case, error) {
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(text), 0o644)).To(Succeed())
	return cases.Read(path)
}

const (
	first  = `{"id": "a", "args": ["x y", 1.10], "stdin": "in\n", "turns": ["Hi"], "tags": "t", "order": 12345678901234567890}`
	second = `{"id": 2, "stdin": {"k": 1}}`
)

var _ = DescribeTable("a file of cases", func(name, text string) {
	Expect(read(name, text)).To(Equal([]cases.Case{
		{ID: "a", Args: []string{"x y", "1.10"}, Stdin: "in\n", Turns: []string{"Hi"}, Tags: []string{"t"}, Metadata: []byte(`{"order":12345678901234567890}`)},
		{ID: "2", Stdin: `{"k":1}` + "\n"},
	}))
},
	Entry("JSON Lines with a mark and CRLF", "c.jsonl", "\ufeff"+first+"\r\n\r\n"+second+"\r\n"),
	Entry("UTF-16", "c.txt", "\xff\xfe"+strings.Join(strings.Split(first+"\n"+second, ""), "\x00")+"\x00"),
	Entry("an array", "c.json", "[\n"+first+",\n"+second+"\n]"),
	Entry("an array under a key", "c.json", `{"cases": [`+first+","+second+"]}"),
	Entry("YAML", "c.yaml", "# cases\n- "+first+"\n- id: 2\n  stdin: {k: 1}\n"),
)

var _ = DescribeTable("a bad file", func(name, text, want string) {
	Expect(read(name, text)).Error().To(MatchError(MatchRegexp(want)))
},
	Entry(nil, "c.jsonl", " \n", "holds no case"),
	Entry(nil, "c.jsonl", second+"\n\n{\"id\": \"b\",\n", `c.jsonl:3: bad JSON`),
	Entry(nil, "c.json", "["+second, `bad JSON`),
	Entry(nil, "c.jsonl", "{\"id\": \"caf\xe9\"}", `c.jsonl:1: .*UTF-8`),
	Entry(nil, "c.jsonl", second+"\n"+second+"\n{}", `c.jsonl:2: the id "2" is at .*c.jsonl:1 too.*\n.*c.jsonl:3: .*no "id"`),
	Entry(nil, "c.jsonl", `{"id": "a", "id": "b"}`, `c.jsonl:1: a key is repeated`),
	Entry(nil, "c.jsonl", `{"id": "a", "args": "x y"}`, `"args" is not a list`),
	Entry(nil, "c.jsonl", `{"id": "a", "args": ["\u0000"]}`, `NUL`),
	Entry(nil, "c.yml", "- id: a\n- id: b\n  turns: [{role: user}]", `c.yml, case 2: item 1 of "turns"`),
	Entry(nil, "c.yml", "- hello", `case 1: a case is an object`),
)
