package console

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
)

func TestAnEventWithNoDataIsShownByItsName(t *testing.T) {
	handoff := corpus.Event{Kind: corpus.EventHandoff, After: 1, Name: "billing"}
	NewWithT(t).Expect(describeEvent(&corpus.Trace{}, handoff)).To(Equal("handoff billing"))
}
