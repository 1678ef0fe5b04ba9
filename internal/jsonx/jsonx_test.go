package jsonx_test

import (
	"flag"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
)

func TestJSONX(t *testing.T) {
	RegisterFailHandler(Fail)
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		Expect(seed.Set("1")).To(Succeed())
	}
	RunSpecs(t, "jsonx")
}

type raw = jsontext.Value

var _ = Describe("Object", func() {
	const source = `{"z":1.50,"id":12345678901234567890123,"a":{"b":"c"}}`

	It("keeps order and spelling through edits, and leaves the original alone", func() {
		o := jsonx.Members(raw(source))
		edited := o.With("id", raw(`2`)).With(`"new"`, raw(`null`)).Without("a")
		Expect(string(edited.Value())).To(Equal(`{"z":1.50,"id":2,"\"new\"":null}`))
		Expect(string(o.Value())).To(Equal(source))
	})

	It("does not let an append to a value spoil the source", func() {
		data := raw(source)
		Expect(string(append(jsonx.Members(data).Get("z"), '9'))).To(Equal("1.509"))
		Expect(string(data)).To(Equal(source))
	})

	It("reads members amid white space, and the last of a repeated name", func() {
		o := jsonx.Members(raw(" {\n \"a\" : 1 , \"\\u0061\" : { \"b\" : \"c\" }\n} "))
		Expect(o.Object("a").String("b")).To(Equal("c"))
		Expect(o.Get("b")).To(BeNil())
		Expect(o.Without("a").OrNil()).To(BeNil())
	})

	DescribeTable("refuses what is no whole object", func(text string) {
		Expect(jsonx.ParseObject(raw(text))).Error().To(HaveOccurred())
		Expect(jsonx.Members(raw(text))).To(BeNil())
	}, Entry(nil, ``), Entry(nil, `[]`), Entry(nil, `{"a":1`), Entry(nil, `{"a":1,}`), Entry(nil, `{} {}`))
})

var _ = Describe("values", func() {
	It("splits and joins arrays without respelling", func() {
		Expect(string(jsonx.Array(jsonx.Elements(raw(`[1.0, "a", [1e2]]`))))).To(Equal(`[1.0,"a",[1e2]]`))
		Expect(string(jsonx.Array(nil))).To(Equal(`[]`))
		Expect(jsonx.Elements(raw(`{"a":1}`))).To(BeNil())
	})

	It("compacts white space and strings, but not numbers", func() {
		Expect(jsonx.Compact([]byte(`{ "b": "\u00e9", "a": 1.0E+2 }`))).To(Equal(raw(`{"b":"é","a":1.0E+2}`)))
	})

	It("reads broken Unicode as U+FFFD", func() {
		Expect(jsonx.String(raw(`"a\ud83db"`))).To(Equal("a\ufffdb"))
		Expect(jsonx.String(jsonx.Quote("\"\n\xff."))).To(Equal("\"\n\ufffd."))
	})

	It("takes only strings for text, and only null or nothing for absent", func() {
		Expect(jsonx.String(raw(`12`))).To(BeEmpty())
		Expect([]bool{jsonx.Absent(nil), jsonx.Absent(raw(`null`)), jsonx.Absent(raw(`""`))}).To(Equal([]bool{true, true, false}))
	})

	It("marshals maps in one order", func() {
		Expect(string(jsonx.Marshal(map[string]int{"c": 3, "a": 1, "b": 2}))).To(Equal(`{"a":1,"b":2,"c":3}`))
	})
})
