package wire_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

var _ = It("refuses a request, a reply and a stream that nest too deep", func() {
	deep := strings.Repeat(`{"a":`, 600) + "1" + strings.Repeat("}", 600)
	Expect(wire.Chat.ParseRequest([]byte(deep))).Error().To(MatchError(jsonx.ErrTooDeep))
	for _, reply := range []string{deep, "[" + deep + "]", "data: " + deep} {
		Expect(wire.Gemini.ParseResponse([]byte(reply))).Error().To(MatchError(jsonx.ErrTooDeep))
	}
	Expect(wire.Chat.ParseRequest([]byte(`{"messages":[{"role":"user","content":` + string(jsonx.Quote(deep)) + `}]}`))).Error().NotTo(HaveOccurred())
})
