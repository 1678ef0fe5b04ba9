package corpus_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
)

const (
	// writerEnv names a corpus, in which the test binary then accepts answers instead of testing.
	writerEnv    = "CORPUS_TEST_WRITER"
	writerRounds = 10
)

func TestMain(m *testing.M) {
	dir := os.Getenv(writerEnv)
	if dir == "" {
		os.Exit(m.Run())
	}
	c := corpus.Open(dir)
	for n := range writerRounds {
		err := c.Update([]string{"ann"}, func(t *corpus.Trace) error {
			t.Steps[0].Accept(list(say("assistant", fmt.Sprint(os.Getpid(), n))))
			return nil
		})
		if err == nil {
			err = c.Seal("ann")
		}
		if err != nil {
			panic(err)
		}
	}
}

var _ = It("loses no answer when processes update and seal one trace", func() {
	dir := GinkgoT().TempDir()
	must(corpus.Open(dir).Add(each(refund("ann", 1)), false))
	writers := make([]*exec.Cmd, 3)
	for i := range writers {
		writers[i] = exec.Command(must(os.Executable()))
		writers[i].Env, writers[i].Stderr = append(os.Environ(), writerEnv+"="+dir), GinkgoWriter
		Expect(writers[i].Start()).To(Succeed())
	}
	for _, writer := range writers {
		Expect(writer.Wait()).To(Succeed())
	}
	Expect(must(corpus.Open(dir).Find("ann")).Steps[0].Accepted).To(HaveLen(len(writers) * writerRounds))
})
