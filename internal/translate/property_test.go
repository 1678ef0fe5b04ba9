package translate_test

import (
	"flag"
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/translate"
	"github.com/goldtape/goldtape/internal/wire"
)

// FuzzTranslate wants any request to be refused, or to become one that the other API
// reads, the same each time.
func FuzzTranslate(f *testing.F) {
	for from, api := range apis {
		f.Add(uint8(from), []byte(bodies[api]))
	}
	f.Fuzz(func(t *testing.T, from uint8, body []byte) {
		g := NewWithT(t)
		r, err := apis[from%4].ParseRequest(body)
		if err != nil {
			return
		}
		for _, to := range apis {
			out, lost, err := translate.Request(r, to)
			if err != nil {
				continue
			}
			g.Expect(to.ParseRequest(out.Body())).Error().NotTo(HaveOccurred(), "%s", out.Body())
			again, lostAgain, _ := translate.Request(r, to)
			g.Expect([]any{again, lostAgain}).To(Equal([]any{out, lost}))
		}
	})
}

// anyConversation has turns with rounds of tool calls, whose ids may repeat between rounds.
func anyConversation(t *rapid.T) wire.Request {
	type object = map[string]any
	text := rapid.Map(rapid.String(), func(s string) string { return "word " + s })
	messages := []object{{"role": "system", "content": text.Draw(t, "prompt")}}
	for range rapid.IntRange(1, 3).Draw(t, "turns") {
		messages = append(messages, object{"role": "user", "content": text.Draw(t, "question")})
		for range rapid.IntRange(0, 2).Draw(t, "rounds") {
			var calls, results []object
			for n := range rapid.IntRange(1, 3).Draw(t, "calls") {
				id := fmt.Sprint(rapid.SampledFrom([]string{"c", "call.", "toolu_"}).Draw(t, "id"), n)
				given := fmt.Sprintf(`{"order":%d0.10,"note":%s}`, rapid.Uint64Min(1).Draw(t, "order"), jsonx.Quote(text.Draw(t, "note")))
				calls = append(calls, object{"id": id, "type": "function", "function": object{"name": "refund", "arguments": given}})
				results = append(results, object{"role": "tool", "tool_call_id": id, "content": text.Draw(t, "result")})
			}
			messages = append(append(messages, object{"role": "assistant", "tool_calls": calls}), results...)
		}
		messages = append(messages, object{"role": "assistant", "content": text.Draw(t, "answer")})
	}
	messages = append(messages, object{"role": "user", "content": "Thanks"})
	return parse(chat, fmt.Sprintf(`{"messages":%s,"tools":[{"type":"function","function":{"name":"refund","parameters":%s}}]}`, jsonx.Marshal(messages), schema))
}

var _ = It("carries any conversation through a chain of APIs", func() {
	Expect(flag.Set("rapid.nofailfile", "true")).To(Succeed())
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		Expect(flag.Set("rapid.seed", "1")).To(Succeed())
	}
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		r := anyConversation(t)
		for _, to := range append(rapid.Permutation(apis[1:]).Draw(t, "chain"), chat) {
			expectSurvival(r, to, fmt.Sprintf("%s to %s", r.Body(), to))
			r, _ = translated(r, to)
			Expect(parse(to, string(r.Body())).Body()).To(Equal(r.Body()))
		}
	})
})
