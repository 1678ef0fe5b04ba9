package config_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/yamltree"
)

// FuzzConfig wants every problem to name a line, and a tree with none to be valid JSON.
func FuzzConfig(f *testing.F) {
	f.Add([]byte("version: 1\n" + everyKey))
	f.Add([]byte("version: 1\ntools:\n  a: &read {effect: read}\n  b: {<<: *read, was: c}\ncandidate:\n  params: {n: [0x1F, .5, !!str 1, ~]}\n"))
	path := filepath.Join(f.TempDir(), config.FileName)
	f.Fuzz(func(t *testing.T, text []byte) {
		g := NewWithT(t)
		root, problems := yamltree.Parse(text)
		if len(problems) == 0 {
			value, more := root.JSON()
			g.Expect(value.IsValid(jsonx.Lenient)).To(BeTrue(), "%s", value)
			problems = more
		}
		for _, p := range problems {
			g.Expect(p.Line).To(And(BeNumerically(">=", 1), BeNumerically("<=", len(text)+1)))
		}
		g.Expect(os.WriteFile(path, text, 0o600)).To(Succeed())
		if c, err := config.Load(path); err != nil {
			g.Expect(err.Error()).To(MatchRegexp(`^goldtape\.yaml:[1-9]\d*: \S`))
		} else {
			g.Expect(c.Gate.FalseAlarm).To(And(BeNumerically(">", 0), BeNumerically("<", 1)))
			g.Expect(c.Provider.Concurrency).To(BeNumerically(">", 0))
		}
	})
}
