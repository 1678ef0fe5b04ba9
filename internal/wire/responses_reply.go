package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

func (c responses) parseReply(members jsonx.Object) (Response, error) {
	status := members.String("status")
	if members.Get("output").Kind() != jsontext.KindBeginArray {
		return Response{}, errors.New(`the reply has no "output"`)
	}
	if slices.Contains([]string{"failed", "cancelled", "queued", "in_progress"}, status) {
		return Response{}, fmt.Errorf("the reply's status is %q, so it holds no answer", status)
	}
	return Response{
		Messages: append([]jsontext.Value{}, jsonx.Elements(members.Get("output"))...),
		Model:    members.String("model"),
		Finish:   cmp.Or(members.Object("incomplete_details").String("reason"), status),
		Usage:    c.bill(members).Usage,
		// The reply repeats the request's prompt and tools, which a trace stores once.
		Extra: members.Without("model", "output", "instructions", "tools").OrNil(),
	}, nil
}

func (responses) reply(r Response, request Request) jsonx.Object {
	usage := jsonx.Build("input_tokens", r.Usage.Input, "input_tokens_details", jsonx.Build("cached_tokens", 0), "output_tokens", r.Usage.Output,
		"output_tokens_details", jsonx.Build("reasoning_tokens", 0), "total_tokens", r.Usage.Input+r.Usage.Output)
	needed := jsonx.Build("id", "resp_goldtape", "object", "response", "created_at", 1, "status", "completed", "model", cmp.Or(r.Model, request.Model),
		"error", null, "incomplete_details", null, "parallel_tool_calls", true, "tool_choice", "auto", "tools", present(request.Tools, emptyList), "usage", usage)
	if request.System.Kind() == jsontext.KindString {
		needed = needed.With("instructions", request.System)
	}
	if r.Finish == "max_output_tokens" || r.Finish == "content_filter" {
		needed = overlay(needed, jsonx.Build("status", "incomplete", "incomplete_details", jsonx.Build("reason", r.Finish)))
	}
	return overlay(needed, jsonx.Members(r.Extra)).With("output", jsonx.Array(r.Messages))
}

// join needs no deltas, because the final event holds the whole reply.
func (responses) join(s events) (jsontext.Value, error) {
	var items []jsontext.Value
	for _, event := range s.all {
		switch event.String("type") {
		case "response.output_item.done":
			items = append(items, present(event.Get("item"), emptyObject))
		case "response.completed", "response.incomplete", "response.failed", "response.done":
			reply := event.Object("response")
			if blank(reply.Get("output")) { // some servers do not repeat the items
				reply = reply.With("output", jsonx.Array(items))
			}
			return reply.Value(), nil
		}
	}
	return nil, ErrIncomplete
}

func (responses) stream(reply jsonx.Object, _ Request) (out []byte) {
	sequence := 0
	send := func(kind string, members ...jsonx.Object) {
		out = appendEvent(out, append(jsonx.Build("type", "response."+kind, "sequence_number", sequence), slices.Concat(members...)...))
		sequence++
	}
	begun := jsonx.Build("response", reply.With("status", jsonx.Quote("in_progress")).With("output", emptyList).With("usage", null))
	send("created", begun)
	send("in_progress", begun)
	for i, raw := range jsonx.Elements(reply.Get("output")) {
		item := jsonx.Members(raw)
		place := jsonx.Build("output_index", i)
		inItem := jsonx.Build("item_id", item.String("id"), "output_index", i)
		switch item.String("type") {
		case "function_call":
			send("output_item.added", place, jsonx.Build("item", item.With("arguments", jsonx.Quote(""))))
			send("function_call_arguments.delta", inItem, jsonx.Build("delta", item.Get("arguments")))
			send("function_call_arguments.done", inItem, jsonx.Build("name", item.Get("name"), "arguments", item.Get("arguments")))
		case "message":
			send("output_item.added", place, jsonx.Build("item", item.With("content", emptyList)))
			for j, element := range jsonx.Elements(item.Get("content")) {
				part, inPart := jsonx.Members(element), inItem.With("content_index", jsonx.Marshal(j))
				kind, name := "output_text", "text"
				if part.String("type") == "refusal" {
					kind, name = "refusal", "refusal"
				}
				send("content_part.added", inPart, jsonx.Build("part", part.With(name, jsonx.Quote(""))))
				send(kind+".delta", inPart, jsonx.Build("delta", part.Get(name), "logprobs", emptyList))
				send(kind+".done", inPart, jsonx.Build(name, part.Get(name), "logprobs", emptyList))
				send("content_part.done", inPart, jsonx.Build("part", element))
			}
		default:
			send("output_item.added", place, jsonx.Build("item", raw))
		}
		send("output_item.done", place, jsonx.Build("item", raw))
	}
	final := "completed"
	if reply.String("status") == "incomplete" {
		final = "incomplete"
	}
	send(final, jsonx.Build("response", reply))
	return out
}
