//go:build unix

package main

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

// importedRuns gives each run a prompt of its own, long enough to be a blob.
func importedRuns(prefix string, n int, answer string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `{"id":"%s%d","model":"stand-in","messages":[{"role":"system","content":"%[1]s%[2]d %[3]s %[4]s"},{"role":"user","content":"Hi"},{"role":"assistant","content":%[3]q}]}`+"\n",
			prefix, i, answer, strings.Repeat("Be kind. ", 60))
	}
	return text.String()
}

func TestImportKilled(t *testing.T) {
	const runs = 300
	for when, reached := range map[string]string{"while it stages": ".staging-*/9", "while it renames": ".staging-*/*.old"} {
		t.Run(when, func(t *testing.T) {
			s := newSite(t)
			s.write("old.jsonl", importedRuns("a", runs, "Old."))
			s.write("new.jsonl", importedRuns("a", runs, "New."))
			s.Expect(s.try("import", "old.jsonl")).Error().NotTo(HaveOccurred())

			cmd := s.command("goldtape", "import", "--replace", "-")
			stdin, err := cmd.StdinPipe()
			s.Expect(err).NotTo(HaveOccurred())
			s.Expect(cmd.Start()).To(Succeed())
			s.Expect(io.WriteString(stdin, importedRuns("a", runs, "New."))).Error().NotTo(HaveOccurred())
			if strings.HasSuffix(reached, ".old") {
				s.Expect(stdin.Close()).To(Succeed())
			}
			// On a busy machine the renames may be over first, and what follows must hold then too.
			s.Eventually(func() bool {
				return len(s.glob(reached)) > 0 || len(s.glob("_blobs/*.txt")) == 2*runs && len(s.glob(".staging-*")) == 0
			}).WithTimeout(time.Minute).WithPolling(time.Microsecond).Should(BeTrue())
			_ = cmd.Process.Kill()
			_ = cmd.Wait()

			s.Expect(s.try("verify")).To(ContainSubstring(fmt.Sprint(runs)))
			s.Expect(s.try("import", "--replace", "new.jsonl")).To(ContainSubstring(" 0 new"))
			s.Expect(s.try("import", "new.jsonl")).To(ContainSubstring(fmt.Sprint(runs, " there already")))
			s.Expect(s.glob(".*")).To(BeEmpty())
		})
	}
}

func TestImportOnAFullDisk(t *testing.T) {
	long := strings.Repeat("Long. ", 20_000)
	for when, answers := range map[string][2]string{"while it stages": {"Old.", long}, "while it renames": {long, "New."}} {
		t.Run(when, func(t *testing.T) {
			s := newSite(t)
			s.write("old.jsonl", importedRuns("a", 1, "Old.")+importedRuns("b", 1, answers[0]))
			s.write("new.jsonl", importedRuns("a", 2, "New.")+importedRuns("b", 1, answers[1]))
			s.Expect(s.try("import", "old.jsonl")).Error().NotTo(HaveOccurred())
			files := append(s.glob("*"), s.glob("*/*")...)

			s.Expect(s.onSmallDisk(64, "import", "--replace", "new.jsonl").ends(2)).To(ContainSubstring("cannot write in golden: file too large; nothing there was changed, so free some space"))
			s.Expect(append(s.glob("*"), s.glob("*/*")...)).To(Equal(files))
			s.Expect(s.try("import", "old.jsonl")).To(ContainSubstring("2 there already"))
		})
	}
}

func TestImportsBesideAChecker(t *testing.T) {
	const writers, runs = 3, 30
	s := newSite(t)
	s.write("first.jsonl", importedRuns("shared", runs, "First."))
	s.Expect(s.try("import", "first.jsonl")).Error().NotTo(HaveOccurred())
	var imports errgroup.Group
	for n := range writers {
		name := fmt.Sprint("w", n, "-")
		s.write(name, importedRuns(name, runs, "Own.")+importedRuns("shared", runs, name))
		imports.Go(func() error { _, err := s.try("import", "--replace", name); return err })
	}
	done := make(chan error, 1)
	go func() { done <- imports.Wait() }()
	for busy := true; busy; busy = len(done) == 0 {
		s.Expect(s.try("check", "--model", "stand-in")).To(ContainSubstring("PASS"))
	}
	s.Expect(<-done).To(Succeed())
	s.Expect(s.try("verify")).To(ContainSubstring(fmt.Sprint((writers + 1) * runs)))

	// The shared traces are all those of the last writer, and no mixture.
	whole := 0
	for n := range writers {
		if _, err := s.try("import", fmt.Sprint("w", n, "-")); err == nil {
			whole++
		}
	}
	s.Expect(whole).To(Equal(1))
}
