package hooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestHooks(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Go hooks")
}

var _ = Describe("a replayed error", func() {
	declined := errors.New("declined")
	h := hook{sentinels: []error{declined}}

	It("is the sentinel itself if it was bare", func() {
		Expect(h.revive(h.describe(declined))).To(BeIdenticalTo(declined))
	})
	It("keeps its text and its sentinel if it was wrapped", func() {
		err := h.revive(h.describe(fmt.Errorf("open a: %w", fs.ErrNotExist)))
		Expect(err).To(MatchError("open a: file does not exist"))
		Expect(err).To(MatchError(fs.ErrNotExist))
	})
	It("does not become a sentinel that it only reads like", func() {
		Expect(errors.Is(h.revive(h.describe(errors.New("declined"))), declined)).To(BeFalse())
	})
})

var _ = Describe("values", func() {
	type price struct{ Cents int64 }

	It("names arguments that are not an object", func() {
		Expect(argumentsOf("tea")).To(MatchJSON(`{"input":"tea"}`))
		Expect(argumentsOf((*price)(nil))).To(MatchJSON(`{}`))
	})
	It("reads what the model was told, as text or as JSON", func() {
		Expect(decode[price](json.RawMessage(`"{\"Cents\":9007199254740993}"`))).To(Equal(price{9007199254740993}))
		Expect(decode[string](json.RawMessage(`{"a":1}`))).To(Equal(`{"a":1}`))
	})
	It("refuses a value that does not fit", func() {
		Expect(decode[price](json.RawMessage(`"sold out"`))).Error().To(HaveOccurred())
		Expect(decode[int](json.RawMessage(`"3 left"`))).Error().To(HaveOccurred())
	})
})

var _ = It("links nothing but the standard library", func() {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.Name}}{{end}}", ".").Output()
	Expect(err).NotTo(HaveOccurred())
	Expect(strings.Fields(string(out))).To(ConsistOf("hooks"))
})
