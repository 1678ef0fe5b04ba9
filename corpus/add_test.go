package corpus_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/goldtape/goldtape/corpus"
)

var _ = Describe("adding traces", func() {
	var root, dir string
	var c *corpus.Corpus
	BeforeEach(func() {
		root = GinkgoT().TempDir()
		dir = filepath.Join(root, "tests", "golden")
		c = corpus.Open(dir)
	})

	It("adds a trace once, and replaces it only when told to", func() {
		Expect(c.Add(each(refund("a", 2), refund("a", 2)), false)).To(Equal(corpus.Added{New: 1, Same: 1}))
		before := snapshot(root)
		unbound := refund("a", 2)
		for i := range unbound.Steps {
			unbound.Steps[i].Template, unbound.Steps[i].Vars = "", nil
		}
		Expect(c.Add(each(unbound), false)).To(Equal(corpus.Added{Same: 1}))
		Expect(c.Add(each(everything(), refund("a", 3)), false)).Error().To(MatchError(ContainSubstring("--replace")))
		Expect(c.Add(each(refund("b", 2), refund("b", 3)), true)).Error().To(MatchError(ContainSubstring("two different traces")))
		Expect(snapshot(root)).To(Equal(before))
		Expect(c.Add(each(refund("a", 3)), true)).To(Equal(corpus.Added{Replaced: 1}))
		Expect(snapshot(root)).To(HaveLen(len(before)))
	})

	It("shows nothing while it stages, and leaves no folder after an error", func() {
		failure := errors.New("bad line")
		_, err := c.Add(func(yield func(*corpus.Trace, error) bool) {
			yield(refund("a", 2), nil)
			Expect(c.Files()).To(BeEmpty())
			yield(nil, failure)
		}, false)
		Expect(err).To(MatchError(failure))
		Expect(os.ReadDir(root)).To(BeEmpty())
	})

	It("undoes its moves when a later one fails", func() {
		must(c.Add(each(refund("a", 2)), false))
		Expect(os.Mkdir(filepath.Join(dir, "blocked.json"), 0o777)).To(Succeed())
		before := snapshot(root)
		Expect(c.Add(each(refund("a", 3), everything(), refund("blocked", 1)), true)).Error().To(HaveOccurred())
		Expect(snapshot(root)).To(Equal(before))
	})

	It("clears what a killed import left", func() {
		left := filepath.Dir(write(filepath.Join(dir, ".staging-1", "0"), `{"goldt`))
		Expect(os.Chtimes(left, time.Unix(1, 0), time.Unix(1, 0))).To(Succeed())
		must(c.Add(each(refund("a", 1)), false))
		Expect(left).NotTo(BeADirectory())
	})

	DescribeTable("refuses what it could not read back", func(spoil func(*corpus.Trace), want string) {
		t := everything()
		spoil(t)
		Expect(c.Add(each(t), false)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("no id", func(t *corpus.Trace) { t.ID = "" }, "needs an id"),
		Entry("no API", func(t *corpus.Trace) { t.Steps[1].Request.API = "" }, "step 2: unknown API"),
		Entry("bad JSON", func(t *corpus.Trace) { t.Steps[0].Request.Tools = jsontext.Value(`["`) }, "step 1"),
		Entry("an event's kind", func(t *corpus.Trace) { t.Events[0].Kind = "end" }, "kind of event"),
		Entry("events out of order", func(t *corpus.Trace) { t.Events[0].After = 2 }, "out of order"),
	)

	It("gives any id a safe file of its own", func() {
		ids := []string{"T1", "t1", "..", ".", "../../x", "/etc/x", `a\b`, "a/b", "NUL", "con.txt", "_blobs", ".hidden", "-rf", "é", "e\u0301", "a\x00\"", strings.Repeat("長", 999), strings.Repeat("a", 999)}
		for _, id := range ids {
			Expect(c.Add(each(refund(id, 1)), false)).To(Equal(corpus.Added{New: 1}))
			Expect(must(c.Find(id)).ID).To(Equal(id))
		}
		names := map[string]bool{}
		for _, file := range must(c.Files()) {
			name := strings.ToLower(strings.TrimPrefix(file, dir+string(filepath.Separator)))
			Expect(name).To(And(MatchRegexp(`^\w[\w.~-]{0,110}\.json$`), Not(MatchRegexp(`^(nul|con)\.`))))
			names[name] = true
		}
		Expect(names).To(HaveLen(len(ids)))
	})

	It("lets one of several writers have an id", func() {
		var group errgroup.Group
		added := make([]corpus.Added, 8)
		for i := range added {
			group.Go(func() (err error) {
				added[i], err = corpus.Open(dir).Add(each(refund(fmt.Sprint(i), 1), refund("shared", i+1)), false)
				return err
			})
		}
		Expect(group.Wait()).To(MatchError(ContainSubstring("--replace")))
		Expect(added).To(ContainElement(corpus.Added{New: 2}))
		Expect(collect(c.All())).To(HaveLen(2))
	})
})
