//go:build unix

package main

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// recordCases records three runs of two calls each.
func (s *site) recordCases() []string {
	s.write("cases.jsonl", `{"id":"A1","args":["A1"]}`+"\n"+`{"id":"A2","args":["A2"]}`+"\n"+`{"id":"A3","args":["A3"]}`)
	return []string{"record", "--cases", "cases.jsonl", "--", "refunder"}
}

func TestRecordKilled(t *testing.T) {
	s := newSite(t)
	mend := s.hangAfter(3)
	p := s.start(s.recordCases()...)
	s.Eventually(s.provider.Calls).Should(HaveLen(4))
	p.dies()
	mend()

	s.start("verify").ends(0)
	s.Expect(s.glob("*.json")).To(ConsistOf(HaveSuffix("A1.json")))
	s.Expect(s.start(s.recordCases()...).ends(0)).To(ContainSubstring("2 stored, 1 there already"))
	s.Expect(s.provider.Calls()).To(HaveLen(8))
}

func TestRecordOnAFullDisk(t *testing.T) {
	t.Run("runs nothing", func(t *testing.T) {
		s := newSite(t)
		s.Expect(s.onSmallDisk(0, s.recordCases()...).ends(2)).To(ContainSubstring("file too large; nothing there was changed"))
		s.Expect(s.provider.Calls()).To(BeEmpty())
	})
	t.Run("stops at the first run that is lost", func(t *testing.T) {
		s := newSite(t).fill("old")
		said := s.onSmallDisk(1, s.recordCases()...).ends(2)
		s.Expect(said).To(And(MatchRegexp("could not be kept either.*file too large"), ContainSubstring("Not run: A2, A3")))
		s.Expect(s.provider.Calls()).To(HaveLen(2))
		s.Expect(s.glob("*")).To(ConsistOf(HaveSuffix("old.json")))
		s.Expect(filepath.Glob(s.path("*/kept/2*"))).To(BeEmpty())
		s.Expect(s.start(s.recordCases()...).ends(0)).To(ContainSubstring("3 stored"))
	})
	t.Run("keeps a run among the temporary files, if the project has no place for it", func(t *testing.T) {
		s := newSite(t)
		s.write(".goldtape", "no folder")
		s.start("record", "--name", "A1", "--", "refunder", "A1", "crash").ends(2)
		kept, _ := filepath.Glob(s.path("goldtape-kept-*"))
		s.Expect(kept).To(HaveLen(1))
		s.Expect(s.start("import", kept[0]).ends(0)).To(ContainSubstring("1 new"))
	})
}
