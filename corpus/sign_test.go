package corpus_test

import (
	"bytes"
	"crypto/ed25519"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
)

var _ = Describe("a signed corpus", func() {
	ann, bob := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, 32)), ed25519.NewKeyFromSeed(bytes.Repeat([]byte{2}, 32))
	trust := corpus.Trust{Required: true, Keys: []string{corpus.PublicKey(ann)}}
	var c *corpus.Corpus
	var file string
	reasons := func(trust corpus.Trust) (all []string) {
		for _, problem := range must(c.CheckSignatures(trust)).Problems {
			all = append(all, strings.TrimSuffix(problem.Reason, " since the corpus was signed"))
		}
		return all
	}
	BeforeEach(func() {
		c = corpus.Open(GinkgoT().TempDir())
		must(c.Add(each(everything(), refund("a \"b\"\n", 1)), false))
		file = must(c.Sign(ann, "")).File
	})

	It("passes after its line ends change and its files move", func() {
		write(file, "\ufeff"+strings.ReplaceAll(read(file), "\n", "\r\n"))
		Expect(os.Rename(must(c.Files())[0], filepath.Join(filepath.Dir(file), "moved.json"))).To(Succeed())
		Expect(c.CheckSignatures(trust)).To(Equal(corpus.Signatures{Signers: trust.Keys, Trusted: true}))
	})

	DescribeTable("names what changed under valid hashes", func(edit func(*corpus.Trace), want ...string) {
		t := everything()
		edit(t)
		must(c.Add(each(t), true))
		Expect(reasons(trust)).To(Equal(want))
	},
		Entry("edits", func(t *corpus.Trace) { t.Tags, t.Steps[1].Response.Finish = nil, "length" }, `event 1 ("trace") was edited`, "step 2 was edited"),
		Entry("a drop", func(t *corpus.Trace) { t.Events = slices.Delete(t.Events, 1, 2) }, `event 4 ("tool") was dropped`),
		Entry("a swap", func(t *corpus.Trace) { t.Events[1], t.Events[2] = t.Events[2], t.Events[1] }, `event 5 ("handoff") was reordered`, `event 4 ("tool") was reordered`),
		Entry("a step more", func(t *corpus.Trace) { t.Steps = append(t.Steps, t.Steps[0]) }, "step 4 was added"),
		Entry("a trace more", func(t *corpus.Trace) { t.ID = "new" }, "the trace was added"),
	)

	It("keeps other signers only while nothing changes", func() {
		Expect(must(c.Sign(bob, "secret")).Signers).To(HaveLen(3))
		Expect(reasons(trust)).To(BeEmpty())
		Expect(reasons(corpus.Trust{Required: true, Secret: "secret"})).To(BeEmpty())
		Expect(reasons(corpus.Trust{Required: true, Secret: "other"})).To(ConsistOf(ContainSubstring("another secret")))
		must(c.Add(each(refund("new", 1)), false))
		Expect(must(c.Sign(bob, "secret")).Dropped).To(Equal(trust.Keys))
		Expect(reasons(trust)).To(ConsistOf(ContainSubstring("signed by " + corpus.PublicKey(bob))))
	})

	DescribeTable("fails with no config once its list is edited, until it is signed again", func(old, edited, want string) {
		write(file, strings.Replace(read(file), old, edited, 1))
		Expect(reasons(corpus.Trust{})).To(ContainElement(ContainSubstring(want)))
		must(c.Sign(ann, ""))
		Expect(reasons(trust)).To(BeEmpty())
	},
		Entry(nil, " step:", " tool:", "is not valid"),
		Entry(nil, "ed25519:", "ed25519:00", "is not valid"),
		Entry(nil, "\nsignature ", "\n<<<<<<< HEAD\nsignature ", "merge-conflict"),
		Entry(nil, "goldtape", "", "does not open"),
	)
})
