package standin

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	"github.com/goldtape/goldtape/internal/wire"
)

// A Fault is a way to fail with no failing status.
type Fault string

// The faults.
const (
	// Hang sends nothing until the client gives up.
	Hang Fault = "a hang"
	// Stall sends half of the reply, and then hangs.
	Stall Fault = "a stall"
	// Drop sends half of the reply, and breaks the connection.
	Drop Fault = "a dropped connection"
	// Cut sends half of the reply and ends it properly, as a gateway may.
	Cut Fault = "a cut reply"
	// Page sends a gateway's HTML.
	Page Fault = "an HTML page"
	// Excuse sends the API's error for overload: in a stream, after half of the events.
	Excuse Fault = "an error inside a 200"
)

// Faults lists them all.
var Faults = []Fault{Hang, Stall, Drop, Cut, Page, Excuse}

var excuses = map[wire.API]string{
	wire.Chat:      `{"error":{"message":"Overloaded","code":429}}`,
	wire.Responses: `{"type":"error","error":{"message":"Overloaded","code":"rate_limit_exceeded"}}`,
	wire.Anthropic: `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
	wire.Gemini:    `{"error":{"code":503,"message":"Overloaded","status":"UNAVAILABLE"}}`,
}

func (f Fault) spoil(w http.ResponseWriter, r *http.Request, request wire.Request, body []byte) {
	w.Header().Set("Retry-After-Ms", "1") // which keeps tests quick
	half := body[:len(body)/2]
	switch f {
	case Page:
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<!DOCTYPE html>\n<html><body><h1>Back soon</h1></body></html>\n")
	case Excuse:
		if w.Header().Get("Content-Type") != "text/event-stream" {
			_, _ = io.WriteString(w, excuses[request.API])
			return
		}
		events := half[:max(bytes.LastIndex(half, []byte("\n\n")), 0)]
		_, _ = fmt.Fprintf(w, "%s\n\ndata: %s\n\n", events, excuses[request.API])
	case Cut, Drop, Stall:
		_, _ = w.Write(half)
		_ = http.NewResponseController(w).Flush()
	}
	switch f {
	case Drop:
		panic(http.ErrAbortHandler)
	case Hang, Stall:
		<-r.Context().Done()
	}
}
