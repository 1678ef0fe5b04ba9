package scorers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/scorers"
)

var _ = Describe("rules", func() {
	cent, minute := scorers.Number("$", "0.01", ""), scorers.Time("$", time.Minute)
	exact, id := scorers.Exact("$"), scorers.Regex("$", `R-\d+|R-\d+x`)

	DescribeTable("on one value", func(rule scorers.Rule, golden, candidate string, match bool) {
		misses := compare(under(rule), calls("pay", golden), calls("pay", candidate))
		if match {
			Expect(misses).To(BeEmpty())
		} else {
			Expect(misses).NotTo(BeEmpty())
		}
	},
		Entry("spelling and key order", exact, `{"a":1,"b":"é"}`, `{ "b":"\u00e9", "a":10e-1 }`, true),
		Entry("ids that float64 confuses", exact, `9007199254740993`, `9007199254740992`, false),
		Entry("a number and its string", exact, `1`, `"1"`, false),
		Entry("null and absent", exact, `{"a":null}`, `{}`, false),
		Entry("empty list and empty object", exact, `[]`, `{}`, false),
		Entry("the order of a list", exact, `[1,2]`, `[2,1]`, false),
		Entry("blank arguments", exact, ``, `{}`, true),
		Entry("invalid JSON, spaced otherwise", exact, `{"a":1`, `{"a": 1`, false),
		Entry("invalid JSON and its string", exact, `abc`, `"abc"`, false),
		Entry("on the absolute bound", cent, `1.1`, `1.11`, true),
		Entry("a hair past it", cent, `1.1`, `1.110000000000000000001`, false),
		Entry("numbers in strings", cent, `"12.50"`, `"12.51"`, true),
		Entry("a number that became a string", cent, `12.5`, `"12.5"`, false),
		Entry("a vast number", cent, `1`, `1e999999999`, false),
		Entry("a vast number, respelled", cent, `10e999999998`, `1e999999999`, true),
		Entry("on the relative bound", scorers.Number("$", "", "0.1"), `-100`, `-90`, true),
		Entry("relative to the golden", scorers.Number("$", "", "0.1"), `90`, `100`, false),
		Entry("the wider of two bounds", scorers.Number("$", "1", "0.1"), `0`, `1`, true),
		Entry("on the window's edge", minute, `"2026-03-01T10:00:00Z"`, `"2026-03-01T12:01:00+02:00"`, true),
		Entry("past it", minute, `"2026-03-01T10:00:00Z"`, `"2026-03-01T10:01:00.001Z"`, false),
		Entry("a date and a layout", minute, `"2026-03-01"`, `"March 1, 2026"`, true),
		Entry("an HTTP date", minute, `"2026-03-01 10:00"`, `"Sun, 01 Mar 2026 10:00:30 GMT"`, true),
		Entry("seconds and milliseconds", minute, `1772359200`, `1772359230000`, true),
		Entry("seconds and RFC 3339", minute, `1772359200.5`, `"2026-03-01T10:00:00Z"`, true),
		Entry("no time at all", minute, `"2026-03-01"`, `"tomorrow"`, false),
		Entry("a vast time", minute, `0`, `1e900`, false),
		Entry("a pattern's longer branch", id, `"R-1"`, `"R-22x"`, true),
		Entry("part of the value", id, `"R-1"`, `"see R-22"`, false),
		Entry("null under any pattern", scorers.Regex("$", ".*"), `"a"`, `null`, false),
		Entry("a list in any order", scorers.Unordered("$"), `[1,{"a":2},1]`, `[{"a":2.0},1,1]`, true),
		Entry("but with the same counts", scorers.Unordered("$"), `[1,1,2]`, `[1,2,2]`, false),
		Entry("and its inner lists in order", scorers.Unordered("$"), `[[1,2]]`, `[[2,1]]`, false),
	)

	DescribeTable("together", func(golden, candidate string, want []string, rules ...scorers.Rule) {
		Expect(paths(compare(under(rules...), calls("pay", golden), calls("pay", candidate)))).To(Equal(want))
	},
		Entry("missing and extra fields", `{"a":1}`, `{"b c":1}`, []string{"pay $.a", `pay $["b c"]`}),
		Entry("ignored on either side", `{"a":1}`, `{"b":1}`, nil, scorers.Ignore("$.a"), scorers.Ignore("$.b")),
		Entry("a parent's rule reaches down", `{"p":{"x":1,"s":"a"}}`, `{"p":{"x":2,"s":"b"}}`, []string{"pay $.p.s"}, scorers.Number("$.p", "1", "")),
		Entry("a child refines ignore", `{"id":1,"x":1}`, `{"id":2,"y":2}`, []string{"pay $.id"}, scorers.Ignore("$"), scorers.Exact("$.id")),
		Entry("even if its parent is gone", `{"m":{"id":1,"x":1}}`, `{}`, []string{"pay $.m.id"}, scorers.Ignore("$.m"), scorers.Exact("$.m.id")),
		Entry("one rule said twice", `{"a":1}`, `{"a":2}`, nil, scorers.Number("$.a", "1.0", ""), scorers.Number("$.*", "1", "")),
		Entry("a filter", `[{"k":1,"v":1},{"k":2,"v":1}]`, `[{"k":1,"v":2},{"k":2,"v":2}]`, []string{"pay $[1].v"}, scorers.Ignore("$[?@.k==1].v")),
		Entry("a pairing that greed misses", `{"items":[{"price":2},{"price":1}]}`, `{"items":[{"price":2},{"price":3}]}`, nil,
			scorers.Unordered("$.items"), scorers.Number("$.items[*].price", "1", "")),
		Entry("the nearest element explains a miss", `[{"id":1,"n":1,"c":1},{"id":2,"n":2,"c":2}]`, `[{"id":2,"n":9,"c":2},{"id":1,"n":1,"c":9}]`,
			[]string{"pay $[0].c", "pay $[1].n"}, scorers.Unordered("$")),
	)

	It("names the path, both values and the rule", func() {
		Expect(compare(under(scorers.Number("$.amount", "0.01", "")), calls("pay", `{"amount":20}`), calls("pay", `{"amount":20.50}`))).To(Equal([]scorers.Miss{{
			Aspect: scorers.Write, Path: "pay $.amount", Golden: "20", Candidate: "20.5", Rule: "abs: 0.01",
			Reason: "the numbers differ by 0.5, and at most 0.01 is allowed",
		}}))
	})

	It("passes a reworded query, 1.0 for 1 and reordered keys, but not another order id", func() {
		o := under(scorers.FreeText("$.query", scorers.Tolerance(0)))
		golden := calls("pay", `{"order":"A-1001","limit":1,"query":"refund policy for damaged items"}`)
		Expect(compare(o, golden, calls("pay", `{"query":"Damaged items: refund policy","limit":1.0,"order":"A-1001"}`))).To(BeEmpty())
		Expect(paths(compare(o, golden, calls("pay", `{"query":"Damaged items: refund policy","limit":1.0,"order":"A-1002"}`)))).To(ConsistOf("pay $.order"))
	})

	It("reports two rules on one node, in Check and in Compare", func() {
		c := comparer(under(at("f.yaml:3", scorers.Ignore("$..id")), at("f.yaml:4", scorers.Exact("$.user.id"))))
		want := "f.yaml:4: two rules select pay $.user.id: $.user.id (exact) here, and $..id (ignore) at f.yaml:3; remove one, or narrow its path"
		Expect(c.Check(calls("pay", `{"id":1}`))).To(Succeed())
		Expect(c.Check(calls("pay", `{"user":{"id":1}}`))).To(MatchError(want))
		Expect(c.Compare(ctx, plain, calls("pay", `{}`), calls("pay", `{"user":{"id":1}}`))).Error().To(MatchError(want))
	})

	DescribeTable("that are badly made", func(rule scorers.Rule, want string) {
		Expect(scorers.New(under(scorers.Exact("$['a']"), at("f.yaml:7", rule)))).Error().To(MatchError(And(HavePrefix("f.yaml:7: "), ContainSubstring(want))))
	},
		Entry(nil, scorers.Exact("amount"), "not a JSONPath"),
		Entry(nil, scorers.Ignore("$.a"), "two rules select"),
		Entry(nil, scorers.Number("$", "", ""), "no bound"),
		Entry(nil, scorers.Number("$", "-1", ""), `abs is "-1"`),
		Entry(nil, scorers.Number("$", "", "1e999999999"), "rel is"),
		Entry(nil, scorers.Time("$", -time.Second), "negative"),
		Entry(nil, scorers.Regex("$", "a)(b"), "RE2"),
		Entry(nil, scorers.FreeText("$", nil), "no text scorer"),
		Entry(nil, scorers.FreeText("$", scorers.Tolerance(80)), "from 0 to 1"),
		Entry(nil, scorers.Rule{}, "not a JSONPath"),
	)
})
