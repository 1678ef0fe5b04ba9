package whatif_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/whatif"
)

func TestWhatIf(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "whatif")
}

func read(text string) ([]whatif.WhatIf, error) {
	file := filepath.Join(GinkgoT().TempDir(), "ideas.yaml")
	Expect(os.WriteFile(file, []byte(text), 0o644)).To(Succeed())
	return whatif.Read(file)
}

var _ = Describe("A file of what-ifs", func() {
	It("keeps call numbers and digits, with a BOM and CRLF", func() {
		all, err := read("\ufeffone:\r\n  at: 2.10\r\n  set: {2.10: 12345678901234567890.10}\r\n  say: {1: hi}\r\n")
		Expect(all, err).To(HaveLen(1))
		Expect(all[0].At).To(Equal("2.10"))
		Expect(all[0].Say).To(Equal(map[int]string{1: "hi"}))
		Expect(all[0].Overrides[0].String()).To(Equal("set 2.10=12345678901234567890.10"))
	})

	DescribeTable("names a fault's place", func(text, want string) {
		_, err := read(text)
		Expect(err).To(MatchError(ContainSubstring("ideas.yaml" + want)))
	},
		Entry("a list", "- a", ": want a map"),
		Entry("an unknown key", "a: {engine: x}", ": a: engine: unknown key"),
		Entry("a turn", "a: {say: {first: x}}", ": a: say: first: want the number"),
		Entry("a patch", "a: {patch: {t: [{op: swap}]}}", ": a: patch: t: this is no JSON Patch"),
		Entry("no result", "a: {results: [{tool: t}]}", ": a: results: entry 1: give either"),
		Entry("a name used twice", "a:\na:", ":2"),
	)

	DescribeTable("gives a call the narrowest value, then the patches", func(call whatif.Call, taped, want string) {
		all, err := read(`a:
  results: [{tool: price, args: {id: 7}, result: {by: args}}, {tool: price, args: {id: 9}, result: null}]
  set: {1.1: {by: entry}, price: {by: name}, "p*": {by: glob}}
  patch: {pay: [{op: add, path: /more, value: 1}]}`)
		Expect(err).NotTo(HaveOccurred())
		overrides, err := whatif.Compile(all[0].Overrides)
		Expect(err).NotTo(HaveOccurred())
		got, err := overrides.Apply(call, jsontext.Value(taped))
		Expect(string(got), err).To(Equal(want))
	},
		Entry("entry", whatif.Call{Entry: "1.1", Name: "price", Arguments: jsontext.Value(`{"id":7}`)}, "{}", `{"by":"entry"}`),
		Entry("arguments", whatif.Call{Name: "price", Arguments: jsontext.Value(`{"id":7,"n":2}`)}, "{}", `{"by":"args"}`),
		Entry("null", whatif.Call{Name: "price", Arguments: jsontext.Value(`{"id":9}`)}, "{}", `null`),
		Entry("name, as text where text was returned", whatif.Call{Name: "price"}, `"old"`, `"{\"by\":\"name\"}"`),
		Entry("glob and patch", whatif.Call{Name: "pay"}, "{}", `{"by":"glob","more":1}`),
		Entry("none", whatif.Call{Name: "mail"}, "{}", ""),
	)
})
