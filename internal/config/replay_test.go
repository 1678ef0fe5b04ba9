package config_test

import (
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

var _ = Describe("A tool's settings for replays", func() {
	It("make it live only where nothing nearer says otherwise", func() {
		c := loaded(`tools: {get_*: {live: true}, get_a: {live: false}, get_b: {effect: read}, "*_key": {live: false}, my_key: {live: true}}`)
		for tool, live := range map[string]bool{"get_x": true, "get_a": false, "get_b": true, "get_key": false, "my_key": true, "pay": false} {
			Expect(c.IsLive(tool)).To(Equal(live), tool)
		}
	})

	It("list its own stubs before a glob's", func() {
		c := loaded(`tools: {"*": {stubs: [{result: null, error: true}]}, get: {stubs: [{args: {id: 7}, result: [1.10]}]}}`)
		Expect(c.StubsOf("get")).To(Equal([]config.Stub{
			{Args: jsontext.Value(`{"id":7}`), Result: jsontext.Value("[1.10]")}, {Result: jsontext.Value("null"), Error: true},
		}))
	})

	DescribeTable("are refused with a fix", func(settings, message string) {
		Expect(load("tools: {get: {" + settings + "}}")).Error().To(MatchError(And(HavePrefix("goldtape.yaml:2: "), ContainSubstring(message))))
	},
		Entry(nil, "live: sometimes", "write true or false"),
		Entry(nil, "stubs: {result: ok}", "is not a list"),
		Entry(nil, "stubs: [ok]", "write a map"),
		Entry(nil, "stubs: [{args: {id: 1}}]", "has no result"),
		Entry(nil, "stubs: [{args: 1, result: ok}]", "is not a map"),
	)
})
