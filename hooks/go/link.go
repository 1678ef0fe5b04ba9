package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

// These are read once, so that a program which clears its environment stays hooked.
var (
	address   = strings.TrimSuffix(os.Getenv("GOLDTAPE_HOOKS"), "/")
	replaying = os.Getenv("GOLDTAPE_REPLAY") == "1"
)

// active is true in a replay with no address too, which then fails closed.
func active() bool { return address != "" || replaying }

const (
	exitFailedClosed = 70
	// A replay has no timeout: goldtape holds a call that is off the tape until it has killed the program.
	recordingTimeout = 10 * time.Second
)

// A bare transport uses no proxy and follows no redirect.
var transport = &http.Transport{}

type answer struct {
	Action string          `json:"action"`
	ID     *int64          `json:"id"`
	Value  json.RawMessage `json:"value"`
	Error  *Error          `json:"error"`
	State  json.RawMessage `json:"state"`
}

// post reports false only while recording. In a replay a failure ends the process.
func post(path string, message any) (answer, bool) {
	a, err := exchange(path, message)
	if err != nil {
		fail("no answer to %s: %v", path, err)
		return answer{}, false
	}
	return *a, true
}

func exchange(path string, message any) (*answer, error) {
	if address == "" {
		return nil, errors.New("GOLDTAPE_REPLAY is set but GOLDTAPE_HOOKS is not; pass both on to child processes")
	}
	body, err := marshal(message)
	if err != nil {
		return nil, err
	}
	// Not the caller's context: its deadline would turn a pause in goldtape into an error for the program to act on.
	ctx := context.Background()
	if !replaying {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, recordingTimeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var a *answer
	if response.StatusCode != http.StatusOK || json.Unmarshal(text, &a) != nil || a == nil {
		return nil, fmt.Errorf("status %d: %.200q", response.StatusCode, text)
	}
	return a, nil
}

// fail returns only while recording. In a replay it exits, since the program could catch
// an error or a panic and do the thing some other way.
func fail(format string, args ...any) {
	if replaying {
		fmt.Fprintf(os.Stderr, "goldtape: %s; stopping, so that nothing runs for real\n", fmt.Sprintf(format, args...))
		os.Exit(exitFailedClosed)
	}
	warn(format+"; going on, but the recording lacks it", args...)
}

var warned sync.Map

func warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, again := warned.LoadOrStore(text, true); !again {
		fmt.Fprintln(os.Stderr, "goldtape: warning:", text)
	}
}
