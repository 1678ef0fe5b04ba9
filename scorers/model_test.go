package scorers_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/scorers"
)

var _ = Describe("LocalModel", func() {
	claims := []scorers.Claim{
		{Premise: "The parcel was delivered.", Hypothesis: "The parcel has arrived."},
		{Premise: "The parcel was delivered.", Hypothesis: "The parcel was never delivered."},
	}

	It("tells a rewording from a contradiction", func() {
		mayFetch := os.Getenv("GOLDTAPE_TEST_MODEL") == "1"
		if !mayFetch {
			GinkgoT().Setenv("HF_HUB_OFFLINE", "1")
		}
		got, err := scorers.LocalModel(scorers.ModelOptions{})(ctx, claims)
		if !mayFetch && errors.Is(err, scorers.ErrNoModel) {
			Skip("the text model is not cached; GOLDTAPE_TEST_MODEL=1 fetches it")
		}
		Expect(got, err).To(HaveExactElements(
			HaveField("Entailment", BeNumerically(">", 0.9)),
			HaveField("Contradiction", BeNumerically(">", 0.9))))
	})

	Context("when the hub lacks the model", func() {
		var requests atomic.Int32
		var onRequest func()
		BeforeEach(func() {
			requests.Store(0)
			onRequest = func() {}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				onRequest()
				http.NotFound(w, r)
			}))
			DeferCleanup(server.Close)
			GinkgoT().Setenv("HF_ENDPOINT", server.URL)
			GinkgoT().Setenv("GOLDTAPE_CACHE", GinkgoT().TempDir())
			for _, name := range []string{"HF_TOKEN", "HF_HUB_OFFLINE", "GOLDTAPE_MODEL_DIR"} {
				GinkgoT().Setenv(name, "")
			}
		})

		It("asks at the first claim and only then, and names the ways out", func() {
			read := scorers.LocalModel(scorers.ModelOptions{})
			Expect(read(ctx, nil)).To(BeEmpty())
			Expect(requests.Load()).To(BeZero())
			for range 2 {
				_, err := read(ctx, claims)
				Expect(err).To(MatchError(scorers.ErrNoModel))
				Expect(err).To(MatchError(MatchRegexp(`(?s)404.*model\.safetensors.*semantic\.model_dir.*semantic\.embeddings.*text: tolerance.*text: judge`)))
			}
			Expect(requests.Load()).To(BeEquivalentTo(2), "once for the pinned revision, and once for main")
		})

		It("does not remember a cancellation as a failure", func() {
			doomed, cancel := context.WithCancel(ctx)
			defer cancel()
			onRequest = cancel
			read := scorers.LocalModel(scorers.ModelOptions{})
			Expect(read(doomed, claims)).Error().To(And(MatchError(context.Canceled), Not(MatchError(scorers.ErrNoModel))))
			Expect(read(ctx, claims)).Error().To(MatchError(ContainSubstring("404")))
		})

		It("reads only the folder that is named, by Dir before GOLDTAPE_MODEL_DIR", func() {
			GinkgoT().Setenv("GOLDTAPE_MODEL_DIR", "from-env")
			for dir, want := range map[string]string{"": "from-env", "from-options": "from-options"} {
				_, err := scorers.LocalModel(scorers.ModelOptions{Dir: dir})(ctx, claims)
				Expect(err).To(MatchError(scorers.ErrNoModel))
				Expect(err).To(MatchError(ContainSubstring(filepath.Join(want, "config.json"))))
			}
			Expect(requests.Load()).To(BeZero())
		})
	})
})
