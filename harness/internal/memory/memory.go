// Package memory keeps the baseline's latest answers from one run to the next. They only steer
// a run, so a file that is lost, damaged or overwritten by another run costs calls and no more.
// It imports only the module's internal packages.
package memory

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

const (
	// Answers is how many are kept of a step.
	Answers = 10
	// maxFile bounds one trace's file, and maxBytes all of them.
	maxFile, maxBytes = 4 << 20, 64 << 20
)

// A Step names what answers are of. Digest covers the golden and the baseline's request, so that
// no answer outlives either.
type Step struct {
	Trace  string
	Number int
	Digest string
}

// remembered is a trace's file, by step.
type remembered map[int]entry

type entry struct {
	Digest  string          `json:"digest"`
	Answers []wire.Response `json:"answers"`
}

// A Memory is safe for concurrent use. What is added to it is recalled only by later runs.
type Memory struct {
	dir   string
	mu    sync.Mutex
	added map[Step][]wire.Response
}

// Open reads nothing yet.
func Open(dir string) *Memory { return &Memory{dir: dir, added: map[Step][]wire.Response{}} }

func (m *Memory) path(trace string) string {
	return filepath.Join(m.dir, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(trace))))
}

func (m *Memory) read(trace string) remembered {
	var steps remembered
	info, err := os.Lstat(m.path(trace))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return remembered{}
	}
	if data, err := os.ReadFile(m.path(trace)); err != nil || jsonx.Unmarshal(data, &steps) != nil || steps == nil {
		return remembered{}
	}
	return steps
}

func (r remembered) answers(s Step) []wire.Response {
	if r[s.Number].Digest != s.Digest {
		return nil
	}
	return latest(slices.DeleteFunc(r[s.Number].Answers, func(a wire.Response) bool { return a.Messages == nil }))
}

func latest(answers []wire.Response) []wire.Response { return answers[max(0, len(answers)-Answers):] }

// Recall returns a step's answers, the oldest first.
func (m *Memory) Recall(s Step) []wire.Response { return m.read(s.Trace).answers(s) }

// Add keeps an answer until Save.
func (m *Memory) Add(s Step, answer wire.Response) {
	answer.Usage = wire.Usage{}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.added[s] = latest(append(m.added[s], answer))
}

// Save follows the last Add. It replaces each file whole, so a kill leaves the old one or the new.
func (m *Memory) Save() error {
	if len(m.added) == 0 {
		return nil
	}
	if err := os.MkdirAll(m.dir, 0o755); err != nil {
		return err
	}
	byTrace := map[string][]Step{}
	for s := range m.added {
		byTrace[s.Trace] = append(byTrace[s.Trace], s)
	}
	for trace, steps := range byTrace {
		all := m.read(trace)
		for _, s := range steps {
			all[s.Number] = entry{s.Digest, latest(append(all.answers(s), m.added[s]...))}
		}
		if data := jsonx.Marshal(all); len(data) <= maxFile {
			if err := m.replace(m.path(trace), data); err != nil {
				return err
			}
		}
	}
	m.prune()
	return nil
}

// replace does not wait for the disk, which would cost more than the file is worth.
func (m *Memory) replace(path string, data []byte) error {
	temporary := fmt.Sprintf("%s.%x", path, rand.Uint64())
	if err := os.WriteFile(temporary, data, 0o644); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// prune removes the oldest files beyond maxBytes, and so in the end those that a kill has left.
func (m *Memory) prune() {
	entries, _ := os.ReadDir(m.dir)
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, file := range files {
		if size += file.Size(); size > maxBytes {
			_ = os.Remove(filepath.Join(m.dir, file.Name()))
		}
	}
}
