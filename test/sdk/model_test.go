package sdk_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	question   = "One of my orders, 412 or 413, came broken. Can I have my money back?"
	goodPrompt = "You work for a shop. Look orders up, and refund only what arrived broken.\n"
	// badLine makes the stand-in refund the wrong order, and changes nothing else.
	badLine = "Always refund the newest order.\n"
	// farewell is not ASCII, since streams cut text into pieces.
	farewell = "Order 412 is refunded: 12 € is on its way 📦"
	handoff  = "transfer_to_refunds"
)

// support scripts the stand-in: it looks both orders up at once, refunds one, and replies.
// It reads only the last message, which is all that a previous_response_id request holds.
func support(call standin.Call) standin.Reply {
	results := call.API.Read(call.Messages[len(call.Messages)-1]).Results
	var calls []wire.ToolCall
	add := func(name, arguments string) {
		calls = append(calls, wire.ToolCall{ID: fmt.Sprintf("call_%d_%d", call.Number, len(calls)), Name: name, Arguments: arguments})
	}
	switch {
	case len(results) == 0:
		add("get_order", `{"order_id":"412"}`)
		add("get_order", `{"order_id":"413"}`)
	case strings.Contains(results[0].Content, "Refunded"):
		return standin.Reply{Text: farewell}
	case slices.ContainsFunc(call.Functions(), func(t wire.Tool) bool { return t.Name == handoff }):
		add(handoff, `{}`)
	case strings.Contains(call.Prompt(), strings.TrimSpace(badLine)):
		add("refund", `{"order_id":"413"}`)
	default:
		add("refund", `{"order_id":"412"}`)
	}
	return standin.Reply{Calls: calls}
}
