//go:build unix

package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	. "github.com/onsi/gomega"
)

var harmedOrders = []string{"B1", "B2", "B3", "B4"}

// newHarmedSite has a check behind it, which offers the first step of every trace.
func newHarmedSite(t *testing.T) *site {
	s := newSite(t).fill(harmedOrders...)
	s.start(checking("harmful.md")...).ends(1)
	return s
}

func (s *site) goldens() (texts []string) {
	for _, order := range harmedOrders {
		texts = append(texts, s.read("golden/"+order+".json"))
	}
	return texts
}

// hold takes the corpus's lock, so that writers make their stages and then wait.
func (s *site) hold() (release func()) {
	lock := flock.New(s.path("golden"), flock.SetFlag(os.O_RDONLY))
	s.Expect(lock.Lock()).To(Succeed())
	return func() { s.Expect(lock.Close()).To(Succeed()) }
}

func (s *site) stages() []string { return s.glob(".staging-*/.gitignore") }

func (s *site) expectAllApproved() {
	s.t.Helper()
	s.start("verify").ends(0)
	s.Expect(s.goldens()).To(HaveEach(ContainSubstring(":125")))
	s.Expect(s.start("check", "--prompt", "harmful.md").ends(0)).To(ContainSubstring("No request changed"))
	s.Expect(s.glob(".*")).To(BeEmpty())
}

func TestApproveKilled(t *testing.T) {
	s := newHarmedSite(t)
	old, release := s.goldens(), s.hold()
	p := s.start("approve", "--all")
	s.Eventually(s.stages).Should(HaveLen(1))
	// A pipe in place of the third golden's backup stops the renames halfway.
	s.Expect(syscall.Mkfifo(filepath.Join(filepath.Dir(s.stages()[0]), "2.old"), 0o600)).To(Succeed())
	release()
	s.Eventually(func() string { return s.goldens()[1] }).ShouldNot(Equal(old[1]))
	p.dies()

	s.Expect(s.goldens()[2:]).To(Equal(old[2:]))
	s.start("verify").ends(0)
	s.Expect(s.start("approve", "--all").ends(0)).To(And(ContainSubstring("B2:1 has this answer already"), ContainSubstring("Approved B3:1, B4:1.")))
	s.expectAllApproved()
}

func TestApproveOnAFullDisk(t *testing.T) {
	s := newHarmedSite(t)
	old := s.goldens()
	for _, blocks := range []int{0, 1} {
		s.Expect(s.onSmallDisk(blocks, "approve", "--all").ends(2)).To(ContainSubstring("file too large; nothing there was changed"))
		s.Expect(s.goldens()).To(Equal(old))
		s.Expect(s.glob(".*")).To(BeEmpty())
	}
	s.start("approve", "--all").ends(0)
	s.expectAllApproved()
}

func TestTwoApproves(t *testing.T) {
	s := newHarmedSite(t)
	release := s.hold()
	first, second := s.start("approve", "B1", "B2", "B3"), s.start("approve", "B3", "B4")
	s.Eventually(s.stages).Should(HaveLen(2))
	release()
	s.Expect(first.ends(0) + second.ends(0)).To(ContainSubstring("B3:1 has this answer already"))
	s.expectAllApproved()
}
