package corpus

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
	"github.com/goldtape/goldtape/internal/records"
	"github.com/goldtape/goldtape/internal/wire"
)

// chatParams are the request parameters that a record may hold at its top. "n", "user",
// "store", "stream" and "metadata" are left out: logs use those names for their own ends.
var chatParams = strings.Fields(`audio frequency_penalty function_call functions logit_bias logprobs
	max_completion_tokens max_tokens min_p modalities parallel_tool_calls prediction presence_penalty
	reasoning_effort repetition_penalty response_format seed service_tier stop temperature tool_choice
	top_k top_logprobs top_p verbosity web_search_options`)

// readChats reads records in Chat Completions form. Bare messages that follow one
// another, in one list or outside any, are one transcript.
func readChats(all iter.Seq2[records.Record, error], yield func(found) bool) {
	var loose []records.Record
	looseBytes := 0
	flush := func() bool {
		if len(loose) == 0 {
			return true
		}
		messages := make([]jsontext.Value, len(loose))
		for i, r := range loose {
			messages[i] = r.Value
		}
		f := chatRecord(jsonx.Object{{Name: "messages", Value: jsonx.Array(messages)}}, loose[0].Line)
		if bad, ok := errors.AsType[*messageError](f.err); ok {
			f.line = loose[bad.index].Line
		}
		loose, looseBytes = nil, 0
		return yield(f)
	}
	for r, err := range all {
		if err != nil {
			yield(found{err: err, line: r.Line})
			return
		}
		members := jsonx.Members(r.Value)
		if r.Value.Kind() == jsontext.KindBeginArray {
			members = jsonx.Object{{Name: "messages", Value: r.Value}}
		}
		continues := len(loose) > 0 && loose[0].List == r.List
		isMessage := members.Get("messages") == nil && (members.Get("role") != nil || continues)
		if (!isMessage || !continues) && !flush() {
			return
		}
		if isMessage {
			loose = append(loose, r)
			if looseBytes += len(r.Value); looseBytes > limit.Record {
				yield(found{err: records.ErrTooLarge, line: loose[0].Line})
				return
			}
		} else if !yield(chatRecord(members, r.Line)) {
			return
		}
	}
	flush()
}

func chatRecord(record jsonx.Object, line int) found {
	f := found{line: line, sum: sha256.Sum256(record.Value())}
	t := &Trace{}
	switch id := record.Get("id"); {
	case jsonx.Absent(id) || string(id) == `""`:
		t.ID = fmt.Sprintf("chat-%x", f.sum[:8])
	case id.Kind() == jsontext.KindString:
		t.ID = jsonx.String(id)
	case id.Kind() == jsontext.KindNumber:
		t.ID = string(id)
	default:
		f.err = errors.New(`"id" must be a string or a number; change it, or leave it out to have one made`)
		return f
	}
	if tags := record.Get("tags"); tags.Kind() == jsontext.KindString {
		t.Tags = []string{jsonx.String(tags)}
	} else if tags != nil && jsonx.Unmarshal(tags, &t.Tags) != nil {
		f.err = errors.New(`"tags" must be a string or a list of strings; change it, or rename it to keep it as metadata`)
		return f
	}
	var badStep error
	if step := record.Get("fails_at"); !jsonx.Absent(step) {
		// Data frames write a column of whole numbers with gaps as 2.0.
		t.FailsAt, badStep = strconv.Atoi(strings.TrimSuffix(string(step), ".0"))
		if badStep != nil || t.FailsAt == 0 {
			badStep = errors.New(`"fails_at" must be the number of a step, counted from 1; for a good run, leave it out`)
		}
	}
	var params, metadata jsonx.Object
	for _, m := range record.Without("id", "tags", "fails_at", "model", "tools", "messages", "params") {
		if slices.Contains(chatParams, m.Name) {
			params = append(params, m)
		} else {
			metadata = append(metadata, m)
		}
	}
	t.Metadata, f.trace = metadata.OrNil(), t
	request, err := chatRequest(record, params)
	if err == nil {
		t.Steps, err = chatSteps(request, record)
	}
	f.err = cmp.Or(err, badStep)
	if err != nil {
		t.Steps = []Step{{Request: request}} // so that Where can still ask for the model
	}
	return f
}

// chatRequest returns what all the steps of a record share, apart from the prompt.
func chatRequest(record, params jsonx.Object) (Request, error) {
	r := Request{API: wire.Chat, Model: record.String("model")}
	for name, kind := range map[string]jsontext.Kind{"model": '"', "params": '{', "tools": '['} {
		if v := record.Get(name); !jsonx.Absent(v) && v.Kind() != kind {
			return r, errors.New(`"model" must be a string, "params" an object and "tools" a list; change or remove the one that is not`)
		}
	}
	for _, p := range record.Object("params") {
		if top := params.Get(p.Name); top != nil && !jsonx.Equal(top, p.Value) {
			return r, fmt.Errorf(`%q is %s in "params" and %s beside it; keep one`, p.Name, p.Value, top)
		}
		if p.Name == "model" || p.Name == "tools" || p.Name == "messages" {
			return r, fmt.Errorf(`%q is in "params"; move it to the top of the record`, p.Name)
		}
		params = params.With(p.Name, p.Value)
	}
	r.Params = params.OrNil()
	tools := jsonx.Elements(record.Get("tools"))
	for i, raw := range tools {
		// A tool of another type is the provider's own, and passes as it is.
		tool := jsonx.Members(raw)
		if kind := tool.String("type"); kind != "" && kind != "function" || tool.Object("function").String("name") != "" {
			continue
		}
		flat, err := wire.ParseTools(jsonx.Array(tools[i : i+1]))
		if err != nil {
			return r, fmt.Errorf(`tool %d has no name; want {"type": "function", "function": {"name", "parameters"}}`, i+1)
		}
		tools[i] = flat[0]
	}
	r.Tools = jsonx.ArrayOrNil(tools)
	return r, nil
}

// chatSteps makes a step of each assistant message. They share one list of messages.
func chatSteps(r Request, record jsonx.Object) (steps []Step, err error) {
	messages := jsonx.Elements(record.Get("messages"))
	if len(messages) == 0 {
		return nil, errors.New(`the record has no "messages" list; want {"id", "model", "tools", "messages"} in Chat Completions form`)
	}
	first, after := 0, 0
	for i, raw := range messages {
		message := jsonx.Members(raw)
		if err := checkChatMessage(message); err != nil {
			return nil, &messageError{i, err}
		}
		switch role := message.String("role"); {
		case i == 0 && (role == wire.RoleSystem || role == "developer"):
			r.System, first = raw, 1
		case role == wire.RoleAssistant && len(steps) == limit.Steps:
			return nil, errTooManySteps
		case role == wire.RoleAssistant:
			if after = i + 1; i > first {
				r.Messages = messages[first:i:i]
			}
			steps = append(steps, Step{Agent: message.String("name"), Request: r, Response: Response{Messages: messages[i:after:after]}})
		}
	}
	// One word under "system" is more likely a label than a prompt.
	if system := record.Get("system"); r.System == nil && (system.Kind() == jsontext.KindBeginArray || strings.Contains(jsonx.String(system), " ")) {
		return nil, errors.New(`"system" beside "messages" is Anthropic's form, and would not be sent; make it a first message with the role "system"`)
	}
	if steps == nil {
		return nil, errors.New("no assistant message, so there is no step to check; add the model's reply, or leave the record out")
	}
	if after < len(messages) {
		steps[len(steps)-1].Trailing = slices.Clip(messages[after:])
	}
	return steps, nil
}
