package config_test

import (
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/xeipuuv/gojsonschema"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func doc(name string) []byte {
	GinkgoHelper()
	text, err := os.ReadFile("../../docs/" + name)
	Expect(err).NotTo(HaveOccurred())
	return text
}

func examples(language string) (blocks []string) {
	GinkgoHelper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(doc("reference/config.md"), -1) {
		blocks = append(blocks, string(match[1]))
	}
	Expect(blocks).NotTo(BeEmpty())
	return blocks
}

func schemaErrors(text string) []gojsonschema.ResultError {
	GinkgoHelper()
	data, err := config.ReadData(save(config.FileName, text))
	Expect(err).NotTo(HaveOccurred())
	result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(doc("goldtape.schema.json")), gojsonschema.NewBytesLoader(data))
	Expect(err).NotTo(HaveOccurred())
	return result.Errors()
}

// keySets returns the sorted keys of every "properties" in a schema.
func keySets(schema jsontext.Value) (sets [][]string) {
	for _, element := range jsonx.Elements(schema) {
		sets = append(sets, keySets(element)...)
	}
	for _, member := range jsonx.Members(schema) {
		if member.Name == "properties" {
			Expect(string(jsonx.Members(schema).Get("additionalProperties"))).To(Equal("false"))
			var keys []string
			for _, property := range jsonx.Members(member.Value) {
				keys = append(keys, property.Name)
			}
			sets = append(sets, slices.Sorted(slices.Values(keys)))
		}
		sets = append(sets, keySets(member.Value)...)
	}
	return sets
}

var _ = Describe("The published schema and manual", func() {
	It("have the loader's keys", func() {
		Expect(keySets(doc("goldtape.schema.json"))).To(ConsistOf(slices.Collect(maps.Values(config.Places))))
		manual := string(doc("reference/config.md")) + string(doc("reference/scoring.md")) // which has the rules
		for _, keys := range config.Places {
			for _, key := range keys {
				Expect(manual).To(MatchRegexp("(?m)^\\| .*[`{ ]%s[`:]", key))
			}
		}
	})

	It("agree with the loader on every example", func() {
		for _, text := range append(examples("yaml"), "version: 1\n"+everyKey, string(config.Starter("")), string(config.Starter("a.md"))) {
			Expect(config.Load(save(config.FileName, text))).Error().NotTo(HaveOccurred(), text)
			Expect(schemaErrors(text)).To(BeEmpty(), text)
		}
	})

	It("show tool definitions that load", func() {
		data, err := config.ReadData(save("tools.json", examples("json")[0]))
		Expect(err).NotTo(HaveOccurred())
		Expect(wire.ParseTools(data)).To(HaveLen(2))
	})

	DescribeTable("refuse what the loader refuses", func(text string) {
		Expect(load(text)).Error().To(HaveOccurred())
		Expect(schemaErrors("version: 1\n" + text)).NotTo(BeEmpty())
	},
		Entry(nil, "text: fuzzy"),
		Entry(nil, "text: exec"),
		Entry(nil, "expect: [{step: 2, contains: x}]"),
		Entry(nil, "expect: {call_before: [a]}"),
		Entry(nil, "provider: {tries: 5}"),
		Entry(nil, "candidate: {params: {model: x}}"),
		Entry(nil, "output: {a: ignore}"),
		Entry(nil, "output: {$.a: {abs: 1, regex: x}}"),
		Entry(nil, "gate: {placebo: hello}"),
		Entry(nil, "gate: {fail_on: [changed]}"),
		Entry(nil, "gate: {tags: {a: {fail_on: [noise]}}}"),
		Entry(nil, "gate: {quarantine: [{trace: a, reason: b}]}"),
	)
})
