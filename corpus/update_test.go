package corpus_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
)

var _ = Describe("Update", func() {
	var dir string
	var c *corpus.Corpus
	accept := func(text string) func(*corpus.Trace) error {
		return func(t *corpus.Trace) error {
			t.Steps[1].Accept(list(say("assistant", text)))
			return nil
		}
	}
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		c = corpus.Open(dir)
		must(c.Add(each(refund("ann", 2), refund("bob", 2)), false))
	})

	It("writes a moved file where it is, and an answer once", func() {
		moved := write(filepath.Join(dir, "refunds", "first.json"), read(filepath.Join(dir, "ann.json")))
		Expect(os.Remove(filepath.Join(dir, "ann.json"))).To(Succeed())
		for range 2 {
			Expect(c.Update([]string{"ann", "ann"}, accept("Done."))).To(Succeed())
		}
		Expect(c.Files()).To(HaveLen(2))
		Expect(must(c.Load(moved)).Steps[1].Accepted).To(HaveLen(1))
	})

	It("changes nothing if any trace fails", func() {
		before := snapshot(dir)
		Expect(c.Update([]string{"ann", "bib"}, accept("Done."))).To(MatchError(ContainSubstring(`did you mean "bob"`)))
		Expect(c.Update([]string{"ann"}, func(t *corpus.Trace) error { t.ID = "cy"; return nil })).To(MatchError(ContainSubstring("changed the id")))
		Expect(c.Update([]string{"ann", "bob"}, func(t *corpus.Trace) error {
			if t.ID == "bob" {
				return errors.New("no")
			}
			return accept("Done.")(t)
		})).To(MatchError("no"))
		Expect(snapshot(dir)).To(Equal(before))
	})

	It("loses no concurrent update", func() {
		var writers sync.WaitGroup
		for n := range 4 {
			writers.Go(func() {
				defer GinkgoRecover()
				Expect(c.Update([]string{"ann"}, accept(fmt.Sprint(n)))).To(Succeed())
			})
		}
		writers.Wait()
		Expect(must(c.Find("ann")).Steps[1].Accepted).To(HaveLen(4))
	})

	It("keeps accepted answers when the run is added again, until an update drops them", func() {
		Expect(c.Update([]string{"ann"}, accept("Done."))).To(Succeed())
		for _, replace := range []bool{false, true} {
			Expect(c.Add(each(refund("ann", 2)), replace)).To(Equal(corpus.Added{Same: 1}))
		}
		other := refund("ann", 2)
		Expect(accept("Other.")(other)).To(Succeed())
		Expect(c.Add(each(other), false)).Error().To(MatchError(ContainSubstring("--replace")))
		Expect(c.Update([]string{"ann"}, func(t *corpus.Trace) error { t.Steps[1].Accepted = nil; return nil })).To(Succeed())
		Expect(c.Find("ann")).To(Equal(refund("ann", 2)))
	})
})

var _ = Describe("importing a failed run", func() {
	imported := func(key string, option int) ([]*corpus.Trace, error) {
		record := fmt.Sprintf(`{"id":"a","fails_at":%s,"messages":[%s,%s,%[2]s,%[3]s]}`, key, say("user", "Hi."), say("assistant", "Hello."))
		return collect(corpus.Import(write(filepath.Join(GinkgoT().TempDir(), "in.jsonl"), record), corpus.ImportOptions{FailsAt: option}))
	}
	DescribeTable("takes the step", func(key string, option, want int) {
		Expect(imported(key, option)).To(ConsistOf(And(HaveField("FailsAt", want), HaveField("Metadata", BeEmpty()))))
	}, Entry(nil, "2", 0, 2), Entry(nil, "2.0", 0, 2), Entry(nil, "null", 0, 0), Entry(nil, "2", 1, 1))
	DescribeTable("refuses a bad one", func(key string, option int, want string) {
		Expect(imported(key, option)).Error().To(MatchError(And(ContainSubstring("in.jsonl:1"), ContainSubstring(want))))
	}, Entry(nil, "3", 0, "has 2 steps"), Entry(nil, "null", -1, "has 2 steps"), Entry(nil, "0", 0, "from 1"), Entry(nil, `"x"`, 0, "from 1"))
})
