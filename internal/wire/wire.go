// Package wire knows the providers' request and response formats. Requests and replies
// stay in their API's own JSON, so that fields which goldtape does not understand
// survive; the methods here read and edit the parts that it does. It imports jsonx.
package wire

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// An API names a wire format. Traces store the name.
type API string

// Chat is OpenAI's Chat Completions, which many other servers speak too.
const Chat API = "openai-chat"

// A Request is one model call, split into the parts that change independently.
// Values are compact JSON and are never modified in place: edits return a copy.
type Request struct {
	API   API
	Model string
	// System is the system prompt in the API's own form, or nil. For Chat Completions
	// it is the whole leading system or developer message.
	System jsontext.Value
	// Messages is the conversation so far, without System.
	Messages []jsontext.Value
	// Tools is the API's list of tool definitions, or nil.
	Tools jsontext.Value
	// Params is an object with every other member of the request's body, or nil.
	Params jsontext.Value
}

// A Response is a model's answer.
type Response struct {
	// Messages is the reply in the form that a later request's history holds it.
	Messages []jsontext.Value `json:"messages"`
	// Model is the snapshot that the provider says it served.
	Model string `json:"model,omitzero"`
	// Finish is the provider's reason for stopping.
	Finish string `json:"finish,omitzero"`
	Usage  Usage  `json:"usage,omitzero"`
	// Extra is the rest of the provider's response, its own usage object included.
	Extra jsontext.Value `json:"extra,omitzero"`
}

// Usage counts tokens. Input includes cached tokens and Output includes reasoning.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

// An Output is what a reply says and does, in no API's form. Reasoning and the
// provider's own tools are left out; a refusal is text.
type Output struct {
	Text  string
	Calls []ToolCall
}

// A ToolCall is a model's request to run one tool.
type ToolCall struct {
	ID   string
	Name string
	// Arguments is as the model wrote it, so it may not be valid JSON.
	Arguments string
}

// A ToolResult is what the program told the model about one call.
type ToolResult struct {
	CallID string
	// Name is empty where the API names only the call's id.
	Name    string
	Content string
	IsError bool
}

// The roles of a Message.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// A Message is one item of a conversation, in no API's form.
type Message struct {
	Role    string
	Text    string
	Calls   []ToolCall
	Results []ToolResult
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	// Parameters is the JSON Schema of the arguments, or nil.
	Parameters jsontext.Value
}

// Check returns an error if this release cannot read the API's messages. The other
// functions of this package assume that it passed.
func (a API) Check() error {
	if a != Chat {
		return fmt.Errorf("unknown API %q; a newer goldtape may read it", string(a))
	}
	return nil
}

// Read returns one message of a conversation in neutral form.
func (a API) Read(message jsontext.Value) Message { return readChatMessage(message) }

// Output returns what the messages of a reply say and do.
func (a API) Output(reply []jsontext.Value) Output {
	var out Output
	for _, raw := range reply {
		m := a.Read(raw)
		out.Text += m.Text
		out.Calls = append(out.Calls, m.Calls...)
	}
	out.Text = withoutThinking(out.Text)
	return out
}

// withoutThinking drops the block in which open models reason, when their server leaves
// it in the text. A reply that was cut inside it said nothing.
func withoutThinking(text string) string {
	thought, thinks := strings.CutPrefix(strings.TrimSpace(text), "<think>")
	if !thinks {
		return text
	}
	_, said, _ := strings.Cut(thought, "</think>")
	return strings.TrimSpace(said)
}

// ParseRequest splits a request body.
func (a API) ParseRequest(body []byte) (Request, error) { return parseChatRequest(body) }

// ParseResponse reads a whole, unstreamed response body. It fails on anything that
// is not an answer, such as an error inside a 200.
func (a API) ParseResponse(body []byte) (Response, error) { return parseChatResponse(body) }

// Body returns the request as the API wants it.
func (r Request) Body() []byte { return chatBody(r) }

// Prompt returns the text of the system prompt.
func (r Request) Prompt() string {
	if r.System == nil {
		return ""
	}
	return readChatMessage(r.System).Text
}

// WithPrompt replaces the text of the system prompt, or adds one.
func (r Request) WithPrompt(text string) Request {
	if r.System == nil {
		r.System = jsontext.Value(`{"role":"system"}`)
	}
	r.System = withChatText(r.System, text)
	return r
}

// WithPromptLine adds a last line to the system prompt.
func (r Request) WithPromptLine(line string) Request {
	if r.System == nil {
		return r.WithPrompt(line)
	}
	r.System = appendChatText(r.System, "\n"+line)
	return r
}

// WithText returns a user's message with its text replaced. Images stay.
func (a API) WithText(message jsontext.Value, text string) jsontext.Value {
	return withChatText(message, text)
}

// Functions lists the tools that the program runs.
func (r Request) Functions() []Tool { return chatFunctions(r) }

// WithFunctions replaces the tools that the program runs with a list that ParseTools
// returned. The provider's own tools stay.
func (r Request) WithFunctions(definitions []jsontext.Value) Request {
	return withChatFunctions(r, definitions)
}

// OutputSchema returns the JSON Schema that the reply's text must meet, or nil.
// Plain JSON mode gives the empty schema.
func (r Request) OutputSchema() jsontext.Value { return chatOutputSchema(r) }

// WithParams sets parameters. A null value removes one.
func (r Request) WithParams(params jsonx.Object) Request {
	merged := jsonx.Members(r.Params)
	for _, p := range params {
		if jsonx.Absent(p.Value) {
			merged = merged.Without(p.Name)
		} else {
			merged = merged.With(p.Name, p.Value)
		}
	}
	r.Params = merged.OrNil()
	return r
}

// WithNewSeed replaces the request's seed, if it has one.
func (r Request) WithNewSeed(seed int32) Request {
	if r.Params == nil || jsonx.Absent(jsonx.Members(r.Params).Get("seed")) {
		return r
	}
	return r.WithParams(jsonx.Object{{Name: "seed", Value: jsonx.Marshal(seed)}})
}

// WithToolsRenamed renames tools, from old name to new, in the tool list and the
// parameters. The history is renamed message by message, with API.RenameTools.
func (r Request) WithToolsRenamed(names map[string]string) Request {
	return renameChatTools(r, names)
}

// RenameTools returns a message with its tool calls and results renamed.
func (a API) RenameTools(message jsontext.Value, names map[string]string) jsontext.Value {
	return renameInChatMessage(message, names)
}
