package chatform

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/spans/internal/loose"
)

// Tools returns the function definitions among a call's settings, or nil.
func Tools(settings jsonx.Object) jsontext.Value {
	var tools []jsontext.Value
	list := slices.Concat(loose.List(settings, "tools", "functions", "function_tools"), loose.List(settings.Object("toolConfig"), "tools"))
	if settings.Get("tools") == nil {
		list = append(list, loose.List(settings, "output_tools")...)
	}
	for _, raw := range list {
		tools = append(tools, definitions(raw)...)
	}
	return jsonx.ArrayOrNil(tools)
}

func definitions(raw jsontext.Value) (tools []jsontext.Value) {
	o := jsonx.Members(loose.Decode(raw))
	if inner := loose.First(o, "tool", "json_schema", "tool.json_schema", "function", "toolSpec"); inner != nil {
		return definitions(inner)
	}
	for _, declaration := range loose.List(o, "function_declarations", "functionDeclarations") {
		tools = append(tools, definitions(declaration)...)
	}
	if kind := o.String("type"); o.String("name") == "" || kind != "" && kind != "function" && o.Get("input_schema") == nil {
		return tools
	}
	parameters := schema(loose.First(o, "parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema"))
	if inner := jsonx.Members(parameters).Get("json"); inner != nil {
		parameters = inner
	}
	function := loose.Build("name", o.Get("name"), "description", o.Get("description"), "parameters", parameters, "strict", o.Get("strict"))
	return append(tools, loose.Build("type", "function", "function", function.Value()).Value())
}

// capitalType matches Gemini's spelling of a type. Inside a string the quotes would be escaped.
var capitalType = regexp.MustCompile(`"type":"(OBJECT|STRING|ARRAY|NUMBER|INTEGER|BOOLEAN|NULL)"`)

func schema(v jsontext.Value) jsontext.Value {
	if v = loose.Decode(v); v.Kind() != jsontext.KindBeginObject {
		return nil
	}
	return jsontext.Value(capitalType.ReplaceAllStringFunc(string(v), strings.ToLower))
}

// numbers lists the numeric parameters, each with its other names. Only known parameters
// are kept, since spans mix them with client options that a provider would refuse.
var numbers = [][]string{
	{"temperature"}, {"top_p", "topP"}, {"top_k", "topK"}, {"seed"},
	{"max_tokens", "maxTokens", "max_output_tokens", "maxOutputTokens"}, {"max_completion_tokens"},
	{"frequency_penalty", "frequencyPenalty"}, {"presence_penalty", "presencePenalty"},
}

// Params returns the Chat Completions parameters among a call's settings, or nil.
func Params(settings jsonx.Object, hasTools bool) jsontext.Value {
	var params jsonx.Object
	for _, names := range numbers {
		if n := jsontext.Value(loose.Word(settings, names...)); n.Kind() == jsontext.KindNumber && n.IsValid() {
			params = params.With(names[0], n)
		}
	}
	if params.Get("max_completion_tokens") != nil {
		params = params.Without("max_tokens")
	}
	if stop := loose.Decode(loose.First(settings, "stop", "stop_sequences", "stopSequences")); !loose.Empty(stop) {
		params = params.With("stop", stop)
	}
	effort := loose.Decode(settings.Get("reasoning_effort"))
	params = append(params, loose.Build("reasoning_effort", cmp.Or(jsonx.String(effort), loose.Object(settings, "reasoning").String("effort")),
		"verbosity", settings.String("verbosity"), "logit_bias", loose.Object(settings, "logit_bias").OrNil(), "response_format", responseFormat(settings))...)
	// Providers refuse these two in a request with no tools.
	if hasTools {
		params = append(params, loose.Build("tool_choice", toolChoice(loose.Decode(loose.First(settings, "tool_choice", "toolChoice"))))...)
		if parallel := loose.Word(settings, "parallel_tool_calls"); parallel == "true" || parallel == "false" {
			params = params.With("parallel_tool_calls", jsontext.Value(parallel))
		}
	}
	return params.OrNil()
}

func toolChoice(v jsontext.Value) jsontext.Value {
	o := jsonx.Members(v)
	if name := loose.Word(slices.Concat(o, o.Object("function")), "name", "toolName"); name != "" {
		return loose.Build("type", "function", "function", loose.Build("name", name).Value()).Value()
	}
	switch mode := cmp.Or(o.String("type"), jsonx.String(v)); mode {
	case "auto", "none", "required":
		return jsonx.Quote(mode)
	case "any":
		return jsonx.Quote("required")
	}
	return nil
}

func responseFormat(settings jsonx.Object) jsontext.Value {
	format := slices.Concat(loose.Object(settings, "response_format"), loose.Object(settings, "text").Object("format"))
	if format.String("type") == "json_schema" && format.Get("json_schema") != nil {
		return format.Value()
	}
	if settings.String("output_mode") == "native" {
		format = settings.Object("output_object")
	}
	if s := schema(loose.First(slices.Concat(settings, format), "schema", "json_schema", "response_schema", "responseSchema", "response_json_schema")); s != nil {
		return loose.Build("type", "json_schema", "json_schema",
			loose.Build("name", cmp.Or(format.String("name"), "response"), "schema", s, "strict", format.Get("strict")).Value()).Value()
	}
	if format.String("type") == "json_object" || loose.Word(settings, "response_mime_type", "responseMimeType") == "application/json" {
		return loose.Build("type", "json_object").Value()
	}
	return nil
}
