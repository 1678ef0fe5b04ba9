package corpus

import "github.com/goldtape/goldtape/internal/wire"

// The parts of a step. go doc does not follow an alias, so each comment names the fields
// and methods that are part of this package's API.
type (
	// An API names a wire format: "openai-chat", "openai-responses", "anthropic-messages"
	// or "gemini". Its Read gives one of its messages as a Message.
	API = wire.API
	// A Request is one model call in its API's own JSON: API, Model, System, Messages,
	// Tools, Params and Transport. Prompt gives the system prompt's text, Functions the
	// Tools that the program defines, and Body the whole.
	Request = wire.Request
	// A Response is the model's answer in its API's own JSON: Messages, Model, Finish,
	// Usage and Extra.
	Response = wire.Response
	// Usage counts the tokens of Input and Output.
	Usage = wire.Usage
	// A Message is one item of a conversation, in no API's form: Role, Text, Calls and Results.
	Message = wire.Message
	// An Output is what a reply says and does, in no API's form: Text and Calls.
	Output = wire.Output
	// A Tool is a function that the model may call: Name, Description and Parameters.
	Tool = wire.Tool
	// A ToolCall is a model's request to run one tool: ID, Name and Arguments, which may
	// not be valid JSON.
	ToolCall = wire.ToolCall
	// A ToolResult is what the program told the model about one call: CallID, Name,
	// Content and IsError.
	ToolResult = wire.ToolResult
)
