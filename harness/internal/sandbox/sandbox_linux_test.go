package sandbox_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/sandbox"
)

func TestSandbox(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sandbox")
}

func run(s sandbox.Spec, dir string, command ...string) (string, error) {
	var output bytes.Buffer
	s.Cmd, s.Mark = exec.Command(command[0], command[1:]...), "RUN="+dir
	s.Cmd.Dir, s.Cmd.Stdout, s.Cmd.Stderr = dir, &output, &output
	s.Cmd.WaitDelay = time.Second
	s.Env = func(address string) []string { return append(os.Environ(), "CALLER="+address, s.Mark) }
	box, err := sandbox.Start(s)
	if err != nil {
		return "", err
	}
	defer box.Close()
	go func() {
		_ = http.Serve(box.Listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "the caller") }))
	}()
	err = s.Cmd.Wait()
	box.Kill()
	return output.String(), err
}

var _ = DescribeTableSubtree("A program in the sandbox", func(kind sandbox.Kind) {
	var dir string
	var spec sandbox.Spec
	python := func(code string, args ...string) string {
		GinkgoHelper()
		output, err := run(spec, dir, append([]string{"python3", "-c", code}, args...)...)
		Expect(err).NotTo(HaveOccurred(), output)
		return output
	}
	BeforeEach(func() {
		if err := sandbox.Try(kind); err != nil {
			Skip(err.Error())
		}
		dir, spec = GinkgoT().TempDir(), sandbox.Spec{Kind: kind}
		Expect(os.WriteFile(filepath.Join(dir, "ledger"), []byte("one\n"), 0o644)).To(Succeed())
	})

	It("sees its own writes, which are then thrown away", func() {
		elsewhere := filepath.Join(GinkgoT().TempDir(), "mail")
		Expect(python(`
import contextlib, os, sqlite3, sys, tempfile
with open("ledger", "a") as f: f.write("two\n")
db = sqlite3.connect("shop.db"); db.execute("pragma journal_mode=wal"); db.execute("create table t (a)"); db.commit()
tempfile.TemporaryFile().write(b"x")
for path in sys.argv[1:]:
    with contextlib.suppress(OSError), open(path, "a") as f: f.write("sent\n")
print(open("ledger").read().split()[:2], end="")
os.remove("ledger")`, elsewhere, filepath.Join(dir, "ledger"))).To(Equal("['one', 'two']"))
		Expect(os.ReadFile(filepath.Join(dir, "ledger"))).To(BeEquivalentTo("one\n"))
		Expect(os.ReadDir(dir)).To(HaveLen(1))
		Expect(elsewhere).NotTo(BeAnExistingFile())
	})

	It("reaches its caller and the ports that it is given, and no other socket", func() {
		var reached atomic.Int64
		serve := func() *httptest.Server {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, reached.Add(1)) }))
			DeferCleanup(server.Close)
			return server
		}
		bank, database, socket := serve(), serve(), filepath.Join(dir, "socket")
		listener, err := net.Listen("unix", socket)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		spec.Ports = []int{database.Listener.Addr().(*net.TCPAddr).Port}
		Expect(python(`
import asyncio, os, socket, sys, urllib.request as u
asyncio.run(asyncio.sleep(0))
get = lambda url: u.build_opener(u.ProxyHandler({})).open(url).read().decode()
for reach in (lambda: get(os.environ["CALLER"]), lambda: get(sys.argv[1]), lambda: get(sys.argv[2]), lambda: socket.socket(socket.AF_UNIX).connect(sys.argv[3])):
    try: print(reach(), end=";")
    except OSError: print("refused", end=";")`, bank.URL, database.URL, socket)).To(Equal("the caller;refused;1;refused;"))
	})

	It("leaves no process behind", func() {
		// The daemon holds the pipe's other end for as long as it lives.
		read, write, err := os.Pipe()
		Expect(err).NotTo(HaveOccurred())
		spec.Cmd, spec.Mark = exec.Command("sh", "-c", "setsid sleep 600 &"), "RUN="+dir
		spec.Cmd.Dir, spec.Cmd.Stdout, spec.Env = dir, write, func(string) []string { return append(os.Environ(), spec.Mark) }
		box, err := sandbox.Start(spec)
		Expect(err).NotTo(HaveOccurred())
		defer box.Close()
		Expect(spec.Cmd.Wait()).To(Succeed())
		box.Kill()
		Expect(write.Close()).To(Succeed())
		Expect(io.ReadAll(read)).To(BeEmpty())
	})

	It("gives its exit status, and says if it cannot start", func() {
		Expect(run(spec, dir, "sh", "-c", "exit 7")).Error().To(MatchError("exit status 7"))
		Expect(run(spec, dir, "./missing")).Error().To(MatchError(ContainSubstring(syscall.ENOENT.Error())))
	})

	It("can be shown one folder's files in place of another's", func() {
		if kind != sandbox.Namespaces {
			Skip("only namespaces can")
		}
		spec.Shown, spec.Hidden = GinkgoT().TempDir(), dir
		Expect(os.WriteFile(filepath.Join(spec.Shown, "ledger"), []byte("old\n"), 0o644)).To(Succeed())
		Expect(run(spec, spec.Shown, "cat", filepath.Join(dir, "ledger"))).To(Equal("old\n"))
	})
}, Entry("of namespaces", sandbox.Namespaces), Entry("of Landlock", sandbox.Landlock))

// BenchmarkStart runs a program that does nothing, in each kind of sandbox and in none.
func BenchmarkStart(b *testing.B) {
	for _, kind := range []sandbox.Kind{sandbox.Off, sandbox.Namespaces, sandbox.Landlock} {
		b.Run(string(kind), func(b *testing.B) {
			dir := b.TempDir()
			for b.Loop() {
				if _, err := run(sandbox.Spec{Kind: kind}, dir, "true"); err != nil {
					b.Skip(err)
				}
			}
		})
	}
}
