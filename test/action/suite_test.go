// Package action_test runs the steps of .github/actions/goldtape on an emulated runner,
// against stand-ins for the provider and for GitHub's API.
package action_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestAction(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the emulated runner is a POSIX one")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "the Action")
}

var (
	actionPath string
	// temp is every job's RUNNER_TEMP, since a cache is restored only to the path that it was saved from.
	temp string
	// baseEnv holds no key and no proxy.
	baseEnv []string
	// built is the cache that the Action's own build left, and goldtape the binary in it.
	built    cache
	goldtape string
)

// The first job builds the binary, as on a cold cache. It has no checkout, so it ends there.
var _ = BeforeSuite(func() {
	var err error
	actionPath, err = filepath.Abs("../../.github/actions/goldtape")
	Expect(err).NotTo(HaveOccurred())
	temp = GinkgoT().TempDir()
	baseEnv = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + GinkgoT().TempDir(), "GOPROXY=off", "HF_HUB_OFFLINE=1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(temp), "GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	// With the caches and settings that built this test, the build is little more than a link under -trimpath.
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "CGO_ENABLED", "GOROOT"} {
		value, err := exec.Command("go", "env", name).Output()
		Expect(err).NotTo(HaveOccurred())
		if name == "GOROOT" {
			baseEnv[0] = fmt.Sprintf("PATH=%s/bin:%s", strings.TrimSpace(string(value)), os.Getenv("PATH"))
		} else {
			baseEnv = append(baseEnv, name+"="+strings.TrimSpace(string(value)))
		}
	}

	fetchSource()

	store := &services{artifacts: GinkgoT().TempDir()}
	first := newJob(store, GinkgoT().TempDir(), event{name: "schedule", ref: "refs/heads/main"})
	first.use(nil)
	Expect(first.ran).To(ContainElement("Build the binary"))
	Expect(first.failed).To(BeTrue())
	Expect(first.summary).To(ContainSubstring("actions/checkout"), first.log)
	Expect(store.caches).To(HaveLen(1))
	built = store.caches[0]
	goldtape = filepath.Join(GinkgoT().TempDir(), "goldtape")
	copyPath(first.outputs["binary"], goldtape)
})

// fetchSource gets the modules that the offline build needs. It opens goldtape's own
// folders too, or `go test` would keep a cached pass after they change.
func fetchSource() {
	GinkgoHelper()
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if .Main}}{{$.Dir}}{{end}}{{end}}", "../../cmd/goldtape")
	list.Stderr = GinkgoWriter
	folders, err := list.Output()
	Expect(err).NotTo(HaveOccurred())
	for folder := range strings.Lines(string(folders)) {
		Expect(os.ReadDir(strings.TrimSpace(folder))).NotTo(BeEmpty())
	}
}

func read(path ...string) string {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join(path...))
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func write(text string, path ...string) string {
	GinkgoHelper()
	file := filepath.Join(path...)
	Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
	Expect(os.WriteFile(file, []byte(text), 0o755)).To(Succeed())
	return file
}

// sh runs a script that must succeed, with goldtape on its PATH.
func sh(dir, format string, args ...any) string {
	GinkgoHelper()
	out, err := bash(dir, nil, fmt.Sprintf("PATH=%q:$PATH\n", filepath.Dir(goldtape))+fmt.Sprintf(format, args...))
	Expect(err).NotTo(HaveOccurred(), out)
	return strings.TrimSpace(out)
}
