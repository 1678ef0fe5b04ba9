package corpus_test

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

func TestCorpus(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "corpus")
}

func must[T any](v T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return v
}

func each(traces ...*corpus.Trace) iter.Seq2[*corpus.Trace, error] {
	return func(yield func(*corpus.Trace, error) bool) {
		for _, t := range traces {
			if !yield(t, nil) {
				return
			}
		}
	}
}

func collect(traces iter.Seq2[*corpus.Trace, error]) (all []*corpus.Trace, err error) {
	for t, err := range traces {
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}

func say(role, text string) jsontext.Value {
	return fmt.Appendf(nil, `{"role":%q,"content":%s}`, role, jsonx.Quote(text))
}

func list(values ...jsontext.Value) []jsontext.Value { return values }

var policy = "You serve {{customer}}.\n" + strings.Repeat("Follow the returns handbook, and stay polite.\n", 130)

// refund is a run of tool calls and a last reply, under a 6 KB prompt.
func refund(id string, steps int) *corpus.Trace {
	t := &corpus.Trace{ID: id}
	r := corpus.Request{API: wire.Chat, Model: "stand-in", System: say("system", strings.Replace(policy, "{{customer}}", id, 1))}
	r.Tools = fmt.Appendf(nil, `[{"type":"function","function":{"name":"get_order","description":%q}}]`, strings.Repeat("Looks up. ", 60))
	messages := append(make([]jsontext.Value, 0, 2*steps+1), say("user", "My order arrived damaged, please refund it."))
	for n := range steps {
		reply := fmt.Appendf(nil, `{"role":"assistant","content":null,"tool_calls":[{"id":"c%d","type":"function","function":{"name":"get_order","arguments":"{\"id\":\"A-%d\",\"amount\":10.5}"}}]}`, n, n)
		if n == steps-1 {
			reply = say("assistant", "I refunded $10.50 <today> & closed it.")
		}
		r.Messages = messages
		t.Steps = append(t.Steps, corpus.Step{Request: r, Response: corpus.Response{Messages: list(reply)}, Template: policy, Vars: map[string]string{"customer": id}})
		messages = append(messages, reply, fmt.Appendf(nil, `{"role":"tool","tool_call_id":"c%d","content":"{\"ok\":true,\"status\":\"delivered\"}"}`, n))
	}
	return t
}

func write(path, content string) string {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(path), 0o777)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content), 0o666)).To(Succeed())
	return path
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// snapshot holds every file and folder under dir.
func snapshot(dir string) map[string]string {
	files := map[string]string{}
	Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		files[name] = ""
		if err == nil && !entry.IsDir() {
			files[name] = read(filepath.Join(dir, name))
		}
		return err
	})).To(Succeed())
	return files
}

func BenchmarkLoad(b *testing.B) {
	for _, steps := range []int{5, 200, 2000} {
		b.Run(fmt.Sprint(steps, "steps"), func(b *testing.B) {
			dir := b.TempDir()
			c := corpus.Open(dir)
			if _, err := c.Add(each(refund("T1", steps)), false); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.Load(filepath.Join(dir, "T1.json")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkAdd(b *testing.B) {
	for _, size := range []struct{ traces, steps int }{{20000, 5}, {1, 200}, {1, 2000}} {
		b.Run(fmt.Sprintf("%dx%d", size.traces, size.steps), func(b *testing.B) {
			for b.Loop() {
				_, err := corpus.Open(b.TempDir()).Add(func(yield func(*corpus.Trace, error) bool) {
					for n := 0; n < size.traces && yield(refund(fmt.Sprint("T", n), size.steps), nil); {
						n++
					}
				}, false)
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
