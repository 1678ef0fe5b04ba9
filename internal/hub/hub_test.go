package hub_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/hub"
)

func TestHub(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "hub")
}

var _ = Describe("Fetch", func() {
	content := map[string][]byte{"config": []byte("{}"), "weights": bytes.Repeat([]byte("0123456789"), 100)}
	model := hub.Model{Name: "owner/name", Revision: "c0ffee"}
	for _, name := range []string{"config", "weights"} {
		model.Files = append(model.Files, hub.File{Name: name, Size: int64(len(content[name])), SHA256: fmt.Sprintf("%x", sha256.Sum256(content[name]))})
	}
	var (
		mu      sync.Mutex
		seen    []*http.Request
		faults  []http.HandlerFunc // answer the next requests for the weights
		options hub.Options
	)
	serve := func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		seen = append(seen, r)
		name := path.Base(r.URL.Path)
		if name == "weights" && len(faults) > 0 {
			fault := faults[0]
			faults = faults[1:]
			mu.Unlock()
			fault(w, r)
			return
		}
		mu.Unlock()
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content[name]))
	}
	server := func() string {
		s := httptest.NewServer(http.HandlerFunc(serve))
		DeferCleanup(s.Close)
		return s.URL
	}
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	breakOff := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		fmt.Fprintf(w, "%s", content["weights"][:400])
		w.(http.Flusher).Flush()
	}
	stall := func(w http.ResponseWriter, r *http.Request) { breakOff(w, r); <-r.Context().Done() }
	fetch := func() (string, error) { return hub.Fetch(context.Background(), model, options) }
	fetched := func() string {
		GinkgoHelper()
		dir, err := fetch()
		Expect(err).NotTo(HaveOccurred())
		for name, want := range content {
			Expect(os.ReadFile(filepath.Join(dir, name))).To(Equal(want))
		}
		return dir
	}
	cached := func(name string) ([]string, error) {
		return filepath.Glob(filepath.Join(os.Getenv("GOLDTAPE_CACHE"), "models", "*", name))
	}

	BeforeEach(func() {
		seen, faults, options = nil, nil, hub.Options{Pause: time.Millisecond}
		GinkgoT().Setenv("GOLDTAPE_CACHE", GinkgoT().TempDir())
		GinkgoT().Setenv("HF_ENDPOINT", server()+"/mirror/")
		GinkgoT().Setenv("HF_TOKEN", "")
		GinkgoT().Setenv("HF_HUB_OFFLINE", "")
	})

	It("downloads once, with progress over all the files", func() {
		var reports [][2]int64
		options.Progress = func(done, total int64) { reports = append(reports, [2]int64{done, total}) }
		dir := fetched()
		Expect(seen[0].URL.Path).To(Equal("/mirror/owner/name/resolve/c0ffee/config"))
		Expect(seen[0].Header).NotTo(HaveKey("Authorization"))
		Expect(reports).To(ContainElements([2]int64{2, 1002}, [2]int64{1002, 1002}))

		reports = nil
		GinkgoT().Setenv("HF_HUB_OFFLINE", "1")
		Expect(fetched()).To(Equal(dir))
		Expect(seen).To(HaveLen(2))
		Expect(reports).To(BeEmpty())
	})

	It("replaces a truncated file, and only that", func() {
		Expect(os.Truncate(filepath.Join(fetched(), "weights"), 10)).To(Succeed())
		fetched()
		Expect(seen).To(HaveLen(3))
	})

	It("lets callers that start together share one download", func() {
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() { defer GinkgoRecover(); fetched() })
		}
		group.Wait()
		Expect(seen).To(HaveLen(2))
	})

	It("stops waiting for the lock when cancelled", func() {
		dir := fetched()
		Expect(os.Remove(filepath.Join(dir, "weights"))).To(Succeed())
		lock := flock.New(filepath.Join(dir, ".lock"))
		Expect(lock.Lock()).To(Succeed())
		defer lock.Close()
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
		defer cancel()
		Expect(hub.Fetch(ctx, model, options)).Error().To(MatchError(context.DeadlineExceeded))
	})

	It("retries, and carries on from where a try broke off", func() {
		faults = []http.HandlerFunc{status(503), status(429), breakOff}
		fetched()
		Expect(seen[4].Header.Get("Range")).To(Equal("bytes=400-"))
	})

	limited := func(seconds int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("RateLimit", fmt.Sprintf(`"resolvers";r=0;t=%d`, seconds))
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}

	It("waits for the end of a rate limit's window", func() {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		var waits []time.Duration
		faults, options.Waiting = []http.HandlerFunc{limited(40)}, func(d time.Duration) { waits = append(waits, d); cancel() }
		Expect(hub.Fetch(ctx, model, options)).Error().To(MatchError(context.Canceled))
		Expect(waits).To(Equal([]time.Duration{40 * time.Second}))
	})

	It("takes the latest files from a mirror that lacks the revision", func() {
		faults = []http.HandlerFunc{status(404)}
		fetched()
		Expect(seen[2].URL.Path).To(HaveSuffix("/resolve/main/weights"))
	})

	It("starts again when the server ignores the range", func() {
		faults = []http.HandlerFunc{breakOff, body(string(content["weights"]))}
		fetched()
		Expect(seen).To(HaveLen(3))
	})

	It("gives up a stalled try", func() {
		faults, options.Stall = []http.HandlerFunc{stall}, 300*time.Millisecond
		fetched()
	})

	DescribeTable("after an interrupted run", func(left string) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		faults = []http.HandlerFunc{stall}
		o := hub.Options{Progress: func(done, _ int64) {
			if done > 2 {
				cancel()
			}
		}}
		Expect(hub.Fetch(ctx, model, o)).Error().To(MatchError(context.Canceled))
		Expect(cached("weights")).To(BeEmpty())
		parts, _ := cached("*.part")
		Expect(os.WriteFile(parts[0], []byte(left), 0o644)).To(Succeed())
		fetched()
		Expect(seen[2].Header.Get("Range")).To(Equal("bytes=5-"))
		Expect(cached("*.part")).To(BeEmpty())
	},
		Entry("resumes", "01234"),
		Entry("recovers from a damaged part", "xxxxx"),
	)

	DescribeTable("keeps nothing from", func(fault http.HandlerFunc, tries int, want string) {
		faults = []http.HandlerFunc{fault, fault, fault, fault}
		Expect(fetch()).Error().To(MatchError(And(ContainSubstring("owner/name/resolve/"), ContainSubstring(want))))
		Expect(seen).To(HaveLen(1 + tries))
		Expect(cached("weights")).To(BeEmpty())
	},
		Entry("other content", body(strings.Repeat("x", 1000)), 1, "not the pinned"),
		Entry("a longer file", body(string(content["weights"])+"more"), 1, "not the pinned"),
		Entry("a proxy's login page", body("<html>"), 1, "not the pinned"),
		Entry("a missing file", status(404), 2, "404 Not Found"),
		Entry("a limit that lasts an hour", limited(3600), 1, "a wait of 1h"),
		Entry("a refused token", status(401), 1, "check HF_TOKEN"),
		Entry("a server that stays down", status(500), 4, "500 Internal Server Error"),
	)

	It("sends the token to the hub, and not to where it redirects", func() {
		GinkgoT().Setenv("HF_TOKEN", "made-up\n")
		faults = []http.HandlerFunc{http.RedirectHandler(server()+"/weights", http.StatusFound).ServeHTTP}
		fetched()
		Expect(seen[1].Header.Get("Authorization")).To(Equal("Bearer made-up"))
		Expect(seen[2].Header).NotTo(HaveKey("Authorization"))
	})

	DescribeTable("names the variable that stops it", func(name, value string) {
		GinkgoT().Setenv(name, value)
		Expect(fetch()).Error().To(MatchError(ContainSubstring(name)))
		Expect(seen).To(BeEmpty())
	},
		Entry(nil, "HF_HUB_OFFLINE", "True"),
		Entry(nil, "HF_ENDPOINT", "no scheme"),
		Entry(nil, "GOLDTAPE_CACHE", "hub_test.go"),
	)
})
