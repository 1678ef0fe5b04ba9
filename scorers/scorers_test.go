package scorers_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

func TestScorers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "scorers")
}

var (
	ctx   = context.Background()
	plain = corpus.Request{API: wire.Chat}
)

func comparer(o scorers.Options) *scorers.Comparer {
	GinkgoHelper()
	c, err := scorers.New(o)
	Expect(err).NotTo(HaveOccurred())
	return c
}

func compare(o scorers.Options, golden, candidate corpus.Output) []scorers.Miss {
	GinkgoHelper()
	misses, err := comparer(o).Compare(ctx, plain, golden, candidate)
	Expect(err).NotTo(HaveOccurred())
	return misses
}

// calls is an output with one call to a tool for each set of arguments.
func calls(tool string, arguments ...string) (out corpus.Output) {
	for _, a := range arguments {
		out.Calls = append(out.Calls, corpus.ToolCall{Name: tool, Arguments: a})
	}
	return out
}

func says(text string) corpus.Output { return corpus.Output{Text: text} }

// under gives rules to the tool "pay".
func under(rules ...scorers.Rule) scorers.Options {
	return scorers.Options{Tools: []scorers.Tool{{Name: "pay", Args: rules}}}
}

func at(origin string, r scorers.Rule) scorers.Rule {
	r.Origin = origin
	return r
}

func paths(misses []scorers.Miss) (all []string) {
	for _, m := range misses {
		all = append(all, m.Path)
	}
	return all
}
