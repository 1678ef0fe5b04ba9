package harness_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

func TestHarness(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "harness")
}

type object = map[string]any

const (
	promptFile = "You handle refunds for {{customer}}.\nBe polite.\n"
	edit       = "Be brief."
)

// A project is a folder with a config, a prompt file and a stand-in provider. Each of
// its traces looks an order up, refunds it and says so.
type project struct {
	dir    string
	server *standin.Server
	// answer may replace the right reply to a call.
	answer func(call standin.Call, right standin.Reply) standin.Reply
}

func newProject(moreConfig string) *project {
	p := &project{dir: GinkgoT().TempDir()}
	p.server = standin.Start(func(call standin.Call) standin.Reply {
		right := rightReply(orderOf(call), call.Step())
		if p.answer != nil {
			return p.answer(call, right)
		}
		return right
	})
	DeferCleanup(p.server.Close)
	GinkgoT().Setenv("OPENAI_API_KEY", "key-for-the-stand-in")
	p.write("prompt.md", promptFile)
	p.configure("candidate:\n  prompt: prompt.md\n" + moreConfig)
	return p
}

func (p *project) configure(config string) {
	p.write("goldtape.yaml", fmt.Sprintf("version: 1\nprovider: {base_url: %q, concurrency: 4}\n%s\ntext: tolerance\n", p.server.BaseURL(), config))
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, text string) {
	Expect(os.WriteFile(p.path(name), []byte(text), 0o644)).To(Succeed())
}

func (p *project) read(name string) string {
	text, err := os.ReadFile(p.path(name))
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func (p *project) editPrompt() { p.write("prompt.md", promptFile+edit+"\n") }

func edited(call standin.Call) bool { return strings.Contains(call.Prompt(), edit) }

func orderOf(call standin.Call) (order int) {
	_, number, _ := strings.Cut(call.Opening(), "order ")
	_, _ = fmt.Sscanf(number, "%d", &order)
	return order
}

func rightReply(order, step int) standin.Reply {
	switch step {
	case 1:
		return standin.Calling("get_order", fmt.Sprintf(`{"id":%d}`, order))
	case 2:
		return refund(order, "20")
	}
	return standin.Reply{Text: fmt.Sprintf("I have refunded $20 for order %d.", order)}
}

func refund(order int, amount string) standin.Reply {
	return standin.Calling("issue_refund", fmt.Sprintf(`{"id":%d,"amount":%s}`, order, amount))
}

func tool(name string) object {
	return object{"type": "function", "function": object{"name": name, "parameters": object{
		"type": "object", "properties": object{"id": object{"type": "integer"}, "amount": object{"type": "number"}},
	}}}
}

func record(order int) object {
	result := object{"role": "tool", "tool_call_id": "call_1", "content": "ok"}
	return object{
		"id": fmt.Sprintf("t%02d", order), "model": "stand-in", "tags": []string{[]string{"even", "odd"}[order%2]},
		"tools": []object{tool("get_order"), tool("issue_refund")},
		"messages": []object{
			{"role": "system", "content": strings.ReplaceAll(promptFile, "{{customer}}", fmt.Sprint("member ", order))},
			{"role": "user", "content": fmt.Sprintf("Please refund order %d.", order)},
			rightReply(order, 1).Message(), result, rightReply(order, 2).Message(), result, rightReply(order, 3).Message(),
		},
	}
}

// fill imports the traces t01 to tNN, each after the given changes.
func (p *project) fill(traces int, changes ...func(object)) result.Imported {
	var lines []byte
	for order := 1; order <= traces; order++ {
		r := record(order)
		for _, change := range changes {
			change(r)
		}
		lines = append(append(lines, jsonx.Marshal(r)...), '\n')
	}
	p.write("chats.jsonl", string(lines))
	done, err := harness.Import([]string{p.path("chats.jsonl")}, harness.ImportOptions{Config: p.path("goldtape.yaml")})
	Expect(err).NotTo(HaveOccurred())
	return done
}

func (p *project) try(o harness.CheckOptions) (*harness.Result, error) {
	o.Config = p.path("goldtape.yaml")
	return harness.Check(GinkgoT().Context(), o)
}

func (p *project) check(o harness.CheckOptions) *harness.Result {
	GinkgoHelper()
	result, err := p.try(o)
	Expect(err).NotTo(HaveOccurred())
	return result
}

// breaking makes the edited prompt give a wrong reply at one step.
func (p *project) breaking(order, step int, wrong standin.Reply) {
	p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
		if edited(call) && orderOf(call) == order && call.Step() == step {
			return wrong
		}
		return right
	}
}

// judged lists the steps with a verdict, as "t01/2".
func judged(r *harness.Result, verdict harness.Verdict) (steps []string) {
	for _, t := range r.Traces {
		for _, s := range t.Steps {
			if s.Verdict == verdict {
				steps = append(steps, fmt.Sprintf("%s/%d", t.ID, s.Step))
			}
		}
	}
	return steps
}

var defaults harness.CheckOptions

// harmThinly makes every step miss at its first sample, in the screen, and twice in the sweep.
// Triage takes the two between, so no step is a suspect.
func (p *project) harmThinly() {
	asked := map[string]int{}
	p.answer = func(call standin.Call, right standin.Reply) standin.Reply {
		if step := fmt.Sprint(orderOf(call), call.Step()); edited(call) {
			asked[step]++
			if asked[step] == 1 || asked[step] == 4 || asked[step] == 5 {
				return refund(99, "1")
			}
		}
		return right
	}
}

// forget removes the memory of the baseline.
func (p *project) forget() { Expect(os.RemoveAll(p.path(".goldtape/memory"))).To(Succeed()) }

// untape makes a recording one whose HTTP calls were not taped.
func (p *project) untape(id string) {
	t := p.stored(id)
	t.Run.HTTP = false
	t.Events = slices.DeleteFunc(t.Events, func(e corpus.Event) bool { return strings.Contains(e.Name, " ") })
	Expect(corpus.Open(p.path("golden")).Add(func(yield func(*corpus.Trace, error) bool) { yield(t, nil) }, true)).Error().NotTo(HaveOccurred())
}
