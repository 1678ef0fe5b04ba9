package mcp

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// listingPatience is how long a replay waits for the server before it uses the tape.
const listingPatience = 20 * time.Second

func (r *relay) fromAgent(m message) {
	switch t := treatmentOf(m); {
	case r.ctx.Err() != nil:
	case r.Under.outside():
		r.forward(&pending{request: m})
	case r.Under.Replay:
		r.replay(m, t)
	case t == listed || t == hooked:
		r.ask(m)
	default:
		if m.raw.Kind() == '[' {
			r.warnf("a JSON-RPC batch is passed on but not recorded, and a replay refuses it")
		}
		r.forward(&pending{request: m})
	}
}

func (r *relay) replay(m message, t treatment) {
	switch {
	case !m.unambiguous():
		r.toAgent(failure(m.id, invalidRequest, "goldtape: a replay takes one plain JSON-RPC message at a time"))
	case t == hooked:
		r.ask(m)
	case t == listed:
		r.forward(&pending{request: m, timer: time.AfterFunc(listingPatience, func() {
			r.gone(fmt.Errorf("it did not answer %s in %s", m.method, listingPatience))
			r.hangUp()
		})})
	case t == passed:
		r.forward(&pending{request: m})
	case t == acknowledged && m.version() == "":
		r.toAgent(response(m.id, "result", jsontext.Value("{}")))
	case t == acknowledged:
		r.toAgent(response(m.id, "result", jsontext.Value(`{"resultType":"complete"}`)))
	case m.isRequest() && m.method == subscribe:
		// Nothing changes on a tape, so the subscription is granted and stays silent.
		granted := parse([]byte(`{"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{"notifications":{}}}`))
		if wanted := m.params.Get("notifications"); wanted != nil {
			granted = granted.with(wanted, "params", "notifications")
		}
		r.toAgent(granted.with(m.id, "params", "_meta", subscriptionKey))
	case m.isRequest():
		r.toAgent(failure(m.id, methodNotFound, "goldtape: "+m.method+" could act, so a replay does not pass it to the server"))
	}
}

// ask lets goldtape decide. In a replay, this is a tool call's only way to the server.
func (r *relay) ask(m message) {
	call := callOf(m, r.Name)
	if call.Name == "" || call.Arguments.Kind() != '{' {
		if r.Under.Replay {
			r.toAgent(failure(m.id, invalidRequest, "goldtape: tools/call needs a name, and an object of arguments"))
		} else {
			r.forward(&pending{request: m})
		}
		return
	}
	o, err := r.hooks.call(r.ctx, call)
	switch {
	case !r.mayGoOn(r.ctx, call.Name, err):
	case err != nil:
		r.forward(&pending{request: m})
	case o.Action == "run":
		r.forward(&pending{request: m, run: o.ID})
	default:
		r.answer(&pending{request: m}, r.catalog.untaped(m, o))
	}
}
