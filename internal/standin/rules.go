package standin

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// The models whose documented rules Strict enforces.
const (
	Claude = "claude-sonnet-5-5"
	GPT    = "gpt-5"
	Gemini = "gemini-3-flash"
	// OlderClaude takes its thinking back after any change.
	OlderClaude = "claude-sonnet-4-6"
)

// Strict answers only the requests that the vendor would. It stores no reasoning, as a provider
// does not once some time has passed.
func Strict(answer func(Call) Reply) func(Call) Reply {
	return func(c Call) Reply {
		for _, rule := range []func(Call) string{boundThinking, claudeParams, openAIParams, thoughtSignatures} {
			if why := rule(c); why != "" {
				return Reply{Status: http.StatusBadRequest, Text: why}
			}
		}
		if why := storedReasoning(c); why != "" {
			return Reply{Status: http.StatusNotFound, Text: why}
		}
		return answer(c)
	}
}

// signature covers the system prompt, the tools and the first n messages.
func (c Call) signature(n int) string {
	prefix := jsonx.Build("system", c.System, "tools", c.Tools, "messages", jsonx.Array(c.Messages[:n])).Value()
	canonical, _ := jsonx.Canonical(prefix) // the request was parsed
	return fmt.Sprintf("%x", sha256.Sum256(canonical))
}

// See https://platform.claude.com/docs/en/build-with-claude/preserved-thinking.
func boundThinking(c Call) string {
	for i, message := range c.Messages {
		for k, raw := range jsonx.Elements(jsonx.Members(message).Get("content")) {
			if block := jsonx.Members(raw); c.Model != OlderClaude && block.String("type") == "thinking" && block.String("signature") != c.signature(i) {
				return fmt.Sprintf("messages.%d.content.%d: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", i, k)
			}
		}
	}
	return ""
}

// See https://platform.claude.com/docs/en/models/sonnet-5-5/migration-guide.
func claudeParams(c Call) string {
	params := jsonx.Members(c.Params)
	switch thinking := params.Object("thinking").String("type"); {
	case c.Model != Claude:
		return ""
	case c.ForcesCall():
		return `tool_choice: type "tool" and "any" are not supported for this model.`
	case thinking == "enabled" || thinking == "disabled":
		return fmt.Sprintf(`"thinking.type.%s" is not supported for this model.`, thinking)
	}
	return unsupported(params, "temperature", "top_p", "top_k")
}

func openAIParams(c Call) string {
	params := jsonx.Members(c.Params)
	switch {
	case c.API == wire.Chat && params.Get("metadata") != nil && string(params.Get("store")) != "true":
		return "The 'metadata' parameter is only allowed when 'store' is enabled."
	case c.Model == GPT:
		return unsupported(params, "max_tokens", "temperature", "top_p")
	}
	return ""
}

func unsupported(params jsonx.Object, names ...string) string {
	for _, name := range names {
		if params.Get(name) != nil {
			return fmt.Sprintf("Unsupported parameter: '%s' is not supported with this model.", name)
		}
	}
	return ""
}

// See https://ai.google.dev/gemini-api/docs/thought-signatures.
func thoughtSignatures(c Call) string {
	for _, message := range c.Messages {
		if c.Model != Gemini || len(c.API.Read(message).Calls) == 0 {
			continue
		}
		var signature string
		if c.API == wire.Chat {
			signature = jsonx.Members(jsonx.Elements(jsonx.Members(message).Get("tool_calls"))[0]).Object("extra_content").Object("google").String("thought_signature")
		} else {
			parts := jsonx.Elements(jsonx.Members(message).Get("parts"))
			first := slices.IndexFunc(parts, func(part jsontext.Value) bool { return jsonx.Members(part).Get("functionCall") != nil })
			signature = jsonx.Members(parts[first]).String("thoughtSignature")
		}
		if signature == "" {
			return "Function call is missing a thought_signature in functionCall parts."
		}
	}
	return ""
}

// storedReasoning takes an item's id to name its reasoning: fc_1 came after rs_1.
func storedReasoning(c Call) string {
	var reasoned []string
	for _, raw := range c.Messages {
		item := jsonx.Members(raw)
		switch kind, number, _ := strings.Cut(item.String("id"), "_"); {
		case kind == "rs" && item.String("encrypted_content") == "":
			return fmt.Sprintf("Item with id '%s' not found.", item.String("id"))
		case kind == "rs":
			reasoned = append(reasoned, number)
		case kind == "fc" && c.Model == GPT && !slices.Contains(reasoned, number):
			return fmt.Sprintf("Item 'fc_%s' of type 'function_call' was provided without its required 'reasoning' item: 'rs_%[1]s'.", number)
		}
	}
	return ""
}
