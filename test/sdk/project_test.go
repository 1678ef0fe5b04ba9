package sdk_test

import (
	"context"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

// dummyKey has no provider's shape, so no built-in pattern hides it.
const dummyKey = "dummy-4f1c9be07a52d368"

// quiet switches off the SDKs' telemetry and tracing.
var quiet = []string{
	"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "LANGCHAIN_TRACING_V2=false", "OTEL_SDK_DISABLED=true", "DO_NOT_TRACK=1",
}

// A project is a user's folder, with a stand-in for every provider. It ends with its spec.
type project struct {
	dir   string
	model *standin.Server
	env   []string
}

// newProject writes a config for an agent's command. Settings are more top-level keys.
func newProject(command []string, answer func(standin.Call) standin.Reply, settings map[string]any) *project {
	p := &project{dir: GinkgoT().TempDir(), model: standin.Start(answer)}
	DeferCleanup(p.model.Close)
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer GinkgoRecover()
		w.WriteHeader(http.StatusForbidden)
		Fail("a request tried to leave the machine, for " + r.Host)
	}))
	DeferCleanup(outside.Close)

	// Nothing else is inherited, so the machine's own keys and endpoints play no part.
	p.env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.dir, "PYTHONUTF8=1",
		"HTTP_PROXY=" + outside.URL, "HTTPS_PROXY=" + outside.URL, "NO_PROXY=127.0.0.1",
		"OPENAI_BASE_URL=" + p.model.BaseURL(), "ANTHROPIC_BASE_URL=" + p.model.URL, "GOOGLE_GEMINI_BASE_URL=" + p.model.URL,
		"OPENAI_API_KEY=" + dummyKey, "ANTHROPIC_API_KEY=" + dummyKey, "GEMINI_API_KEY=" + dummyKey,
	}, quiet...)
	var passed []string
	for _, entry := range quiet {
		name, _, _ := strings.Cut(entry, "=")
		passed = append(passed, name)
	}
	config := map[string]any{
		"version": 1, "text": "strict",
		"agent": map[string]any{"command": command, "env": passed},
		"tools": map[string]any{"get_order": map[string]any{"effect": "read"}},
	}
	maps.Copy(config, settings)
	p.write("goldtape.yaml", string(jsonx.Marshal(config)))
	return p
}

func (p *project) write(name, text string) {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644)).To(Succeed())
}

// files returns the text of every file in the project, by its path there.
func (p *project) files() map[string]string {
	GinkgoHelper()
	files, root := map[string]string{}, os.DirFS(p.dir)
	Expect(fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(root, path)
		files[path] = string(text)
		return err
	})).To(Succeed())
	return files
}

// goldtape runs the binary, expects an exit status, and returns the standard output.
func (p *project) goldtape(ctx context.Context, status int, args ...string) string {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, built("goldtape")[0], args...)
	cmd.Dir, cmd.Env, cmd.Stderr = p.dir, p.env, GinkgoWriter
	// An interrupt lets goldtape end the agent too.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	out, err := cmd.Output()
	Expect(cmd.ProcessState.ExitCode()).To(Equal(status), "goldtape %s: %v\n%s", args[0], err, out)
	return string(out)
}

func decode[T any](text string) (v T) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(text), &v)).To(Succeed(), text)
	return v
}

// A step is as `show --json` prints it.
type step struct {
	Text  string `json:"text"`
	Calls []call `json:"tool_calls"`
}

type call struct {
	Name      string            `json:"name"`
	Arguments map[string]string `json:"arguments"`
	Result    string            `json:"result"`
}

func (p *project) show(ctx context.Context, id string) []step {
	GinkgoHelper()
	return decode[struct {
		Steps []step `json:"steps"`
	}](p.goldtape(ctx, 0, "show", "--json", id)).Steps
}

// A checked trace is as `check --json` prints it.
type checked struct {
	FirstDivergence int `json:"first_divergence"`
	Steps           []struct {
		Verdict string `json:"verdict"`
	} `json:"steps"`
}

// check runs the gate on a corpus of one trace.
func (p *project) check(ctx context.Context, status int) (verdicts []string, firstDivergence int) {
	GinkgoHelper()
	traces := decode[struct {
		Traces []checked `json:"traces"`
	}](p.goldtape(ctx, status, "check", "--json")).Traces
	Expect(traces).To(HaveLen(1))
	for _, s := range traces[0].Steps {
		verdicts = append(verdicts, s.Verdict)
	}
	return verdicts, traces[0].FirstDivergence
}
