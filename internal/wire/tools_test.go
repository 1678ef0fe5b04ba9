package wire_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/wire"
)

const getTool = `{"type":"function","function":{"name":"get","parameters":{"maximum":1.0}}}`

var _ = DescribeTable("ParseTools reads",
	func(file string) { Expect(wire.ParseTools([]byte(file))).To(Equal([]raw{raw(getTool)})) },
	Entry("Chat Completions form", `[`+getTool+`]`),
	Entry("Responses form", `[{"type":"function","name":"get","parameters":{"maximum":1.0}}]`),
	Entry("Anthropic's form", `[{"name":"get","input_schema":{"maximum":1.0}}]`),
	Entry("an MCP listing", `{"tools":[{"name":"get","inputSchema":{"maximum":1.0},"annotations":{}}]}`),
)

var _ = DescribeTable("ParseTools refuses",
	func(file, why string) {
		Expect(wire.ParseTools([]byte(file))).Error().To(MatchError(ContainSubstring(why)))
	},
	Entry(nil, getTool, "want a list"),
	Entry(nil, `[`+getTool+`,{}]`, `tool 2 has no "name"`),
	Entry(nil, `[`+getTool+`,{"name":"get"}]`, `"get" is defined twice`),
)

var _ = It("replaces functions, and keeps the provider's own tools", func() {
	r := asking(`"tools":[{"type":"function","function":{"name":"old"}},{"type":"web_search"}]`).WithFunctions([]raw{raw(getTool)})
	Expect(string(r.Tools)).To(Equal(`[` + getTool + `,{"type":"web_search"}]`))
	Expect(r.Functions()).To(Equal([]wire.Tool{{Name: "get", Parameters: raw(`{"maximum":1.0}`)}}))
})

// In these cases NAME stands where a rename must act, and "old" where it must not.
var _ = Describe("a rename", func() {
	names := map[string]string{"old": "new", "new": "newer"}
	with := func(text, name string) string { return strings.ReplaceAll(text, "NAME", name) }

	DescribeTable("in a request",
		func(members string) {
			Expect(string(asking(with(members, "old")).WithToolsRenamed(names).Body())).To(Equal(string(asking(with(members, "new")).Body())))
		},
		Entry("functions", `"tools":[{"function":{"name":"NAME","parameters":{"name":"old"}}},`+getTool+`],"tool_choice":{"function":{"name":"NAME"}}`),
		Entry("custom tools", `"tools":[{"custom":{"name":"NAME"}}],"tool_choice":{"custom":{"name":"NAME"}}`),
		Entry("allowed tools", `"tool_choice":{"allowed_tools":{"mode":"auto","tools":[{"function":{"name":"NAME"}}]}}`),
		Entry("legacy functions", `"functions":[{"name":"NAME"}],"function_call":{"name":"NAME"}`),
		Entry("no tool", `"tool_choice":"auto","metadata":{"name":"old"}`),
	)

	DescribeTable("in a message",
		func(message string) {
			Expect(string(wire.Chat.RenameTools(raw(with(message, "old")), names))).To(Equal(with(message, "new")))
		},
		Entry("calls", `{"role":"assistant","name":"old","content":"old","tool_calls":[{"function":{"name":"NAME","arguments":{"name":"old"}},"signature":"s"},{"custom":{"name":"NAME"}}]}`),
		Entry("a legacy call", `{"role":"assistant","function_call":{"name":"NAME"}}`),
		Entry("a result", `{"role":"tool","name":"NAME","content":"old"}`),
		Entry("a user", `{"role":"user","name":"old"}`),
	)
})
