package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/mcp"
	"github.com/goldtape/goldtape/internal/jsonx"
)

var _ = Describe("between the SDK's client and server", func() {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		for _, listen := range []string{"", "127.0.0.1:0"} {
			for _, remote := range []bool{false, true} {
				Context(fmt.Sprintf("revision %s, listening %t, HTTP upstream %t", version, listen != "", remote), func() {
					overTransports(version, listen, remote)
				})
			}
		}
	}
})

func overTransports(version, listen string, remote bool) {
	var ledger string
	var progress chan any
	ctx := context.Background()
	BeforeEach(func() { ledger, progress = filepath.Join(GinkgoT().TempDir(), "ledger"), make(chan any, 8) })

	// server is unreachable if it has no description.
	server := func(description string, under mcp.Under) mcp.Options {
		o := mcp.Options{Listen: listen, Under: under}
		switch {
		case remote:
			s := shop(ledger, description)
			var handler http.Handler = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &sdk.StreamableHTTPOptions{Stateless: version >= "2026"})
			if description == "" {
				handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
			}
			web := httptest.NewServer(handler)
			DeferCleanup(web.Close)
			o.URL = web.URL
		case description == "":
			o.Command = []string{filepath.Join(ledger, "missing")}
		default:
			o.Command = []string{os.Args[0], "serve", ledger, description}
		}
		return o
	}
	connect := func(t sdk.Transport) *sdk.ClientSession {
		client := sdk.NewClient(&sdk.Implementation{Name: "agent"}, &sdk.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { progress <- r.Params.ProgressToken },
			ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) {},
		})
		s, err := client.Connect(ctx, t, &sdk.ClientSessionOptions{ProtocolVersion: version})
		Expect(err).NotTo(HaveOccurred())
		Expect(s.InitializeResult().ProtocolVersion).To(Equal(version))
		return s
	}
	pay := func(to string) *sdk.CallToolParams { return &sdk.CallToolParams{Name: "pay", Arguments: payment{to}} }
	// run returns the tool's description, and all else that the agent saw.
	run := func(o mcp.Options) (description, seen string) {
		transport, stop := start(o)
		defer stop()
		s := connect(transport)
		defer s.Close()
		listing, err := s.ListTools(ctx, nil)
		Expect(err).NotTo(HaveOccurred())
		paid, err := s.CallTool(ctx, pay("Zoë"))
		Expect(err).NotTo(HaveOccurred())
		Expect(paid.StructuredContent).To(HaveKeyWithValue("paid", "Zoë"))
		failed, err := s.CallTool(ctx, pay("nobody"))
		Expect(err).NotTo(HaveOccurred())
		Expect(failed.IsError).To(BeTrue())
		_, unknown := s.CallTool(ctx, &sdk.CallToolParams{Name: "steal"})
		Expect(unknown).To(MatchError(ContainSubstring("unknown tool")))
		policy, err := s.ReadResource(ctx, &sdk.ReadResourceParams{URI: "shop://policy"})
		Expect(err).NotTo(HaveOccurred())
		return listing.Tools[0].Description, string(jsonx.Marshal([]any{paid, failed, policy}))
	}

	It("records a run, and replays it with no call, whether or not the server is there", func() {
		g := newStandIn()
		_, recorded := run(server("Pays.", g.record()))
		Expect(g.names()).To(ConsistOf("mcp:shop", "pay"))

		description, replayed := run(server("Pays at once.", g.replay()))
		Expect(description).To(Equal("Pays at once."))
		Expect(replayed).To(Equal(recorded))

		description, replayed = run(server("", g.replay()))
		Expect(description).To(Equal("Pays."))
		Expect(replayed).To(Equal(recorded))
		Expect(g.names()).To(ConsistOf("mcp:shop", "pay"))
		Expect(os.ReadFile(ledger)).To(BeEquivalentTo("Zoë\n"))
	})

	It("relays calls and their progress outside goldtape, for several agents at once", func() {
		transport, _ := start(server("Pays.", mcp.Under{}))
		agents := []*sdk.ClientSession{connect(transport)}
		if listen != "" {
			agents = append(agents, connect(transport))
		}
		var all sync.WaitGroup
		for _, s := range agents {
			defer s.Close()
			Expect(s.ListTools(ctx, nil)).To(HaveField("Tools", HaveLen(1)))
		}
		for i := range 4 {
			all.Go(func() {
				defer GinkgoRecover()
				call := pay(strconv.Itoa(i))
				call.SetProgressToken("token " + strconv.Itoa(i))
				Expect(agents[i%len(agents)].CallTool(ctx, call)).To(HaveField("StructuredContent", HaveKeyWithValue("paid", strconv.Itoa(i))))
			})
		}
		all.Wait()
		Expect([]any{<-progress, <-progress, <-progress, <-progress}).To(ConsistOf("token 0", "token 1", "token 2", "token 3"))
		Expect(os.ReadFile(ledger)).To(HaveLen(8))
	})
}
