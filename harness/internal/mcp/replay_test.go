package mcp_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/mcp"
	"github.com/goldtape/goldtape/harness/internal/play"
)

const (
	call = `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"pay","arguments":{"sum":0.10000000000000000001}}}`
	head = `{"jsonrpc":"2.0","id":9007199254740993,`
)

var _ = Describe("a replay", func() {
	var g *standIn
	var o mcp.Options
	var heard string
	BeforeEach(func() {
		g, heard = newStandIn(), filepath.Join(GinkgoT().TempDir(), "heard")
		o = mcp.Options{Command: []string{os.Args[0], "keep", heard}, Name: "shop", Under: g.replay()}
	})
	untouched := func() {
		GinkgoHelper()
		got, _ := os.ReadFile(heard) // the server may be ended before it writes
		Expect(got).To(BeEmpty())
	}

	DescribeTable("makes a result of what the tape holds", func(outputSchema, answer, want string) {
		o.Offline = true
		g.answer = func(c play.Call) string {
			if c.Kind == play.Effect {
				return `{"action":"return","value":{"tools":[{"name":"pay","outputSchema":` + outputSchema + `}]}}`
			}
			return answer
		}
		Expect(pipe(o, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, call)).To(HaveSuffix("\n" + head + want + "}\n"))
		Expect(heard).NotTo(BeAnExistingFile(), "--offline starts no server")
	},
		Entry("text", "null", `{"action":"return","value":"a\nb"}`, `"result":{"content":[{"type":"text","text":"a\nb"}]}`),
		Entry("JSON", "null", `{"action":"return","value":{"n":1.10}}`, `"result":{"content":[{"type":"text","text":"{\"n\":1.10}"}]}`),
		Entry("data with a content of its own", "null", `{"action":"return","value":{"content":[1]}}`, `"result":{"content":[{"type":"text","text":"{\"content\":[1]}"}]}`),
		Entry("an MCP result", "null", `{"action":"return","value":{"content":[],"isError":true}}`, `"result":{"content":[],"isError":true}`),
		Entry("JSON in text, with a schema", `{"type":"object"}`, `{"action":"return","value":"{\"n\":1.10}"}`,
			`"result":{"content":[{"type":"text","text":"{\"n\":1.10}"}],"structuredContent":{"n":1.10}}`),
		Entry("text, with a schema that boxes it", `{"properties":{"result":{"type":"string"}}}`, `{"action":"return","value":"12"}`,
			`"result":{"content":[{"type":"text","text":"12"}],"structuredContent":{"result":"12"}}`),
		Entry("an error", "null", `{"action":"raise","error":{"type":"KeyError","message":"no"}}`, `"result":{"content":[{"type":"text","text":"no"}],"isError":true}`),
	)

	It("marks a wrapped result complete in the later revision", func() {
		g.answers("pay", `{"action":"return","value":"ok"}`)
		Expect(pipe(o, strings.Replace(call, `"name"`, `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"},"name"`, 1))).To(ContainSubstring(`"resultType":"complete"`))
	})

	It("passes on a call that goldtape lets run, and reports how it ended", func() {
		g.tape = make([]play.Taped, 1)
		g.answers("pay", `{"action":"run","id":1}`)
		Expect(pipe(o, call)).To(ContainSubstring("no answer from the MCP server"))
		Expect(os.ReadFile(heard)).To(BeEquivalentTo(call + "\n"))
		Expect(g.tape[0].Error).To(HaveField("Type", "JSON-RPC -32603"))
	})

	DescribeTable("fails closed", func(harm func()) {
		harm()
		out, err := pipe(o, call, call)
		Expect(err).To(MatchError(mcp.ErrFailedClosed))
		Expect(out).To(BeEmpty())
		untouched()
	},
		Entry("when goldtape is gone", func() { g.Close() }),
		Entry("when goldtape dies in mid-run", func() { g.answer = func(play.Call) string { go g.CloseClientConnections(); return "{" } }),
		Entry("on an unknown action", func() { g.answers("pay", `{"action":"skip"}`) }),
		Entry("on a run with no id", func() { g.answers("pay", `{"action":"run"}`) }),
		Entry("with no address for goldtape", func() { o.Under.Hooks = "" }),
	)

	DescribeTable("keeps from the server", func(line, want string) {
		out, err := pipe(o, line)
		Expect(err).NotTo(HaveOccurred())
		Expect(out).To(MatchRegexp(want))
		Expect(os.ReadFile(heard)).To(BeEmpty())
	},
		Entry("an unknown method", head+`"method":"tasks/cancel"}`, "tasks/cancel could act"),
		Entry("a subscription", head+`"method":"resources/subscribe"}`, `"result":\{\}`),
		Entry("a call with no id", `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"pay"}}`, "^$"),
		Entry("a call with no name", head+`"method":"tools/call"}`, "needs a name"),
		Entry("a batch", "["+call+"]", "one plain"),
		Entry("two methods in one message", head+`"method":"tools/call","method":"tools/list"}`, "one plain"),
		Entry("a method in capitals", head+`"Method":"tools/call"}`, "one plain"),
		Entry("two messages on a line", head+`"result":{}} `+call, "one plain"),
		Entry("what is not JSON", "pay", "one plain"),
	)
})

var _ = Describe("a recording", func() {
	answering := func(body string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		DeferCleanup(server.Close)
		return server.URL
	}

	DescribeTable("keeps ids, numbers and errors exact", func(rest string) {
		g, url := newStandIn(), answering(head+rest+"\n")
		Expect(pipe(mcp.Options{URL: url, Under: g.record()}, call)).To(Equal(head + rest + "\n"))
		Expect(g.tape[0].Arguments).To(BeEquivalentTo(`{"sum":0.10000000000000000001}`))
		Expect(pipe(mcp.Options{URL: url, Offline: true, Under: g.replay()}, call)).To(Equal(head + rest + "\n"))
	},
		Entry("a result", `"result":{"content":[],"structuredContent":{"n":12345678901234567890.10}}}`),
		Entry("an error with data", `"error":{"code":-32602,"message":"two\nlines","data":{"n":1.10}}}`),
	)

	It("goes on with a warning when goldtape is gone", func() {
		g := newStandIn()
		g.Close()
		var warnings []string
		o := mcp.Options{URL: answering(head + `"result":{}}`), Under: g.record(), Warn: func(text string) { warnings = append(warnings, text) }}
		Expect(pipe(o, call)).To(ContainSubstring(`"result"`))
		Expect(warnings).To(ContainElement(HavePrefix("pay is not recorded")))
	})

	It("keeps the server's secrets out of its default name", func() {
		g := newStandIn()
		Expect(pipe(mcp.Options{URL: answering("") + "/s3cret/mcp?key=s3cret", Under: g.record()})).To(BeEmpty())
		Expect(g.names()).To(ConsistOf(MatchRegexp(`^mcp:127\.0\.0\.1-[0-9a-f]{8}$`)))
	})
})

var _ = Describe("outside goldtape", func() {
	It("passes each line untouched, however long or odd", func() {
		lines := []string{`{ "jsonrpc": "2.0", "method": "x", "n": 1.10 }` + "\r", "[" + call + "]", "not JSON", `"` + strings.Repeat("é", 1<<20) + `"`}
		out, err := pipe(mcp.Options{Command: []string{os.Args[0], "echo"}}, lines...)
		Expect(err).NotTo(HaveOccurred())
		Expect(out).To(Equal(strings.Join(lines, "\n") + "\n"))
	})

	It("passes the agent's credentials on, and the server's challenge back", func() {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("WWW-Authenticate", r.Header.Get("Authorization")+" "+r.Header.Get("Tenant"))
			w.WriteHeader(http.StatusUnauthorized)
		}))
		DeferCleanup(server.Close)
		transport, _ := start(mcp.Options{URL: server.URL, Header: http.Header{"Tenant": {"7"}}, Listen: "127.0.0.1:0"})
		request, err := http.NewRequest(http.MethodPost, transport.(*sdk.StreamableClientTransport).Endpoint, strings.NewReader(call))
		Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Authorization", "Bearer old")
		reply, err := http.DefaultClient.Do(request)
		Expect(err).NotTo(HaveOccurred())
		defer reply.Body.Close()
		Expect(reply).To(And(HaveHTTPStatus(http.StatusUnauthorized), HaveHTTPHeaderWithValue("WWW-Authenticate", "Bearer old 7"), HaveHTTPBody(HavePrefix(head))))
	})

	DescribeTable("a listening proxy refuses", func(header, value string, status int) {
		transport, _ := start(mcp.Options{Command: []string{os.Args[0], "echo"}, Listen: "127.0.0.1:0"})
		request, err := http.NewRequest(http.MethodPost, transport.(*sdk.StreamableClientTransport).Endpoint, strings.NewReader(call))
		Expect(err).NotTo(HaveOccurred())
		if request.Header.Set(header, value); header == "Host" {
			request.Host = value
		}
		Expect(http.DefaultClient.Do(request)).To(HaveHTTPStatus(status)) //nolint:bodyclose // the server closes it
	},
		Entry("a web page", "Origin", "https://shop.example", http.StatusForbidden),
		Entry("another host's name", "Host", "shop.example", http.StatusForbidden),
		Entry("an unknown session", "Mcp-Session-Id", "old", http.StatusNotFound),
	)
})

var _ = DescribeTable("finding goldtape", func(own []string, grandparent string, want mcp.Under) {
	proc := fstest.MapFS{
		"30/environ": {Data: []byte("PATH=/bin\x00")}, "30/status": {Data: []byte("Name:\tsh\nPPid:\t20\n")},
		"20/environ": {Data: []byte(grandparent)}, "20/status": {Data: []byte("Name:\tagent\nPPid:\t0\n")},
	}
	Expect(mcp.Find(own, proc, 30)).To(Equal(want))
},
	Entry("nowhere", nil, "", mcp.Under{}),
	Entry("in an ancestor", nil, "GOLDTAPE_HOOKS=a\x00GOLDTAPE_REPLAY=1\x00", mcp.Under{Hooks: "a", Replay: true}),
	Entry("when only the address was passed on", []string{"GOLDTAPE_HOOKS=a"}, "GOLDTAPE_HOOKS=a\x00GOLDTAPE_REPLAY=1\x00", mcp.Under{Hooks: "a", Replay: true}),
	Entry("in the nearer of two runs", []string{"GOLDTAPE_HOOKS=b"}, "GOLDTAPE_HOOKS=a\x00GOLDTAPE_REPLAY=1\x00", mcp.Under{Hooks: "b"}),
)
