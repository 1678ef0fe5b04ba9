// Package install_test installs goldtape outside the checkout, in the two ways that
// docs/how-to/install.md gives, and runs a check with it.
package install_test

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/standin"
)

const module, tag = "github.com/goldtape/goldtape", "v0.0.1-test"

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "installing")
}

// A shell is a folder and an environment to run programs in.
type shell struct {
	dir string
	env []string
}

func (s shell) exits(status int, program string, args ...string) string {
	GinkgoHelper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, s.env, &stderr
	out, err := cmd.Output()
	Expect(cmd.ProcessState.ExitCode()).To(Equal(status), "%s: %v\n%s%s", cmd, err, out, &stderr)
	return strings.TrimSpace(string(out))
}

func (s shell) run(program string, args ...string) string {
	GinkgoHelper()
	return s.exits(0, program, args...)
}

func read(path ...string) string {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join(path...))
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// agent is a stand-in model for the project of the command's tests. A generous prompt breaks one refund.
func agent(call standin.Call) standin.Reply {
	if call.Step() > 1 {
		return standin.Reply{Text: "Refunded."}
	}
	order, amount := strings.TrimPrefix(call.Opening(), "Refund order "), 12.5
	if order == "B2" && strings.Contains(call.Prompt(), "generous") {
		amount = 125
	}
	return standin.Calling("refund", fmt.Sprintf(`{"order":%q,"amount":%v}`, order, amount))
}

// works gives the binary no PATH and an empty home, and returns the commit that it names.
func works(binary string) (commit string) {
	provider := standin.Start(agent)
	DeferCleanup(provider.Close)
	user := shell{GinkgoT().TempDir(), []string{"HOME=" + GinkgoT().TempDir()}}
	Expect(os.CopyFS(user.dir, os.DirFS("../../cmd/goldtape/testdata/project"))).To(Succeed())

	user.run(binary, "import", "chats.jsonl")
	Expect(user.run(binary, "check", "--base-url", provider.BaseURL(), "--prompt", "harmless.md")).To(ContainSubstring("No regression"))
	Expect(user.exits(1, binary, "check", "--base-url", provider.BaseURL(), "--prompt", "harmful.md", "--junit", "junit.xml", "--html", "report.html")).
		To(ContainSubstring("bob step 1: regressed"))
	Expect(read(user.dir, "junit.xml")).To(ContainSubstring("<failure"))
	Expect(read(user.dir, "report.html")).To(ContainSubstring("<script"))

	var stamp struct{ Version, Commit string }
	Expect(json.Unmarshal([]byte(user.run(binary, "version", "--json")), &stamp)).To(Succeed())
	Expect(stamp.Version).To(Equal(tag))
	return stamp.Commit
}

var _ = DescribeTable("release.sh refuses", func(args ...string) {
	out := filepath.Join(GinkgoT().TempDir(), "out")
	shell{}.exits(2, "../../.ci/release.sh", append([]string{args[0], out}, args[1:]...)...)
	Expect(out).NotTo(BeAnExistingFile())
},
	Entry("a version with no v", "1.2.3"), Entry("a version with a linker flag in it", "v1.2.3 -X a=b"), Entry("a target with no arch", "v1.2.3", "linux"),
)

var _ = Describe("goldtape, installed outside the checkout,", func() {
	var (
		checkout string
		outside  shell
	)
	BeforeEach(func() {
		if os.Getenv("GOLDTAPE_TEST_INSTALL") == "" {
			Skip("it compiles everything once more; set GOLDTAPE_TEST_INSTALL=1")
		}
		var err error
		checkout, err = filepath.Abs("../..")
		Expect(err).NotTo(HaveOccurred())
		outside = shell{GinkgoT().TempDir(), os.Environ()}
	})

	It("works from a release's archive", func() {
		archive := outside.run(filepath.Join(checkout, ".ci/release.sh"), tag, "downloads", runtime.GOOS+"/"+runtime.GOARCH)
		Expect(read(outside.dir, "downloads/checksums.txt")).To(Equal(fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(archive))), filepath.Base(archive))))
		outside.run("tar", "-xzf", archive)
		Expect(read(outside.dir, "LICENSE")).To(Equal(read(checkout, "LICENSE")))
		Expect(read(outside.dir, "THIRD_PARTY_LICENSES")).To(ContainSubstring("github.com/spf13/cobra"))

		binary := filepath.Join(outside.dir, "goldtape")
		Expect(strings.Contains(read(binary), filepath.Join(checkout, "harness"))).To(BeFalse(), "the binary holds the checkout's path")
		if runtime.GOOS == "linux" {
			file, err := elf.Open(binary)
			Expect(err).NotTo(HaveOccurred())
			defer file.Close()
			Expect(file.ImportedLibraries()).To(BeEmpty())
		}
		Expect(works(binary)).To(Equal(outside.run("git", "-C", checkout, "rev-parse", "HEAD")))
	})

	It("works from `go install module@version`, with a local git URL", func() {
		repository, modules := filepath.Join(outside.dir, "repository"), outside.run("go", "env", "GOMODCACHE")
		config := filepath.Join(outside.dir, "gitconfig")
		rules := fmt.Sprintf("[user]\nname = test\nemail = test@example.com\n[url %q]\ninsteadOf = https://%s\n", "file://"+repository, module)
		Expect(os.WriteFile(config, []byte(rules), 0o644)).To(Succeed())
		// Git may use only files, and the libraries come only from the module cache. A cache of
		// its own keeps the test's tag out of that one, and the flags reuse the release's compiling.
		outside.env = append(outside.env, "GIT_CONFIG_GLOBAL="+config, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
			"GOPROXY=file://"+filepath.Join(modules, "cache/download"), "GONOPROXY="+module, "GOSUMDB=off", "GOTOOLCHAIN=local",
			"GOMODCACHE="+filepath.Join(outside.dir, "modules"), "GOBIN="+outside.dir, "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0")

		outside.run("git", "init", "--quiet", "--bare", repository)
		for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message", "Release"}, {"tag", tag}} {
			shell{checkout, outside.env}.run("git", append([]string{"--git-dir", repository, "--work-tree", checkout}, args...)...)
		}
		outside.run("go", "install", module+"/cmd/goldtape@"+tag)
		works(filepath.Join(outside.dir, "goldtape"))
	})
})
