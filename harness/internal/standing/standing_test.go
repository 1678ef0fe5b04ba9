package standing

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/capture"
)

func TestStanding(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "standing")
}

func call(conversation int) capture.Exchange {
	return capture.Exchange{
		Path: "/v1/chat/completions", Status: 200, Conversation: fmt.Sprint(conversation),
		Body:  []byte(`{"model":"m","messages":[{"role":"user","content":"Hello"}]}`),
		Reply: []byte(`{"choices":[{"message":{"role":"assistant","content":"Hi"},"finish_reason":"stop"}]}`),
	}
}

func second(n int) time.Time { return time.Unix(int64(n), 0) }

var _ = Describe("a Sorter", func() {
	It("counts silence from a conversation's last call", func() {
		var s Sorter
		s.Add(call(1), second(0))
		s.Add(call(2), second(1))
		s.Add(call(1), second(30))
		Expect(s.Take(second(61), time.Minute)).To(ConsistOf(HaveField("ID", "2")))
		Expect(s.Take(second(61), 0)).To(ConsistOf(HaveField("ID", "1")))
		Expect(s.bytes).To(BeZero())
	})

	It("gives up the quietest conversation when it is full", func() {
		var s Sorter
		for i := range maxOpen {
			Expect(s.Add(call(i), second(i))).To(BeEmpty())
		}
		Expect(s.Add(call(maxOpen), second(maxOpen))).To(ConsistOf(HaveField("ID", "0")))
	})
})
