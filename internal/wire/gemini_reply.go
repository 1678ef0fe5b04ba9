package wire

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

func blockReason(reply jsonx.Object) string {
	return jsonx.Text(field(jsonx.Members(field(reply, "promptFeedback")), "blockReason"))
}

// parseReply reads a blocked prompt or an empty candidate as an answer with no text.
func (c gemini) parseReply(members jsonx.Object) (Response, error) {
	candidates, usage := jsonx.OneOrMore(members.Get("candidates")), jsonx.Members(field(members, "usageMetadata"))
	if len(candidates) == 0 && usage == nil && field(members, "promptFeedback") == nil {
		return Response{}, errors.New(`the reply has no "candidates"`)
	}
	candidate, extra := first(candidates), members.Without(spelling(members, "modelVersion"))
	if len(candidates) > 0 {
		extra = extra.With("candidates", withFirst(candidates, candidate.Without("content", spelling(candidate, "finishReason"))))
	}
	return Response{
		Messages: []jsontext.Value{overlay(jsonx.Build("role", "model", "parts", emptyList), candidate.Object("content")).Value()},
		Model:    jsonx.String(field(members, "modelVersion")),
		Finish:   cmp.Or(jsonx.Text(field(candidate, "finishReason")), blockReason(members)),
		Usage:    c.bill(members).Usage,
		Extra:    extra.OrNil(),
	}, nil
}

func (gemini) reply(r Response, request Request) jsonx.Object {
	extra := jsonx.Members(r.Extra)
	usage := jsonx.Build("promptTokenCount", r.Usage.Input, "candidatesTokenCount", r.Usage.Output, "totalTokenCount", r.Usage.Input+r.Usage.Output)
	reply := overlay(jsonx.Build(spelling(extra, "usageMetadata"), usage, "modelVersion", cmp.Or(r.Model, request.Model)), extra)
	candidates := jsonx.OneOrMore(extra.Get("candidates"))
	if len(candidates) == 0 && blockReason(extra) != "" {
		return reply
	}
	candidate := overlay(jsonx.Build("content", first(r.Messages), "finishReason", cmp.Or(r.Finish, "STOP")), first(candidates))
	return reply.With("candidates", withFirst(candidates, candidate))
}

func (gemini) stream(reply jsonx.Object, _ Request) []byte { return appendEvent(nil, reply) }

func (gemini) join(s events) (jsontext.Value, error) {
	var top draft
	candidates := numbered[geminiCandidate]{}
	for _, chunk := range s.all {
		top.setAll(chunk.Without("candidates"))
		for _, raw := range jsonx.OneOrMore(chunk.Get("candidates")) {
			candidate := jsonx.Members(raw)
			candidates.at(candidate.Get("index")).add(candidate)
		}
	}
	if blockReason(top.members) == "" && (candidates[0] == nil || jsonx.Text(field(candidates[0].rest.members, "finishReason")) == "") {
		return nil, ErrIncomplete
	}
	return withMember(top.members, "candidates", jsonx.ArrayOrNil(candidates.values((*geminiCandidate).value))).Value(), nil
}

type geminiCandidate struct {
	rest, content draft
	parts         []*draft
}

func (c *geminiCandidate) add(candidate jsonx.Object) {
	for _, m := range candidate.Without("content") {
		if name := CamelCase(m.Name); name == "citationMetadata" || name == "logprobsResult" {
			c.rest.grow(m.Name, m.Value)
		} else {
			c.rest.set(m.Name, m.Value)
		}
	}
	content := candidate.Object("content")
	c.content.setAll(content.Without("parts"))
	for _, raw := range jsonx.OneOrMore(content.Get("parts")) {
		part := jsonx.Members(raw)
		if len(part) == 1 && string(part.Get("text")) == `""` {
			continue
		}
		if len(c.parts) == 0 || !continuesText(c.parts[len(c.parts)-1].members, part) {
			c.parts = append(c.parts, &draft{})
		}
		c.parts[len(c.parts)-1].growAll(part)
	}
}

// continuesText reports whether a part is more of the same text. A part holds one signature at most.
func continuesText(last, part jsonx.Object) bool {
	return last.Get("text") != nil && part.Get("text") != nil && isGeminiText(last) == isGeminiText(part) &&
		(field(last, "thoughtSignature") == nil || field(part, "thoughtSignature") == nil)
}

func (c *geminiCandidate) value() jsontext.Value {
	return c.rest.members.With("content", c.content.members.With("parts", jsonx.Array(draftValues(c.parts))).Value()).Value()
}
