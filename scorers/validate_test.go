package scorers_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

func offering(schema string) corpus.Request {
	r := plain
	r.Tools = []byte(`[{"type":"function","function":{"name":"pay","parameters":` + schema + `}}]`)
	return r
}

func answering(schema string) corpus.Request {
	r := plain
	r.Params = []byte(`{"response_format":{"type":"json_schema","json_schema":{"schema":` + schema + `}}}`)
	return r
}

var _ = Describe("Validate", func() {
	var c *scorers.Comparer
	BeforeEach(func() { c = comparer(scorers.Options{}) })
	validate := func(schema, arguments string) []scorers.Miss {
		return c.Validate(offering(schema), calls("pay", arguments))
	}

	It("names each fault's path and value", func() {
		schema := `{"required":["to"],"additionalProperties":false,"properties":{"to":{},"a.b":{"items":{"minimum":1}}}}`
		Expect(validate(schema, `{"a.b":[1,0],"x":true}`)).To(Equal([]scorers.Miss{
			{Aspect: scorers.Schema, Path: "pay $.to", Rule: "schema", Reason: "it is required, and missing"},
			{Aspect: scorers.Schema, Path: "pay $.x", Candidate: "true", Rule: "schema", Reason: "the schema allows no such field"},
			{Aspect: scorers.Schema, Path: `pay $["a.b"][1]`, Candidate: "0", Rule: "schema", Reason: "must be greater than or equal to 1"},
		}))
	})

	It("misses a tool that is not offered, if any is", func() {
		older := plain
		older.Params = []byte(`{"functions":[{"name":"pay","parameters":{"required":["a"]}}]}`)
		Expect(paths(c.Validate(offering(`{}`), calls("mail", `{}`)))).To(ConsistOf("mail"))
		Expect(paths(c.Validate(older, calls("pay", `{}`)))).To(ConsistOf("pay $.a"))
		Expect(c.Validate(plain, calls("mail", `{}`))).To(BeEmpty())
	})

	It("misses invalid JSON where there is a schema", func() {
		Expect(validate(`{}`, `{"a":`)).To(ConsistOf(HaveField("Reason", "it is not valid JSON")))
		Expect(validate(`null`, `{"a":`)).To(BeEmpty())
	})

	It("checks structured output when there are no calls", func() {
		request := answering(`{"required":["total"]}`)
		Expect(paths(c.Validate(request, says(`{}`)))).To(ConsistOf("output $.total"))
		Expect(paths(c.Validate(request, says(`Sorry`)))).To(ConsistOf("output $"))
		Expect(c.Validate(request, calls("pay", `{}`))).To(BeEmpty())
	})

	DescribeTable("understands", func(schema, good, bad string) {
		Expect(validate(schema, good)).To(BeEmpty())
		Expect(validate(schema, bad)).NotTo(BeEmpty())
		Expect(c.Notes()).To(BeEmpty())
	},
		Entry("$defs", `{"$defs":{"a/b c":{"type":"integer"}},"items":{"$ref":"#/$defs/a~1b%20c"}}`, `[1.0]`, `[1.5]`),
		Entry("$ref siblings", `{"$defs":{"n":{"type":"integer"}},"$ref":"#/$defs/n","maximum":5}`, `5`, `6`),
		Entry("recursion", `{"type":"object","properties":{"next":{"$ref":"#"}}}`, `{"next":{"next":{}}}`, `{"next":{"next":1}}`),
		Entry("prefixItems", `{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`, `["a",1]`, `["a","b"]`),
		Entry("unevaluatedItems", `{"prefixItems":[{}],"unevaluatedItems":false}`, `[1]`, `[1,2]`),
		Entry("unevaluatedProperties", `{"properties":{"a":{}},"unevaluatedProperties":false}`, `{"a":1}`, `{"b":1}`),
		Entry("nullable", `{"type":"STRING","enum":["a","a"],"nullable":true}`, `null`, `"b"`),
		Entry("dependentRequired", `{"dependentRequired":{"a":["b"]}}`, `{"c":1}`, `{"a":1}`),
		Entry("draft 4 bounds", `{"minimum":0,"exclusiveMinimum":true}`, `0.1`, `0`),
		Entry("a format beside null", `{"type":["string","null"],"format":"date"}`, `null`, `"May 1"`),
		Entry("a UUID", `{"format":"uuid"}`, `"123E4567-E89B-12D3-A456-426614174000"`, `"123"`),
		Entry("long numbers in an enum", `{"enum":["a",9007199254740993]}`, `9007199254740993`, `9007199254740992`),
		Entry("long numbers in a set", `{"uniqueItems":true}`, `[9007199254740993,9007199254740992]`, `[1,1.0]`),
		Entry("cents", `{"multipleOf":0.01}`, `19.99`, `19.999`),
		Entry("oneOf", `{"oneOf":[{"minimum":1},{"maximum":5}]}`, `9`, `3`),
		Entry("fields named like keywords", `{"properties":{"$ref":{"type":"string"},"id":{"const":{"$ref":"#"}}}}`, `{"$ref":"x","id":{"$ref":"#"}}`, `{"$ref":1}`),
	)

	DescribeTable("notes once, and does not miss", func(schema, value, note string) {
		for range 2 {
			Expect(validate(schema, value)).To(BeEmpty())
		}
		Expect(c.Notes()).To(ConsistOf(And(HavePrefix("the schema of pay: "), ContainSubstring(note))))
	},
		Entry("a bare cycle", `{"$ref":"#"}`, `1`, "cycle"),
		Entry("a cycle through anyOf", `{"properties":{"a":{"anyOf":[{"$ref":"#/properties/a"}]}}}`, `{"a":1}`, "cycle"),
		Entry("a cycle through dependencies", `{"dependencies":{"a":{"$ref":"#"}}}`, `{"a":1}`, "cycle"),
		Entry("a dangling reference", `{"$ref":"#/$defs/gone/x"}`, `1`, "not followed"),
		Entry("a lookahead", `{"pattern":"(?=a)"}`, `"b"`, "pattern at $"),
		Entry("a lookahead under not", `{"not":{"pattern":"(?=a)"}}`, `"b"`, "not at $"),
		Entry("unevaluatedProperties over allOf", `{"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":false}`, `{"a":1}`, "unevaluatedProperties"),
		Entry("an unknown type", `{"type":"dict"}`, `{}`, "type at $"),
		Entry("no schema at all", `"object"`, `{}`, "not a schema"),
		Entry("a vast value", `{"maximum":1}`, `1e999999999`, "too long"),
		Entry("a vast bound", `{"maximum":1e999999999}`, `1`, "maximum"),
	)

	It("gives up on references that double at each level", func() {
		var levels []string
		for i := range 40 {
			levels = append(levels, fmt.Sprintf(`"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i, i+1))
		}
		Expect(validate(`{"$ref":"#/$defs/0","$defs":{`+strings.Join(levels, ",")+`,"40":{}}}`, `1`)).To(BeEmpty())
		Expect(c.Notes()).To(ConsistOf(ContainSubstring("too many")))
	})

	It("fetches nothing, and still checks the rest", func() {
		var hits atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
		DeferCleanup(server.Close)
		file := filepath.Join(GinkgoT().TempDir(), "never.json")
		Expect(os.WriteFile(file, []byte("false"), 0o600)).To(Succeed())
		for _, address := range []string{server.URL + "/s.json", "file://" + filepath.ToSlash(file)} {
			for _, keywords := range []string{`"$ref":%q`, `"$schema":%q`, `"$id":%q,"$ref":"never.json"`, `"id":%q,"$ref":"never.json"`} {
				Expect(paths(validate(`{"required":["a"],`+fmt.Sprintf(keywords, address)+`}`, `{}`))).To(ConsistOf("pay $.a"))
			}
		}
		Expect(hits.Load()).To(BeZero())
	})

	It("is safe for concurrent use", func() {
		var group sync.WaitGroup
		for i := range 16 {
			group.Go(func() {
				defer GinkgoRecover()
				Expect(validate(fmt.Sprintf(`{"maximum":%d,"format":"colour"}`, i%2), `2`)).To(HaveLen(1))
			})
		}
		group.Wait()
		Expect(c.Notes()).To(HaveLen(1))
	})
})
