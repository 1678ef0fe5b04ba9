package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/proxy"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// hooks speaks the hook protocol.
type hooks struct {
	address string
	client  *http.Client
}

// An order is goldtape's answer to a call.
type order struct {
	Action string         `json:"action"`
	ID     jsontext.Value `json:"id"`
	play.Result
}

func newHooks(u Under) *hooks {
	// A transport of its own reads no proxy variable.
	return &hooks{strings.TrimSuffix(u.Hooks, "/"), &http.Client{
		Transport:     &http.Transport{},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (h *hooks) hello(ctx context.Context, kind play.Kind, names []string) error {
	list := make([]map[string]string, len(names))
	for i, name := range names {
		list[i] = map[string]string{"name": name, "kind": string(kind)}
	}
	return h.post(ctx, proxy.HelloPath, map[string]any{"protocol": 1, "hooks": list}, &struct{}{})
}

func (h *hooks) call(ctx context.Context, call play.Call) (o order, err error) {
	if err := h.post(ctx, proxy.CallPath, call, &o); err != nil {
		return o, err
	}
	if o.Action == "run" && !jsonx.Absent(o.ID) || o.Action == "return" || o.Action == "raise" && o.Error != nil {
		return o, nil
	}
	return o, errors.New("its answer is not one of run, return and raise")
}

func (h *hooks) result(ctx context.Context, id jsontext.Value, result play.Result) error {
	return h.post(ctx, proxy.ResultPath, jsonx.Members(jsonx.Marshal(result)).With("id", id).Value(), &struct{}{})
}

func (h *hooks) post(ctx context.Context, path string, body, into any) error {
	if u, err := url.Parse(h.address); err != nil || !proxy.Loopback(u.Hostname()) {
		return errors.New("GOLDTAPE_HOOKS holds no loopback URL; have the MCP client pass it on as goldtape set it")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.address+path, bytes.NewReader(jsonx.Marshal(body)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := h.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if err != nil {
		return err
	}
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s: %.200s", reply.Status, bytes.TrimSpace(data))
	}
	return jsonx.Unmarshal(data, into)
}

// withoutURL drops the address from a client's error, since it may hold a key.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// mayGoOn is the rule for a failure to talk to goldtape: a recording goes on with a
// warning, and a replay ends.
func (b *bridge) mayGoOn(ctx context.Context, what string, err error) bool {
	switch {
	case err == nil:
		return true
	case ctx.Err() != nil:
		return false
	case b.Under.Replay:
		b.stop(fmt.Errorf("cannot tell goldtape of %s: %w; %w", what, err, ErrFailedClosed))
		return false
	}
	b.warnf("%s is not recorded, since goldtape could not be told of it: %v", what, err)
	return true
}

func (b *bridge) announce(ctx context.Context, kind play.Kind, names []string) bool {
	return b.Under.Hooks == "" || b.mayGoOn(ctx, "the MCP server's hooks", b.hooks.hello(ctx, kind, names))
}

// announceServer comes first. By it a replay knows that this server still has its proxy,
// even if the agent never lists its tools.
func (b *bridge) announceServer(ctx context.Context) bool {
	return b.announce(ctx, play.Effect, []string{effectOf(b.Name)})
}
