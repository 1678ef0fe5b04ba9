package translate_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/translate"
	"github.com/goldtape/goldtape/internal/wire"
)

var _ = DescribeTable("Fit adapts a swapped request", func(api wire.API, model, params, want string) {
	r := wire.Request{API: api, Model: model, Params: []byte(params)}
	Expect(translate.Fit(r)).To(Equal(r), "with no swap")
	r.Swap = &wire.Swap{}
	fitted, notes := translate.Fit(r)
	Expect(string(fitted.Params)).To(Equal(want))
	Expect(notes == nil).To(Equal(params == want))
},
	Entry(nil, wire.Chat, "o3-mini", `{"max_tokens":9,"temperature":0,"seed":1}`, `{"seed":1,"max_completion_tokens":9}`),
	Entry(nil, wire.Chat, "openai/gpt-6.1-sol", `{"max_tokens":9,"max_completion_tokens":7,"top_p":1}`, `{"max_completion_tokens":7}`),
	Entry(nil, wire.Chat, "gpt-5.4-mini", `{"temperature":0}`, `{"temperature":0}`),
	Entry(nil, wire.Responses, "gpt-5.4", `{"temperature":0,"reasoning":{"effort":"low"}}`, `{"reasoning":{"effort":"low"}}`),
	Entry(nil, wire.Chat, "gpt-5.6", `{"temperature":0,"reasoning_effort":"none"}`, `{"temperature":0,"reasoning_effort":"none"}`),
	Entry(nil, wire.Chat, "gpt-4o", `{"max_tokens":9,"reasoning_effort":"low"}`, `{"max_tokens":9}`),
	Entry(nil, wire.Chat, "gpt-35-turbo", `{"max_tokens":9}`, `{"max_tokens":9}`),
	Entry(nil, wire.Chat, "gpt-oss-120b", `{"max_tokens":9,"temperature":0}`, `{"max_tokens":9,"temperature":0}`),
	Entry(nil, wire.Chat, "m", `{"metadata":{"a":"b"},"store":true}`, `{"metadata":{"a":"b"},"store":true}`),
	Entry(nil, wire.Anthropic, "claude-sonnet-4-20250514", `{"top_k":1}`, `{"top_k":1}`),
	Entry(nil, wire.Anthropic, "claude-3-7-sonnet-latest", `{"top_k":1}`, `{"top_k":1}`),
	Entry(nil, wire.Anthropic, "claude-opus-4-7", `{"top_k":1,"thinking":{"type":"enabled","budget_tokens":9}}`, `{"thinking":{"type":"adaptive"}}`),
	Entry(nil, wire.Anthropic, "claude-haiku-5-5", `{"tool_choice":{"type":"any"},"thinking":{"type":"disabled"}}`, `{"tool_choice":{"type":"any"},"thinking":{"type":"disabled"}}`),
	Entry(nil, wire.Anthropic, "claude-sonnet-5-5", `{"thinking":{"type":"disabled"}}`, `{"thinking":{"type":"between_tools"}}`),
	Entry(nil, wire.Anthropic, "claude-fable-5-1", `{"tool_choice":{"type":"tool","name":"f"},"thinking":{"type":"disabled"}}`, `{"tool_choice":{"type":"auto"}}`),
	Entry(nil, wire.Chat, "anthropic/claude-opus-5.5", `{"tool_choice":"required"}`, `{"tool_choice":"auto"}`),
)
