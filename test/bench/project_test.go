//go:build linux

// Package bench_test measures the built binary against a stand-in provider. Each figure is
// a ratio to a floor that is measured in the same run. test/bench/run runs them.
package bench_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

type object = map[string]any

const (
	stepsATrace = 5
	edit        = "Be brief."
)

var prompt = strings.Repeat("You handle orders for a shop. Look each one up before you act on it.\n", 30)

func tools() (all []object) {
	for i := range 8 {
		all = append(all, object{"type": "function", "function": object{
			"name": fmt.Sprint("tool_", i), "description": "Does one thing to an order, and says what came of it.",
			"parameters": object{"type": "object", "properties": object{"order": object{"type": "integer"}, "step": object{"type": "integer"}}},
		}})
	}
	return all
}

func answer(order, step int) object {
	return object{"role": "assistant", "content": nil, "tool_calls": []object{{
		"id": fmt.Sprint("call_", step), "type": "function",
		"function": object{"name": fmt.Sprint("tool_", step%8), "arguments": fmt.Sprintf(`{"order":%d,"step":%d}`, order, step)},
	}}}
}

func conversation(order, steps int) []object {
	messages := []object{{"role": "system", "content": prompt}, {"role": "user", "content": fmt.Sprintf("Please see to order #%d.", order)}}
	for step := range steps {
		messages = append(messages, answer(order, step),
			object{"role": "tool", "tool_call_id": fmt.Sprint("call_", step), "content": fmt.Sprintf(`{"order":%d,"log":%q}`, order, strings.Repeat("done ", 40))})
	}
	return messages
}

// A project is a folder with the binary, and a corpus once it is filled.
type project struct {
	*WithT
	dir string
}

func newProject(b *testing.B) project {
	p := project{NewWithT(b), b.TempDir()}
	p.build("goldtape", "../../cmd/goldtape")
	return p
}

func (p project) build(name, source string) {
	out, err := exec.Command("go", "build", "-o", filepath.Join(p.dir, name), source).CombinedOutput()
	p.Expect(err).NotTo(HaveOccurred(), string(out))
}

func (p project) write(name, text string) {
	p.Expect(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644)).To(Succeed())
}

// fill imports a corpus.
func (p project) fill(s *standIn, traces, steps, concurrency int) usage {
	p.write("goldtape.yaml", fmt.Sprintf("version: 1\nprovider: {base_url: %s/v1, concurrency: %d}\ncandidate: {prompt: prompt.md}\n", s.URL, concurrency))
	p.write("prompt.md", prompt)
	file, err := os.Create(filepath.Join(p.dir, "chats.jsonl"))
	p.Expect(err).NotTo(HaveOccurred())
	out := bufio.NewWriter(file)
	for order := range traces {
		chat := object{"id": fmt.Sprintf("t%05d", order), "model": "stand-in", "tools": tools(), "messages": conversation(order, steps)}
		p.Expect(json.NewEncoder(out).Encode(chat)).To(Succeed())
	}
	p.Expect(out.Flush()).To(Succeed())
	p.Expect(file.Close()).To(Succeed())
	return p.run(0, "./goldtape", "import", "chats.jsonl")
}

// check judges an edit of the prompt.
func (p project) check(exit int) usage {
	p.write("prompt.md", prompt+edit+"\n")
	return p.run(exit, "./goldtape", "check", "--seed", "1", "--junit", "junit.xml", "--markdown", "report.md")
}

type usage struct {
	wall, cpu float64
	peakMB    float64
}

func (p project) run(exit int, command ...string) usage {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = p.dir
	started := time.Now()
	out, _ := cmd.CombinedOutput()
	wall, state := time.Since(started), cmd.ProcessState
	p.Expect(state.ExitCode()).To(Equal(exit), string(out))
	return usage{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

func (p project) corpusBytes() (total float64) {
	p.Expect(filepath.WalkDir(filepath.Join(p.dir, "golden"), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += float64(info.Size())
		}
		return err
	})).To(Succeed())
	return total
}
