package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// A link carries messages to the real server, and hands what comes back to its relay.
type link interface {
	// send returns once the message has its place in the order, without its answer.
	send(message) error
	// close waits for the answers that are due, unless the link's context ends.
	close() error
}

// A relay is one connection between an agent and the server.
type relay struct {
	*bridge
	ctx     context.Context
	toAgent func(message)
	link    link
	// hangUp ends the link, and not the relay.
	hangUp context.CancelFunc
	// ended is closed when the server has gone, unless the tape can stand in for it.
	ended chan struct{}

	mu      sync.Mutex
	pending map[string]*pending
	// down is why the server gets nothing more.
	down error
}

// A pending is a request that the server has yet to answer.
type pending struct {
	request message
	// run is goldtape's id for the call, if it waits for the result.
	run jsontext.Value
	// timer is set where the tape may answer instead.
	timer *time.Timer
}

func (b *bridge) connect(ctx context.Context, toAgent func(message)) (*relay, error) {
	linkCtx, hangUp := context.WithCancel(ctx)
	r := &relay{bridge: b, ctx: ctx, toAgent: toAgent, hangUp: hangUp, ended: make(chan struct{}), pending: map[string]*pending{}}
	switch {
	case b.Offline && b.Under.Replay:
		r.down = errors.New("--offline keeps it out of a replay")
	case b.URL != "":
		r.link = newRemote(linkCtx, r)
	default:
		p, err := newProcess(linkCtx, r)
		if err != nil && !b.Under.Replay {
			hangUp()
			return nil, fmt.Errorf("cannot start the MCP server: %w; name one that can be run after --", err)
		}
		r.down = err
		if err == nil {
			r.link = p
			go p.read()
		}
	}
	return r, nil
}

func (r *relay) close() (err error) {
	defer r.hangUp()
	if r.link != nil {
		err = r.link.close()
	}
	if r.Under.Replay || r.ctx.Err() != nil {
		return nil
	}
	return err
}

func (r *relay) forward(p *pending) {
	m := p.request
	r.mu.Lock()
	err := r.down
	if m.isRequest() {
		r.pending[key(m.id)] = p
	}
	r.mu.Unlock()
	if err == nil {
		err = r.link.send(m)
	}
	if err != nil && m.isRequest() {
		r.lost(m.id, err)
	}
	if m.method == cancelled {
		// The server need not answer now, and goldtape must not wait for it.
		id := m.params.Get("requestId")
		if p := r.take(id); p != nil {
			r.report(p, failure(id, internalError, "the agent cancelled this request"))
		}
	}
}

func (r *relay) take(id jsontext.Value) *pending {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.pending[key(id)]
	delete(r.pending, key(id))
	if p != nil && p.timer != nil {
		p.timer.Stop()
	}
	return p
}

func (r *relay) fromServer(m message) {
	if m.isResponse() {
		if p := r.take(m.id); p != nil {
			r.answer(p, m)
			return
		}
		if r.Under.Replay {
			return // the tape has answered already
		}
	}
	r.toAgent(m)
}

// answer tells goldtape before the agent, whose next model call may follow at once.
func (r *relay) answer(p *pending, reply message) {
	if !r.report(p, reply) {
		return
	}
	if p.request.method == listTools && !r.announce(r.ctx, play.Tool, r.catalog.learn(reply.members.Object("result"))) {
		return
	}
	r.toAgent(reply)
}

func (r *relay) report(p *pending, reply message) bool {
	return jsonx.Absent(p.run) || r.mayGoOn(r.ctx, "the result of "+p.request.method, r.hooks.result(r.ctx, p.run, taped(reply)))
}

// lost settles a request that the server will not answer.
func (r *relay) lost(id jsontext.Value, cause error) {
	p := r.take(id)
	if p == nil || r.ctx.Err() != nil {
		return
	}
	if p.timer != nil {
		if !r.Offline {
			r.warnf("using the recorded %s, since the MCP server cannot be reached: %v", p.request.method, cause)
		}
		if p.request.method == initialize {
			r.gone(cause) // it has had no handshake
		}
		r.ask(p.request)
		return
	}
	reply := failure(id, internalError, "goldtape: no answer from the MCP server: "+cause.Error())
	if refusal, ok := errors.AsType[*refusal](cause); ok {
		reply.status, reply.header = refusal.status, refusal.header
	}
	r.answer(p, reply)
}

// gone gives up on the server.
func (r *relay) gone(cause error) {
	r.mu.Lock()
	first := r.down == nil
	if first {
		r.down = cause
	}
	var ids []jsontext.Value
	for _, p := range r.pending {
		ids = append(ids, p.request.id)
	}
	r.mu.Unlock()
	for _, id := range ids {
		r.lost(id, cause)
	}
	if first && !r.Under.Replay {
		close(r.ended)
	}
}
