package provider

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/wire"
)

func TestProvider(t *testing.T) {
	suiteT = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "provider")
}

const answer = `{"model":"m-1","choices":[{"message":{"role":"assistant","content":"hi"},"finish_reason":"stop"}]}`

var question = wire.Request{API: wire.Chat, Model: "m", Messages: []jsontext.Value{[]byte(`{"role":"user","content":"hello"}`)}}

func getenv(name string) string {
	return map[string]string{"OPENAI_API_KEY": " sk-usual/SECRET\r\n", "OTHER": "other-SECRET", "TWO_LINES": "a\nSECRET"}[name]
}

// reply answers with a status, a body, and pairs of header name and value.
func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var ok = reply(200, answer)

// A standIn is a provider on loopback that plays its handlers in turn, and repeats the last.
type standIn struct {
	*httptest.Server
	calls, connections atomic.Int64

	mu    sync.Mutex
	last  *http.Request
	body  string
	waits []time.Duration
}

func newStandIn(script ...http.HandlerFunc) *standIn {
	s := &standIn{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.last, s.body = r, string(body)
		s.mu.Unlock()
		script[min(int(s.calls.Add(1)), len(script))-1](w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	DeferCleanup(s.Close)
	return s
}

func serve(script ...http.HandlerFunc) *standIn {
	s := newStandIn(script...)
	s.Start()
	return s
}

// client notes its waits and does not sleep. p.BaseURL is what follows the server's URL.
func (s *standIn) client(p config.Provider) *Client {
	p.BaseURL = s.URL + p.BaseURL
	c := New(p, getenv)
	c.sleep = func(_ context.Context, d time.Duration) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waits = append(s.waits, d)
	}
	return c
}

func ask(c *Client) error {
	_, err := c.Ask(context.Background(), question, nil)
	return err
}

func askMany(c *Client, n int) []error {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() { errs[i] = ask(c) })
	}
	group.Wait()
	return errs
}

func beFatal(text string) OmegaMatcher {
	return And(BeAssignableToTypeOf(&FatalError{}), MatchError(ContainSubstring(text)))
}

func failAlone(text string) OmegaMatcher {
	return And(Not(BeAssignableToTypeOf(&FatalError{})), MatchError(ContainSubstring(text)))
}

// BenchmarkAsk sets Ask beside a bare client. Both figures include the stand-in's own work.
func BenchmarkAsk(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		ok(w, r)
	}))
	defer server.Close()
	r := question.WithPrompt(strings.Repeat("policy ", 1000))
	b.Run("client", func(b *testing.B) {
		c := New(config.Provider{BaseURL: server.URL}, getenv)
		for b.Loop() {
			if _, err := c.Ask(b.Context(), r, nil); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bare", func(b *testing.B) {
		body := string(r.Body())
		for b.Loop() {
			response, err := server.Client().Post(server.URL, "application/json", strings.NewReader(body))
			if err != nil {
				b.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	})
}

// suiteT is for synctest.
var suiteT *testing.T
