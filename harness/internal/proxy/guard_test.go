package proxy_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/proxy"
)

var _ = Describe("the guards", func() {
	// other is a second loopback server, which nothing may reach.
	var other *httptest.Server
	BeforeEach(func() {
		var reached atomic.Bool
		other = httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
		DeferCleanup(func() {
			other.Close()
			Expect(reached.Load()).To(BeFalse())
		})
	})

	DescribeTable("a raw request", func(line, headers string, want int) {
		r := newRig(replying(answer), nil)
		self := strings.TrimPrefix(r.Address(), "http://")
		conn, err := net.Dial("tcp", self)
		Expect(err).NotTo(HaveOccurred())
		defer conn.Close()
		text := strings.NewReplacer("SELF", self, "OTHER", other.Listener.Addr().String()).Replace(line + " HTTP/1.1\r\n" + headers + "\r\n\r\n")
		Expect(io.WriteString(conn, text)).Error().NotTo(HaveOccurred())
		reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
		Expect(err).NotTo(HaveOccurred())
		defer reply.Body.Close()
		Expect(reply.StatusCode).To(Equal(want))
		r.close()
		if want == http.StatusOK {
			Expect(r.seen).To(HaveLen(1))
		} else {
			Expect(r.seen).To(BeEmpty())
			Expect(r.warnings).To(HaveLen(1))
		}
	},
		Entry(nil, "CONNECT OTHER", "Host: OTHER", 403),
		Entry(nil, "GET http://OTHER/openai/v1/models", "Host: SELF", 403),
		Entry(nil, "GET //OTHER/openai/v1/models", "Host: SELF", 404),
		Entry(nil, "GET /gemini@OTHER/", "Host: SELF", 404),
		Entry(nil, "GET /azure/openai/models", "Host: SELF", 404),
		Entry(nil, "GET /openai/v1/models", "Host: elsewhere.invalid", 403),
		Entry(nil, "GET /openai/v1/models", "Host: SELF\r\nOrigin: http://OTHER", 403),
		Entry(nil, "GET /openai/v1/models", "Host: SELF\r\nSec-Fetch-Site: cross-site", 403),
		Entry(nil, "GET /openai/v1/../admin", "Host: SELF", 403),
		Entry(nil, "GET /openai/v1/%2E%2e%2Fadmin", "Host: SELF", 403),
		Entry(nil, "GET /openai/v1/%252e%252e/admin", "Host: SELF", 403),
		Entry(nil, "GET /openai/v1/..;x%5Cadmin", "Host: SELF", 403),
		Entry(nil, "GET /gemini//OTHER/models", "Host: OTHER\r\nX-Forwarded-Host: OTHER", 200),
		Entry(nil, "GET /openai/v1/models", "Host: localhost\r\nSec-Fetch-Mode: cors", 200),
	)

	It("follows no redirect", func() {
		r := newRig(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}, nil)
		Expect(r.post(chatPath, question).status).To(Equal(http.StatusTemporaryRedirect))
	})

	DescribeTable("refuses to listen", func(address, why string) {
		o := options(other.URL, nil)
		o.Listen = address
		Expect(proxy.Start(o)).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry(nil, "0.0.0.0:0", "loopback only"),
		Entry(nil, "[::]:0", "loopback only"),
		Entry(nil, "127.0.0.1", "no port"),
	)

	It("refuses an upstream that is the proxy itself", func() {
		first := newRig(replying(answer), nil)
		first.close()
		o := options(other.URL, map[string]string{"OPENAI_BASE_URL": first.Address() + "/openai/v1"})
		o.Listen = strings.TrimPrefix(first.Address(), "http://")
		Expect(proxy.Start(o)).Error().To(MatchError(ContainSubstring("the proxy itself")))
	})
})
