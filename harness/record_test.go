package harness_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/standin"
)

// A take is a Record in progress. Its program, if any, is a shell script that says where
// the proxy is, and the spec makes the calls for it.
type take struct {
	*project
	address  string
	stdin    *io.PipeWriter
	stdout   *bufio.Reader
	signals  chan os.Signal
	outcomes chan result.Recording
	ended    chan error
}

func startTake(o harness.RecordOptions, script string) *take {
	t := &take{project: newProject(""), signals: make(chan os.Signal, 1), outcomes: make(chan result.Recording, 16), ended: make(chan error, 1)}
	t.configure("")
	t.answer = func(call standin.Call, _ standin.Reply) standin.Reply {
		return standin.Reply{Text: "Heard " + call.Opening()}
	}
	o.Config, o.Signals = t.path("goldtape.yaml"), t.signals
	o.Stdin, t.stdin = io.Pipe()
	out, in := io.Pipe()
	o.Stdout, t.stdout = in, bufio.NewReader(out)
	o.Done = func(r result.Recording) { t.outcomes <- r }
	if script != "" {
		o.Command = []string{"sh", "-c", "echo $OPENAI_BASE_URL; " + script}
	} else {
		o.Listening = func(env []string) { fmt.Fprintln(in, strings.TrimPrefix(env[0], "OPENAI_BASE_URL=")) }
	}
	ctx, cancel := context.WithCancel(context.Background())
	DeferCleanup(func() { cancel(); _ = t.stdin.Close() })
	go func() {
		_, err := harness.Record(ctx, o)
		in.CloseWithError(err)
		t.ended <- err
	}()
	line, err := t.stdout.ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	t.address = strings.TrimSuffix(line, "/openai/v1\n")
	return t
}

func (t *take) post(path, conversation string, body any) {
	GinkgoHelper()
	request, err := http.NewRequest(http.MethodPost, t.address+path, strings.NewReader(string(jsonx.Marshal(body))))
	Expect(err).NotTo(HaveOccurred())
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Session": {conversation}}
	reply, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	Expect(reply.StatusCode).To(Equal(http.StatusOK), string(text))
}

// chat sends a history whose texts are the user's and the assistant's in turn.
func (t *take) chat(conversation string, texts ...string) {
	var messages []object
	for i, text := range texts {
		messages = append(messages, object{"role": []string{"user", "assistant"}[i%2], "content": text})
	}
	t.post("/openai/v1/chat/completions", conversation, object{"model": "m", "messages": messages})
}

// export sends the span of a call that chat would make with this text.
func (t *take) export(trace int, text string) {
	attribute := func(key, value string) object { return object{"key": key, "value": object{"stringValue": value}} }
	said := func(role, text string) string {
		return fmt.Sprintf(`[{"role":%q,"parts":[{"type":"text","content":%q}]}]`, role, text)
	}
	span := object{
		"traceId": fmt.Sprintf("%032x", trace), "spanId": fmt.Sprintf("%016x", trace), "name": "chat m",
		"startTimeUnixNano": fmt.Sprint(trace, "700000000000000000"), "endTimeUnixNano": fmt.Sprint(trace, "700000001000000000"),
		"attributes": []object{
			attribute("gen_ai.operation.name", "chat"), attribute("gen_ai.request.model", "m"),
			attribute("gen_ai.input.messages", said("user", text)), attribute("gen_ai.output.messages", said("assistant", "Heard "+text)),
		},
	}
	t.post("/v1/traces", "", object{"resourceSpans": []object{{"scopeSpans": []object{{"spans": []object{span}}}}}})
}

// goldens waits for the end, and returns the openings of each golden's steps.
func (t *take) goldens() map[string][]string {
	GinkgoHelper()
	Expect(<-t.ended).To(Succeed())
	all := map[string][]string{}
	for trace, err := range corpus.Open(t.path("golden")).All() {
		Expect(err).NotTo(HaveOccurred())
		for _, s := range trace.Steps {
			all[trace.ID] = append(all[trace.ID], strings.TrimPrefix(s.Output().Text, "Heard "))
		}
	}
	return all
}

var _ = Describe("Record", func() {
	It("keeps stdin, and does not wait for one that stays open", func() {
		t := startTake(harness.RecordOptions{Name: "one"}, "read line; echo got $line")
		t.chat("", "a")
		fmt.Fprintln(t.stdin, "typed")
		Expect(t.stdout.ReadString('\n')).To(Equal("got typed\n"))
		Expect(t.goldens()).To(Equal(map[string][]string{"one": {"a"}}))
		Expect(corpus.Open(t.path("golden")).Find("one")).To(HaveField("Run.Stdin", []byte("typed\n")))
	})

	It("passes a signal on, and keeps the run out of the corpus", func() {
		t := startTake(harness.RecordOptions{Name: "one"}, "read line")
		t.chat("", "a")
		t.signals <- syscall.SIGTERM
		Expect(t.goldens()).To(BeEmpty())
		outcome := <-t.outcomes
		Expect(outcome.Problem).To(MatchError(ContainSubstring("interrupted")))
		Expect(corpus.Open(outcome.Kept).Find("one")).To(HaveField("Steps", HaveLen(1)))
	})

	It("makes one trace of a run's spans", func() {
		t := startTake(harness.RecordOptions{Name: "one", OTLP: true}, "echo $OTEL_EXPORTER_OTLP_ENDPOINT; read line")
		Expect(t.stdout.ReadString('\n')).To(Equal(t.address + "\n"))
		t.export(2, "b")
		t.export(1, "a")
		fmt.Fprintln(t.stdin)
		Expect(t.goldens()).To(Equal(map[string][]string{"one": {"a", "b"}}))
	})

	It("prefers proxied calls to spans", func() {
		t := startTake(harness.RecordOptions{Name: "one"}, "read line")
		t.chat("", "a")
		t.export(1, "a")
		fmt.Fprintln(t.stdin)
		Expect(t.goldens()).To(Equal(map[string][]string{"one": {"a"}}))
	})

	Describe("a service", func() {
		It("gives a trace a conversation: by header, by history, or from spans that the proxy did not see", func() {
			t := startTake(harness.RecordOptions{Listen: "127.0.0.1:0", TraceHeader: "x-session"}, "")
			t.chat("../s", "a")
			t.chat("", "b")
			t.chat("", "c")
			t.chat("../s", "title")
			t.chat("", "b", "Heard b", "more")
			t.export(1, "c")
			t.export(2, "d")
			t.signals <- os.Interrupt
			Expect(t.goldens()).To(SatisfyAll(HaveKey("../s"), ConsistOf([]string{"a", "title"}, []string{"b", "b"}, []string{"c"}, []string{"d"})))
		})

		It("stores what is idle, and numbers a conversation that goes on, even under Replace", func() {
			t := startTake(harness.RecordOptions{Listen: "127.0.0.1:0", TraceHeader: "X-Session", Idle: time.Millisecond, Replace: true}, "")
			t.chat("s", "a")
			Expect(<-t.outcomes).To(HaveField("ID", "s"))
			t.chat("s", "a", "Heard a", "more")
			Expect(<-t.outcomes).To(HaveField("ID", "s-2"))
			t.export(1, "b")
			Expect(<-t.outcomes).To(HaveField("Steps", 1))
			t.signals <- syscall.SIGTERM
			Expect(t.goldens()).To(HaveLen(3))
		})

		It("stores everything when a signal ends the command", func() {
			t := startTake(harness.RecordOptions{Listen: "127.0.0.1:0"}, "read line")
			t.chat("", "a")
			t.signals <- syscall.SIGTERM
			Expect(t.goldens()).To(HaveLen(1))
		})

		It("keeps the open conversations of a command that crashes out of the corpus", func() {
			t := startTake(harness.RecordOptions{Listen: "127.0.0.1:0"}, "read line; exit 7")
			t.chat("", "a")
			fmt.Fprintln(t.stdin)
			Expect(<-t.ended).To(MatchError(ContainSubstring("exit status 7")))
			Expect((<-t.outcomes).Kept).To(BeADirectory())
			Expect(t.path("golden")).NotTo(BeADirectory())
		})

		It("fails if nothing came", func() {
			t := startTake(harness.RecordOptions{Listen: "127.0.0.1:0"}, "")
			t.signals <- syscall.SIGTERM
			Expect(<-t.ended).To(MatchError(ContainSubstring("no model call")))
		})
	})
})
