package standin_test

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/standin"
	"github.com/goldtape/goldtape/internal/wire"
)

func TestStandIn(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "standin")
}

var _ = It("follows previous_response_id, and repeats no id", func() {
	s := standin.Start(func(standin.Call) standin.Reply {
		return standin.Reply{Text: "One moment.", Calls: []wire.ToolCall{{Name: "f", Arguments: "{}"}}}
	})
	DeferCleanup(s.Close)
	post := func(body string) (id, callID string) {
		reply, err := s.Client().Post(s.BaseURL()+"/responses", "application/json", strings.NewReader(body))
		Expect(err).NotTo(HaveOccurred())
		defer reply.Body.Close()
		data, _ := io.ReadAll(reply.Body)
		response, err := wire.Responses.ParseResponse(data)
		Expect(err).NotTo(HaveOccurred())
		return wire.Responses.ResponseID(response), wire.Responses.Output(response.Messages).Calls[0].ID
	}
	id, callID := post(`{"input":"Hi"}`)
	nextID, nextCallID := post(`{"previous_response_id":"` + id + `","input":[{"type":"function_call_output","output":"ok"}]}`)
	Expect(nextID).NotTo(Equal(id))
	Expect(nextCallID).NotTo(Equal(callID))
	Expect(s.Calls()[1]).To(And(HaveField("Step()", 2), HaveField("Opening()", "Hi")))
})
