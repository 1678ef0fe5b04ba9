package config_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
)

func TestConfig(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "config")
}

func save(name, text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

// load puts the version first, so the text starts at line 2.
func load(text string) (*config.Config, error) {
	return config.Load(save(config.FileName, "version: 1\n"+text))
}

func loaded(text string) *config.Config {
	GinkgoHelper()
	c, err := load(text)
	Expect(err).NotTo(HaveOccurred())
	return c
}

const everyKey = `corpus: traces
provider:
  base_url: http://127.0.0.1:8080/v1
  api_key_env: MY_KEY
  concurrency: 4
  timeout: 1.5
  tries: 6
  headers: {X-Team: "${TEAM}"}
candidate:
  prompt: system.md
  user: user.md
  vars: {release: 1.0, none: ""}
  model: 1.10
  params: {seed: 123456789012345678901234567890, top_p: 0.10000000000000000001, stop: null}
  tools: tools.yaml
text: {scorer: tolerance, threshold: 0.7}
tool_errors: ^Error
tools:
  get_*: {effect: read}
  refund:
    effect: write
    was: issue_refund
    args:
      $.amount: {abs: 0.01}
output:
  $.tags: unordered
gate:
  false_alarm: 0.02
  max_calls: 5_000
  min_guarded: 0
  steady: 0.1
  unsteady: .4
  thin_harm: 3e-2
  placebo: "No. {{id}}"
  allow_unchecked: True
`

func BenchmarkLoad(b *testing.B) {
	path := filepath.Join(b.TempDir(), config.FileName)
	if err := os.WriteFile(path, []byte("version: 1\n"+everyKey), 0o600); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := config.Load(path); err != nil {
			b.Fatal(err)
		}
	}
}
