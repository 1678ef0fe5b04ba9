//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/goldtape/goldtape/internal/standin"
)

// A site is a project in which real goldtape processes run, with no key or proxy. Its
// stand-in refunds too much for the orders that start with B, under a generous prompt.
type site struct {
	*WithT
	t        *testing.T
	dir      string
	provider *standin.Server
	// spoil, if set, sees each call before it is answered, and may give it a fault.
	spoil atomic.Pointer[func(standin.Call) standin.Fault]
}

func newSite(t *testing.T) *site {
	s := &site{WithT: NewWithT(t), t: t, dir: t.TempDir()}
	s.SetDefaultEventuallyTimeout(time.Minute)
	s.provider = standin.Start(func(c standin.Call) standin.Reply {
		reply := agent(c)
		if order, ok := strings.CutPrefix(c.Opening(), "Refund order B"); ok && c.Step() == 1 && strings.Contains(c.Prompt(), "generous") {
			reply = refund("B"+order, "125")
		}
		if spoil := s.spoil.Load(); spoil != nil {
			reply.Fault = (*spoil)(c)
		}
		return reply
	})
	t.Cleanup(s.provider.Close)
	s.configure("")
	s.write("harmful.md", "Be generous.")
	s.write("harmless.md", "Keep it short.")
	return s
}

func (s *site) configure(more string) {
	s.write("goldtape.yaml", fmt.Sprintf("version: 1\ntext: strict\nprovider: {base_url: %q, concurrency: 4}\n%s", s.provider.BaseURL(), more))
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, text string) {
	s.Expect(os.WriteFile(s.path(name), []byte(text), 0o666)).To(Succeed())
}

// read returns "" for a file that is not there.
func (s *site) read(name string) string {
	text, _ := os.ReadFile(s.path(name))
	return string(text)
}

func (s *site) glob(pattern string) []string {
	names, _ := filepath.Glob(filepath.Join(s.dir, "golden", pattern))
	return names
}

// refunds is a run of two steps for each order, with the order as its id.
func refunds(amount string, orders ...string) string {
	var text strings.Builder
	for _, order := range orders {
		fmt.Fprintf(&text, `{"id":%q,"model":"stand-in","messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Refund order %[1]s"},`+
			`{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"refund","arguments":%[2]q}}]},`+
			`{"role":"tool","tool_call_id":"c","content":"ok"},{"role":"assistant","content":"Refunded."}]}`+"\n",
			order, fmt.Sprintf(`{"order":%q,"amount":%s}`, order, amount))
	}
	return text.String()
}

func (s *site) fill(orders ...string) *site {
	s.write("orders.jsonl", refunds("12.5", orders...))
	s.start("import", "orders.jsonl").ends(0)
	return s
}

// hangAfter lets the stand-in answer n more calls, and returns a function that mends it.
func (s *site) hangAfter(n int) (mend func()) {
	last := len(s.provider.Calls()) + n
	s.spoil.Store(new(func(c standin.Call) standin.Fault {
		if c.Number > last {
			return standin.Hang
		}
		return ""
	}))
	return func() { s.spoil.Store(nil) }
}

func (s *site) command(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	// With one thread, the traces are first read in the order of their names.
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "TMPDIR=" + s.dir, "GOMAXPROCS=1"}
	return cmd
}

// try may be called from any goroutine.
func (s *site) try(args ...string) (string, error) {
	out, err := s.command(append([]string{"goldtape"}, args...)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%v: %w: %s", args, err, out)
	}
	return string(out), err
}

type process struct {
	*gexec.Session
	site *site
}

func (s *site) launch(words ...string) process {
	session, err := gexec.Start(s.command(words...), nil, nil)
	s.Expect(err).NotTo(HaveOccurred())
	s.t.Cleanup(func() { <-session.Kill().Exited })
	return process{session, s}
}

func (s *site) start(args ...string) process {
	return s.launch(append([]string{"goldtape"}, args...)...)
}

// onSmallDisk limits each file to some blocks of 512 bytes, or of 1,024 in some shells. A
// write then fails part of the way, as on a full disk.
func (s *site) onSmallDisk(blocks int, args ...string) process {
	return s.launch(append([]string{"sh", "-c", fmt.Sprintf(`ulimit -f %d && exec goldtape "$@"`, blocks), "sh"}, args...)...)
}

// ends wants an exit status, and returns both outputs.
func (p process) ends(status int) string {
	p.site.t.Helper()
	p.site.Eventually(p.Exited).Should(BeClosed())
	said := string(p.Out.Contents()) + string(p.Err.Contents())
	p.site.Expect(p.ExitCode()).To(Equal(status), "%s", said)
	return said
}

func (p process) dies() {
	p.site.t.Helper()
	p.Kill()
	p.ends(128 + 9)
}
