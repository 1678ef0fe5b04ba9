package wire

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

func (c chat) parseReply(members jsonx.Object) (Response, error) {
	choices := jsonx.Elements(members.Get("choices"))
	if len(choices) == 0 {
		return Response{}, errors.New(`the reply has no "choices"`)
	}
	choice := jsonx.Members(choices[0])
	if !jsonx.Absent(choice.Get("error")) {
		return Response{}, ParseFailure(choices[0])
	}
	message, finish := choice.Get("message"), choice.String("finish_reason")
	if message.Kind() != jsontext.KindBeginObject || finish == "error" {
		return Response{}, errors.New("the reply's first choice holds no finished message")
	}
	choices[0] = choice.Without("message", "finish_reason").Value()
	return Response{
		Messages: []jsontext.Value{message},
		Model:    members.String("model"),
		Finish:   finish,
		Usage:    c.bill(members).Usage,
		Extra:    members.Without("model").With("choices", jsonx.Array(choices)).Value(),
	}, nil
}

func (chat) reply(r Response, request Request) jsonx.Object {
	extra := jsonx.Members(r.Extra)
	finish := "stop"
	if len(Chat.Output(r.Messages).Calls) > 0 {
		finish = "tool_calls"
	}
	choices := jsonx.Elements(extra.Get("choices"))
	choice := overlay(jsonx.Build("index", 0), first(choices))
	choice = overlay(choice, jsonx.Build("message", first(r.Messages), "finish_reason", cmp.Or(r.Finish, finish)))
	usage := jsonx.Build("prompt_tokens", r.Usage.Input, "completion_tokens", r.Usage.Output, "total_tokens", r.Usage.Input+r.Usage.Output)
	needed := jsonx.Build("id", "chatcmpl-goldtape", "object", "chat.completion", "created", 1, "model", cmp.Or(r.Model, request.Model), "usage", usage)
	return overlay(needed, extra).With("choices", withFirst(choices, choice))
}

// withFirst returns a list with its first element replaced, or added.
func withFirst(elements []jsontext.Value, element jsonx.Object) jsontext.Value {
	return jsonx.Array(slices.Concat([]jsontext.Value{element.Value()}, elements[min(1, len(elements)):]))
}

func (chat) stream(reply jsonx.Object, request Request) (out []byte) {
	head := reply.Without("choices", "usage").With("object", jsonx.Quote("chat.completion.chunk"))
	send := func(choice jsonx.Object) {
		out = appendEvent(out, head.With("choices", withFirst(nil, choice)))
	}
	for i, raw := range jsonx.Elements(reply.Get("choices")) {
		choice := jsonx.Members(raw)
		delta := overlay(jsonx.Build("role", RoleAssistant), choice.Object("message"))
		if calls := jsonx.Elements(delta.Get("tool_calls")); len(calls) > 0 {
			for j, call := range calls {
				calls[j] = jsonx.Members(call).With("index", jsonx.Marshal(j)).Value()
			}
			delta = delta.With("tool_calls", jsonx.Array(calls))
		}
		send(jsonx.Build("index", i, "delta", delta, "finish_reason", null))
		send(choice.Without("message").With("delta", emptyObject))
	}
	if string(jsonx.Members(request.Params).Object("stream_options").Get("include_usage")) == "true" {
		out = appendEvent(out, slices.Concat(head, jsonx.Build("choices", emptyList, "usage", reply.Get("usage"))))
	}
	return append(out, "data: [DONE]\n\n"...)
}
