package proxy

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/web"
)

// proxyEnv has all of the program's HTTP calls come through the server, if it tapes them.
func (s *Server) proxyEnv() []string {
	if s.Authority == nil {
		return NoProxyEnv(s.Getenv)
	}
	return web.ProxyEnv(s.Address(), []string{s.address.String()})
}

// serveProxied serves as the program's HTTP proxy.
func (s *Server) serveProxied(w http.ResponseWriter, r *http.Request) {
	_, pinned := s.pinned.Load(r.URL.Host)
	switch {
	case pinned || web.Listed(s.Untaped, r.URL.Host):
		web.Pass(w, r)
	case Loopback(r.URL.Hostname()) && s.isProgram(cmp.Or(r.URL.Port(), "80")):
		s.servesItself.Store(true)
		web.Pass(w, r)
	case r.Method == http.MethodConnect:
		if s.Authority.Intercept(s.running, w, r, http.HandlerFunc(s.serve)) != nil {
			s.pinned.Store(r.URL.Host, true)
			s.warnOnce("the program did not accept goldtape's certificate for " + r.URL.Host + ", so its calls there are not taped; " +
				"have it trust $SSL_CERT_FILE, or list the host under agent.allow")
		}
	default:
		body, ok := s.readBody(w, r)
		if !ok {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.relay(w, r, route{base: &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host}}, r.URL.EscapedPath(), web.IsModelCall(r, body))
	}
}

// A tapedCall is an HTTP call on its way to the tape.
type tapedCall struct {
	server    *Server
	report    Report
	reply     *http.Response
	body      bytes.Buffer
	telemetry bool
}

// beginTaped names a call through a provider's base URL by the path that the program asked of this server,
// which is the same in a replay.
func (s *Server) beginTaped(r *http.Request, to route, body []byte) *tapedCall {
	host, path := r.URL.Host, r.URL.Path
	if to.name != "" {
		host, path = VendorAndPath(r)
	}
	call := web.CallOf(r, host, path, body)
	return &tapedCall{server: s, telemetry: web.IsTelemetry(r, call), report: Report{Call: &play.Taped{Call: call, Inner: s.hooks.inCall()}, Started: time.Now()}}
}

// VendorAndPath splits the path of a request to a provider's base URL.
func VendorAndPath(r *http.Request) (vendor, path string) {
	vendor, path, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return vendor, "/" + path
}

func (c *tapedCall) watch(reply *http.Response) {
	c.reply = reply
	reply.Body = struct {
		io.Reader
		io.Closer
	}{io.TeeReader(reply.Body, c), reply.Body}
}

// Write keeps little more than can be taped.
func (c *tapedCall) Write(p []byte) (int, error) {
	if c.body.Len() <= web.MaxBody {
		c.body.Write(p)
	}
	return len(p), nil
}

func (c *tapedCall) end() {
	if c.telemetry {
		return
	}
	call := c.report.Call
	call.Result = web.Failed("it could not be reached or its certificate was not trusted; to leave its calls alone, list it under agent.allow")
	if c.reply != nil {
		call.Result = web.ResultOf(c.reply.StatusCode, c.reply.Header, c.body.Bytes())
	}
	if call.Error != nil {
		c.server.warnOnce("a replay will answer a call to " + call.Host() + " with an error, since " + call.Error.Message)
	}
	c.report.Ended = time.Now()
	c.server.hooks.add(c.report)
}
