// Package hooks_test runs vectors.json against each language's hooks, as a scripted goldtape.
package hooks_test

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	. "github.com/onsi/gomega/gstruct"
)

//go:embed vectors.json
var vectorsFile []byte

type vector struct {
	Name, Mode, Address, Stderr string
	Program                     json.RawMessage
	Exchanges                   []exchange
	Output                      []any
	Exit                        int
}

type exchange struct {
	Path, Text string
	Request    any
	Answer     json.RawMessage
	Status     int
	Drop       bool
}

func TestHooks(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "hooks")
}

var goDriver = sync.OnceValues(func() (string, error) { return gexec.Build("./go/internal/driver", "-buildvcs=false") })

// The interpreter itself, since a version manager's shim takes longer than a vector does.
var python = sync.OnceValues(func() (string, error) {
	path, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	return string(path), err
})

func node() (string, error) { return exec.LookPath("node") }

var _ = AfterSuite(gexec.CleanupBuildArtifacts)

var _ = DescribeTableSubtree("the vectors", func(find func() (string, error), args ...string) {
	var vectors []vector
	if err := exact(bytes.NewReader(vectorsFile)).Decode(&vectors); err != nil {
		panic(err)
	}
	for _, v := range vectors {
		It(v.Name, func(ctx SpecContext) {
			program, err := find()
			if errors.Is(err, exec.ErrNotFound) {
				Skip(err.Error())
			}
			Expect(err).NotTo(HaveOccurred())
			v.check(ctx, program, args)
		}, SpecTimeout(5*time.Minute))
	}
},
	Entry("in Go", goDriver),
	Entry("in Python", python, "-S", "python/tests/driver.py"),
	Entry("in async Python", python, "-S", "python/tests/driver.py", "async"),
	Entry("in TypeScript", node, "typescript/test/driver.mjs"),
	Entry("in async TypeScript", node, "typescript/test/driver.mjs", "async"),
)

func (v vector) check(ctx context.Context, program string, args []string) {
	script := &script{exchanges: v.Exchanges}
	server := httptest.NewServer(script)
	defer server.Close()
	// A request that went by way of this proxy would show in the script, with a whole URL for its path.
	env := append(os.Environ(), "PYTHONPATH=python/src", "GOLDTAPE_HOOKS=", "GOLDTAPE_REPLAY=",
		"http_proxy="+server.URL, "HTTP_PROXY="+server.URL, "no_proxy=", "NO_PROXY=", "NODE_USE_ENV_PROXY=1")
	if v.Mode != "off" && v.Address != "none" {
		env = append(env, "GOLDTAPE_HOOKS="+server.URL+"/secret")
	}
	if v.Mode == "replay" {
		env = append(env, "GOLDTAPE_REPLAY=1")
	}
	if v.Address == "closed" {
		server.Close()
	}

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, bytes.NewReader(v.Program), &stdout, &stderr
	err := cmd.Run()
	Expect(cmd.ProcessState.ExitCode()).To(Equal(v.Exit), "%v: %s", err, &stderr)
	if v.Stderr == "" {
		Expect(stderr.String()).NotTo(ContainSubstring("goldtape"))
	} else {
		Expect(stderr.String()).To(ContainSubstring(v.Stderr))
	}

	var output, requests []any
	for lines := exact(&stdout); lines.More(); {
		var line any
		Expect(lines.Decode(&line)).To(Succeed())
		output = append(output, line)
	}
	// Each driver says this from an exit handler, which must not run when the hooks fail closed.
	if v.Exit == 0 {
		v.Output = append(v.Output, map[string]any{"finished": true})
	}
	Expect(output).To(like(v.Output))
	for _, e := range v.Exchanges {
		requests = append(requests, []any{"/secret" + e.Path, e.Request})
	}
	server.Close()
	Expect(script.heard).To(like(requests))
}

// A script answers requests in order, whatever they are.
type script struct {
	mu        sync.Mutex
	exchanges []exchange
	heard     []any
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var body any
	if err := exact(r.Body).Decode(&body); err != nil {
		body = err.Error()
	}
	s.heard = append(s.heard, []any{r.RequestURI, body})
	if len(s.heard) > len(s.exchanges) || s.exchanges[len(s.heard)-1].Drop {
		panic(http.ErrAbortHandler)
	}
	e := s.exchanges[len(s.heard)-1]
	w.Header().Set("Location", r.URL.Path)
	w.WriteHeader(cmp.Or(e.Status, http.StatusOK))
	_, _ = io.WriteString(w, cmp.Or(e.Text, string(e.Answer)))
}

func exact(r io.Reader) *json.Decoder {
	d := json.NewDecoder(r)
	d.UseNumber()
	return d
}

// like matches a JSON value digit for digit. "<any>" stands for anything but null.
func like(want any) OmegaMatcher {
	switch want := want.(type) {
	case nil:
		return BeNil()
	case []any:
		var items []any
		for _, item := range want {
			items = append(items, like(item))
		}
		return And(HaveLen(len(want)), HaveExactElements(items...))
	case map[string]any:
		keys := Keys{}
		for key, item := range want {
			keys[key] = like(item)
		}
		return MatchAllKeys(keys)
	}
	if want == "<any>" {
		return Not(BeNil())
	}
	return Equal(want)
}
