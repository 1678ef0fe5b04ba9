package provider

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	// maxReply is far above any model's output, with log probabilities or audio, or as a stream.
	maxReply = 32 << 20
	// dialTimeout is short, so that a host which drops packets ends a run within a minute.
	dialTimeout = 5 * time.Second
)

// A failure is one try that brought no answer. Its text holds no secret.
type failure struct {
	cause string
	// fix is set when the run must stop.
	fix                 string
	retry, unreachable  bool
	modelGone, timedOut bool
	// overloaded is set when the provider says that it has too many calls.
	overloaded bool
	status     int
	header     http.Header
}

// newTransport is used with no http.Client around it, so no redirect is ever followed.
func newTransport(connections int) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		TLSHandshakeTimeout: 10 * time.Second,
		MaxConnsPerHost:     connections,
		MaxIdleConnsPerHost: connections,
		IdleConnTimeout:     90 * time.Second,
		// Most requests then leave in one write.
		WriteBufferSize: 64 << 10,
	}
}

func (c *Client) try(ctx context.Context, t *target, body []byte, read func([]byte) error, failed func(status int, reply []byte)) (f *failure) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request := t.request.WithContext(ctx)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	reply, err := c.transport.RoundTrip(request)
	if err != nil {
		return t.broken(ctx, err, c.timeout)
	}
	defer reply.Body.Close()

	data := bytes.NewBuffer(make([]byte, 0, min(max(reply.ContentLength, 0), 1<<20)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(reply.Body, maxReply+1))
	defer func() {
		if f != nil {
			failed(reply.StatusCode, data.Bytes())
		}
	}()
	switch {
	case reply.StatusCode >= http.StatusMultipleChoices: // the status counts even if the body is cut
		return t.refused(reply, wire.ParseFailure(data.Bytes()))
	case data.Len() > maxReply:
		return &failure{cause: fmt.Sprintf("%s sent a reply of over %d MB; limit the output with max_tokens", t.name, maxReply>>20)}
	}
	cut := err != nil
	if !cut {
		err = read(data.Bytes())
	}
	if err == nil {
		return nil
	}
	if cut || errors.Is(err, wire.ErrIncomplete) {
		f = t.broken(ctx, err, c.timeout)
		f.header = reply.Header
		return f
	}
	var said *wire.Failure
	if !errors.As(err, &said) {
		said = wire.ParseFailure(data.Bytes())
		said.Message = err.Error() + ": " + said.Message
	}
	return t.refused(reply, said)
}

// broken explains a try that got no whole reply.
func (t *target) broken(ctx context.Context, err error, timeout time.Duration) *failure {
	var (
		certificate *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
		op          *net.OpError
	)
	detail := t.clean(err.Error())
	switch {
	case errors.As(err, &certificate):
		return &failure{cause: fmt.Sprintf("the certificate of %s is not trusted: %s", t.name, detail),
			fix: "check base_url, or add the issuer to the system's certificates (on Linux, with SSL_CERT_FILE)"}
	case errors.As(err, &notTLS):
		return &failure{cause: t.name + " does not speak TLS", fix: "check the port in base_url, or start it with http://"}
	case errors.As(err, &op) && (op.Op == "dial" || op.Op == "proxyconnect"):
		return &failure{cause: fmt.Sprintf("%s cannot be reached: %s", t.name, detail), retry: true, unreachable: true}
	case ctx.Err() != nil:
		return &failure{cause: fmt.Sprintf("%s gave no answer within the timeout of %v", t.name, timeout), retry: true, timedOut: true}
	}
	return &failure{cause: fmt.Sprintf("the connection to %s broke: %s", t.name, detail), retry: true}
}

// These are narrow on purpose: plain rate limits mention quotas and billing too.
var (
	billingCode    = lazy.Regexp(`(?i)^(insufficient_(quota|balance|credits?|funds)|billing_\w+)$`)
	billingMessage = lazy.Regexp(`(?i)credit balance is too low|insufficient[ _](quota|balance|credits|funds)`)
	// A stream that has begun can tell of overload only by its error's code.
	overloadCode = lazy.Regexp(`(?i)^(429|503|529|rate_limit_(error|exceeded)|overloaded_error|server_is_overloaded|slow_down)$`)
	// Gemini and xAI refuse a key with a 400.
	badKeyMessage = lazy.Regexp(`(?i)api key not valid|pass a valid api key|incorrect api key`)
	goneCode      = lazy.Regexp(`(?i)^(model_(not_found|decommissioned|deprecated|retired)|invalid_model|unknown_model|DeploymentNotFound)$`)
	goneMessage   = lazy.Regexp(`(?i)\b(models?/\S+|model(:? \S+)?) ((is|was|has been) )?(not found|does not exist|not exist|retired|deprecated|decommissioned|no longer (available|supported))|\b(unknown|invalid|no such|not a valid) model\b`)
	// A 404 that names no model is more likely a wrong path.
	aboutModel = lazy.Regexp(`(?i)\bmodel|\bdeployment|no endpoints found`)
)

// refused explains a reply that is not an answer.
func (t *target) refused(reply *http.Response, said *wire.Failure) *failure {
	status := reply.StatusCode
	f := &failure{status: status, header: reply.Header, cause: strings.TrimSpace(fmt.Sprintf("%s answered %d %s", t.name, status, http.StatusText(status)))}
	if message := t.clean(said.Message); message != "" {
		f.cause += ": " + strings.TrimSuffix(message, ".")
	}
	f.retry = status < 300 || status >= 500 ||
		status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests
	f.overloaded = overloadCode().MatchString(strconv.Itoa(status)) || overloadCode().MatchString(said.Code)
	if should, err := strconv.ParseBool(reply.Header.Get("X-Should-Retry")); err == nil {
		f.retry = should
	}
	switch {
	// Gateways put the status of the server behind them in the code of an error inside a 200.
	case status == http.StatusPaymentRequired, said.Code == "402", billingCode().MatchString(said.Code), billingMessage().MatchString(said.Message):
		f.fix = "the quota or credit is spent: add some to the account, or " + t.keyFix
	case status == http.StatusUnauthorized, said.Code == "401", said.Code == "invalid_api_key",
		status == http.StatusBadRequest && badKeyMessage().MatchString(said.Message):
		f.fix = t.keyFix
	case status == http.StatusForbidden:
		f.fix = "get access to this model, or " + t.keyFix
	case t.saysModelGone(status, said):
		f.modelGone, f.fix = true, "the model is retired or unknown there: name another, or check base_url"
	case status == http.StatusNotFound:
		f.fix = "check that base_url is right (most end in /v1) and that this server has the model"
	case status >= 300 && status < 400:
		f.cause = fmt.Sprintf("%s answered %d, a redirect", t.name, status)
		if target, err := t.request.URL.Parse(reply.Header.Get("Location")); err == nil && reply.Header.Get("Location") != "" {
			f.cause += " to " + t.clean(public(target))
		}
		f.fix = "a key is never sent on, so set base_url to the final address if you trust it"
	}
	return f
}

func (t *target) saysModelGone(status int, said *wire.Failure) bool {
	switch status {
	case http.StatusGone:
		return true
	case http.StatusNotFound:
		// A page that quotes the path says nothing about the model in it.
		return goneCode().MatchString(said.Code) || aboutModel().MatchString(strings.ReplaceAll(said.Message, t.request.URL.Path, ""))
	}
	return status == http.StatusBadRequest && (goneCode().MatchString(said.Code) || goneMessage().MatchString(said.Message))
}
