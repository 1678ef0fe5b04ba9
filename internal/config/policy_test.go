package config_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The gate's policy", func() {
	DescribeTable("refuses a setting, with its fix", func(gate, want string) {
		Expect(load("gate: {" + gate + "}")).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "fail_on: [regressed, noise]", "would fail runs by chance"),
		Entry(nil, "fail_on: [regressed, drift]", "check --all"),
		Entry(nil, "fail_on: [regressed, error]", "always fails"),
		Entry(nil, "fail_on: []", "lacks regressed"),
		Entry(nil, "fail_on: [regresed]", `did you mean "regressed"`),
		Entry(nil, "tags: {pay: {fail_on: flaky}}", "would fail runs by chance"),
		Entry(nil, "max_regressed_share: 1", "below 1"),
		Entry(nil, "preset: lax", "write migration"),
		Entry(nil, "watch: ['a[']", "a path or a glob"),
		Entry(nil, "max_token_growth: {input: 20}", "0.2 for 20%"),
		Entry(nil, "quarantine: [{trace: a}]", "has no reason or expires"),
		Entry(nil, "quarantine: [{trace: a, reason: b, expires: soon}]", "YYYY-MM-DD"),
		Entry(nil, "max_cost: 5", "needs prices"),
		Entry(nil, "prices: {m: {input: $2, output: 1}}", "no currency sign"),
		Entry(nil, "prices: {m: {input: 2}}", "has no output"),
	)

	It("gives a migration a share, unless the file has one", func() {
		Expect(load("gate: {preset: migration}")).To(HaveField("Gate.MaxRegressedShare", 0.05))
		Expect(load("gate: {preset: migration, max_regressed_share: 0}")).To(HaveField("Gate.MaxRegressedShare", 0.0))
	})

	It("prefers a model's own price to a glob's", func() {
		c, err := load("gate: {prices: {'*': {input: 1, output: 1}, mini: {input: 2, output: 2}}}")
		Expect(err).NotTo(HaveOccurred())
		for model, want := range map[string]float64{"mini": 2, "vendor/large": 1} {
			price, _ := c.Gate.PriceOf(model)
			Expect(price.Input).To(Equal(want))
		}
	})

	It("has an essence that line numbers, folders, budgets and pace do not alter", func() {
		essence := func(text string) []byte {
			c, err := load(text)
			Expect(err).NotTo(HaveOccurred())
			e, err := c.Essence()
			Expect(err).NotTo(HaveOccurred())
			return e
		}
		const rules = "tools: {a: {args: {$.x: ignore}}}\nexpect: {must_call: a}\nmasks: {day: 'x+'}\n"
		Expect(essence("gate: {max_calls: 5}\nprovider: {concurrency: 2}\n" + rules)).To(Equal(essence(rules)))
		Expect(essence("gate: {false_alarm: 0.2}\n" + rules)).NotTo(Equal(essence(rules)))
	})
})
