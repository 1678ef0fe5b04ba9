package mcp_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/mcp"
	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/harness/internal/proxy"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// TestMain lets the test binary be a server: the SDK's, or one that copies its input to a file.
func TestMain(m *testing.M) {
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "serve":
		_ = shop(args[1], args[2]).Run(context.Background(), &sdk.StdioTransport{})
	case len(args) == 2 && args[0] == "keep":
		got, _ := io.ReadAll(os.Stdin)
		_ = os.WriteFile(args[1], got, 0o600)
	case len(args) == 1 && args[0] == "echo":
		_, _ = io.Copy(os.Stdout, os.Stdin)
	default:
		os.Exit(m.Run())
	}
}

func TestMCP(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "mcp")
}

type payment struct {
	To string `json:"to"`
}

type receipt struct {
	Paid string `json:"paid"`
}

// shop is a real server, whose tool writes a real file.
func shop(ledger, description string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "shop", Version: "1"}, nil)
	schema := map[string]any{"type": "object", "properties": map[string]any{"to": map[string]any{"type": "string", "x-mcp-header": "To"}}}
	sdk.AddTool(server, &sdk.Tool{Name: "pay", Description: description, InputSchema: schema},
		func(ctx context.Context, call *sdk.CallToolRequest, p payment) (*sdk.CallToolResult, receipt, error) {
			if p.To == "nobody" {
				return nil, receipt{}, errors.New("no such account")
			}
			// Up to revision 2025-11-25 a server may make requests of its own in mid-call.
			if call.Session.InitializeParams().ProtocolVersion < "2026" {
				if err := call.Session.Ping(ctx, nil); err != nil {
					return nil, receipt{}, err
				}
			}
			if token := call.Params.GetProgressToken(); token != nil {
				_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: 1})
			}
			file, err := os.OpenFile(ledger, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			if err != nil {
				return nil, receipt{}, err
			}
			defer file.Close()
			_, err = file.WriteString(p.To + "\n")
			return nil, receipt{p.To}, err
		})
	server.AddResource(&sdk.Resource{Name: "policy", URI: "shop://policy"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: "shop://policy", Text: description}}}, nil
	})
	return server
}

// A standIn is goldtape's side of the hook protocol. It records until replay is called.
type standIn struct {
	*httptest.Server
	mu        sync.Mutex
	announced []string
	tape      []play.Taped
	// answer overrules the tape, unless it returns "".
	answer    func(play.Call) string
	replaying bool
}

func newStandIn() *standIn {
	g := &standIn{answer: func(play.Call) string { return "" }}
	g.Server = httptest.NewServer(g)
	DeferCleanup(g.Close)
	return g
}

func (g *standIn) record() mcp.Under { return mcp.Under{Hooks: g.URL} }

func (g *standIn) replay() mcp.Under {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.replaying, g.announced = true, nil
	return mcp.Under{Hooks: g.URL, Replay: true}
}

func (g *standIn) answers(tool, answer string) {
	g.answer = func(c play.Call) string { return map[string]string{tool: answer}[c.Name] }
}

func (g *standIn) names() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.announced
}

func (g *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer GinkgoRecover()
	m, err := proxy.ReadHook(r)
	Expect(err).NotTo(HaveOccurred())
	g.mu.Lock()
	defer g.mu.Unlock()
	var reply proxy.HookReply
	switch {
	case r.URL.Path == proxy.HelloPath:
		g.announced = append(g.announced, m.Announced()...)
	case r.URL.Path == proxy.ResultPath:
		g.tape[m.ID-1].Result = m.Result
	case g.answer(m.Call) != "":
		_, _ = io.WriteString(w, g.answer(m.Call))
		return
	case !g.replaying:
		g.tape = append(g.tape, play.Taped{Call: m.Call})
		reply = proxy.HookReply{Action: "run", ID: len(g.tape)}
	}
	for _, t := range g.tape {
		if g.replaying && t.Name == m.Name && jsonx.Equal(t.Arguments, m.Arguments) {
			if reply = (proxy.HookReply{Action: "return", Result: t.Result}); t.Error != nil {
				reply.Action = "raise"
			}
		}
	}
	reply.Send(w)
}

// pipe runs a proxy over the lines of input, and returns what it wrote.
func pipe(o mcp.Options, input ...string) (string, error) {
	var out strings.Builder
	o.Stdin, o.Stdout = strings.NewReader(strings.Join(input, "\n")+"\n"), &out
	if o.Warn == nil {
		o.Warn = func(text string) { GinkgoWriter.Println(text) }
	}
	err := mcp.Run(context.Background(), o)
	return out.String(), err
}

// start runs a proxy, and returns the way to it and a function that ends it.
func start(o mcp.Options) (sdk.Transport, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	in, toProxy := io.Pipe()
	fromProxy, out := io.Pipe()
	address, done := make(chan string, 1), make(chan error, 1)
	o.Stdin, o.Stdout, o.Name = in, out, "shop"
	o.Listening, o.Warn = func(url string) { address <- url }, func(text string) { GinkgoWriter.Println(text) }
	go func() { done <- mcp.Run(ctx, o); _ = out.Close() }()
	stop := sync.OnceFunc(func() { cancel(); _ = fromProxy.Close(); Expect(<-done).To(Succeed()) })
	DeferCleanup(stop)
	if o.Listen != "" {
		return &sdk.StreamableClientTransport{Endpoint: <-address, MaxRetries: -1}, stop
	}
	return &sdk.IOTransport{Reader: fromProxy, Writer: toProxy}, stop
}
