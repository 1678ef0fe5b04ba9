package jsonx_test

import (
	"fmt"
	"math/big"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/goldtape/goldtape/internal/jsonx"
)

var _ = DescribeTable("Number",
	func(literal, want string) { Expect(jsonx.Number(literal)).To(Equal(want)) },
	Entry(nil, "10e-1", "1"),
	Entry(nil, "-0.0", "0"),
	Entry(nil, "-12.50", "-12.5"),
	Entry(nil, "1.5E+3", "1500"),
	Entry(nil, "5e-3", "0.005"),
	Entry(nil, "9007199254740993", "9007199254740993"),
	Entry("does not write out a huge exponent", "10e999999999", "1e1000000000"),
	Entry("leaves an absurd exponent alone", "1e99999999999999999999", "1e99999999999999999999"),
)

var _ = DescribeTable("Equal",
	func(a, b string, want bool) { Expect(jsonx.Equal(raw(a), raw(b))).To(Equal(want)) },
	Entry("order, space and escapes", `{"a":[1.0],"b":"é"}`, `{ "b":"\u00e9", "a":[1] }`, true),
	Entry("a repeated name", `{"a":1,"a":2}`, `{"a":2}`, true),
	Entry("ids that float64 would merge", `9007199254740993`, `9007199254740992`, false),
	Entry("a number and its text", `1`, `"1"`, false),
	Entry("the order of a list", `[1,2]`, `[2,1]`, false),
	Entry("null and missing", `{"a":null}`, `{}`, false),
	Entry("the same invalid bytes", `{"a":`, `{"a":`, true),
	Entry("other invalid bytes", `[1`, `[1 `, false),
	Entry("text after a value", `{} x`, `{}`, false),
)

// twoSpellings draws one number, written in two ways.
func twoSpellings(t *rapid.T) (string, string) {
	sign := rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")
	digits := rapid.StringMatching(`[1-9][0-9]{0,40}`).Draw(t, "digits")
	power := rapid.IntRange(-80, 80).Draw(t, "power")
	spell := func() string {
		zeros := rapid.IntRange(0, 40).Draw(t, "zeros")
		padded := digits + strings.Repeat("0", zeros)
		point := rapid.IntRange(1, len(padded)).Draw(t, "point")
		return fmt.Sprintf("%s%s.%s0E%+d", sign, padded[:point], padded[point:], power+len(digits)-point)
	}
	return spell(), spell()
}

// twoDocuments draws one value, written with other spellings, spaces and member order.
func twoDocuments(t *rapid.T, depth int) (string, string) {
	kind := rapid.IntRange(0, 1+min(2, 2*depth)).Draw(t, "kind")
	switch kind {
	case 0:
		return twoSpellings(t)
	case 1:
		r := rapid.Int32Range(0, 0xd7ff).Draw(t, "rune")
		return string(jsonx.Quote(string(r))), fmt.Sprintf(`"\u%04x"`, r)
	}
	var left, right []string
	for i := range rapid.IntRange(0, 4).Draw(t, "size") {
		a, b := twoDocuments(t, depth-1)
		if kind == 3 {
			a, b = fmt.Sprintf(`"k%d":%s`, i, a), fmt.Sprintf(`"k%d" : %s`, i, b)
		}
		left, right = append(left, a), append(right, b)
	}
	if kind == 2 {
		return "[" + strings.Join(left, ",") + "]", "[ " + strings.Join(right, ",\n") + " ]"
	}
	right = rapid.Permutation(right).Draw(t, "order")
	return "{" + strings.Join(left, ",") + "}", "{ " + strings.Join(right, ",\n") + " }"
}

var _ = Describe("properties", func() {
	It("gives each number one spelling, of exactly its value", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g := NewWithT(t)
			a, b := twoSpellings(t)
			spelt := jsonx.Number(a)
			g.Expect(jsonx.Number(b)).To(Equal(spelt))
			g.Expect(raw(spelt).IsValid()).To(BeTrue())
			before, _ := new(big.Rat).SetString(a)
			after, _ := new(big.Rat).SetString(spelt)
			g.Expect(after.String()).To(Equal(before.String()))
		})
	})

	It("gives each document one form, which is its own canonical form", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g := NewWithT(t)
			a, b := twoDocuments(t, 3)
			canonical, err := jsonx.Canonical(raw(a))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(canonical).To(MatchJSON(a))
			g.Expect(jsonx.Canonical(raw(b))).To(Equal(canonical))
			g.Expect(jsonx.Canonical(canonical)).To(Equal(canonical))
		})
	})
})
