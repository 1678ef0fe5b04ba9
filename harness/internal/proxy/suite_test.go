package proxy_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/proxy"
	"github.com/goldtape/goldtape/harness/internal/recorded"
	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

func TestProxy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "proxy")
}

const (
	chatPath = "/openai/v1/chat/completions"
	question = `{"model":"m","messages":[{"role":"user","content":"Hello"}]}`
	answer   = `{"choices":[{"index":0,"message":{"role":"assistant","content":"Hi"},"finish_reason":"stop"}]}`
	ending   = `data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
)

func event(text string) string {
	return `data: {"choices":[{"index":0,"delta":{"role":"assistant","content":"` + text + `"}}]}` + "\n\n"
}

// options points every vendor at one upstream, each under a path of its own. The entry
// "base_url" of env is the config's.
func options(upstream string, env map[string]string) proxy.Options {
	base := map[string]string{"OPENAI_BASE_URL": upstream + "/o/v1", "ANTHROPIC_BASE_URL": upstream + "/a", "GOOGLE_GEMINI_BASE_URL": upstream + "/g"}
	return proxy.Options{
		Provider: config.Provider{BaseURL: strings.ReplaceAll(env["base_url"], "UPSTREAM", upstream)},
		Redactor: redact.New(config.Default(""), nil),
		Getenv: func(name string) string {
			if value, ok := env[name]; ok {
				return strings.ReplaceAll(value, "UPSTREAM", upstream)
			}
			return base[name]
		},
	}
}

// A rig is a proxy in front of a stand-in upstream.
type rig struct {
	*proxy.Server
	upstream *httptest.Server
	close    func()

	mu                sync.Mutex
	seen              []*http.Request
	exchanges         []capture.Exchange
	warnings, exports []string
}

func newRig(upstream http.HandlerFunc, env map[string]string) *rig {
	r := new(rig)
	r.upstream = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		seen := request.Clone(request.Context())
		body, _ := io.ReadAll(request.Body)
		seen.Body = io.NopCloser(bytes.NewReader(body))
		note(r, &r.seen, seen)
		upstream(w, request)
	}))
	DeferCleanup(r.upstream.Close)
	o := options(r.upstream.URL, env)
	o.TraceHeader = "X-Session"
	o.Exchange = func(e capture.Exchange) { note(r, &r.exchanges, e) }
	o.Warn = func(text string) { note(r, &r.warnings, text) }
	o.OTLP = func(_ string, body []byte) error { note(r, &r.exports, string(body)); return nil }
	var err error
	r.Server, err = proxy.Start(o)
	Expect(err).NotTo(HaveOccurred())
	r.close = sync.OnceFunc(r.Close)
	DeferCleanup(r.close)
	return r
}

func note[T any](r *rig, list *[]T, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, item)
}

func replying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

// open adds no header of its own and follows no redirect. Headers are names and values in turn.
func (r *rig) open(method, path, body string, headers ...string) *http.Response {
	request, err := http.NewRequest(method, r.Address()+path, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Add(pair[0], pair[1])
	}
	reply, err := (&http.Transport{DisableCompression: true, DisableKeepAlives: true}).RoundTrip(request)
	Expect(err).NotTo(HaveOccurred())
	return reply
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r *rig) post(path, body string, headers ...string) reply {
	response := r.open(http.MethodPost, path, body, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	return reply{response.StatusCode, response.Header, string(text)}
}

func (r *rig) trace() *corpus.Trace {
	r.close()
	var calls capture.Assembler
	for _, e := range r.exchanges {
		calls.Add(e)
	}
	return recorded.Trace(calls.Whole("run"))
}

// BenchmarkAddedTime makes each call directly and through a proxy that assembles a trace.
func BenchmarkAddedTime(b *testing.B) {
	for _, size := range []int{1 << 10, 100 << 10} {
		b.Run(fmt.Sprintf("%dKB", size>>10), func(b *testing.B) {
			upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = io.WriteString(w, answer)
			}))
			defer upstream.Close()
			var calls capture.Assembler
			o := options(upstream.URL, nil)
			o.Exchange = func(e capture.Exchange) { calls.Take(calls.Add(e)) }
			server, err := proxy.Start(o)
			if err != nil {
				b.Fatal(err)
			}
			defer server.Close()
			body := strings.Replace(question, "Hello", strings.Repeat("word ", size/5), 1)
			var times [2][]time.Duration
			for b.Loop() {
				for i, address := range []string{upstream.URL, server.Address()} {
					start := time.Now()
					reply, err := http.Post(address+chatPath, "application/json", strings.NewReader(body))
					if err != nil || reply.StatusCode != http.StatusOK {
						b.Fatal(reply, err)
					}
					_, _ = io.Copy(io.Discard, reply.Body)
					_ = reply.Body.Close()
					times[i] = append(times[i], time.Since(start))
				}
			}
			median := func(d []time.Duration) float64 { slices.Sort(d); return d[len(d)/2].Seconds() * 1000 }
			b.ReportMetric(median(times[0]), "direct-ms")
			b.ReportMetric(median(times[1]), "proxied-ms")
			b.ReportMetric(median(times[1])-median(times[0]), "added-ms")
		})
	}
}
