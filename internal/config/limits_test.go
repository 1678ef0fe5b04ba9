package config_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/limit"
)

// aliased makes each of n anchors from the one before.
func aliased(first, shape string, n int) string {
	text := "candidate:\n  params:\n    a0: &a0 " + first + "\n"
	for i := range n {
		text += fmt.Sprintf("    a%d: &a%[1]d %s\n", i+1, strings.ReplaceAll(shape, "*", fmt.Sprint("*a", i)))
	}
	return text
}

var _ = DescribeTable("a config is refused with its cause", func(text func() string, want string) {
	Expect(load(text())).Error().To(MatchError(And(MatchRegexp(`^goldtape.yaml:\d+: `), ContainSubstring(want))))
},
	Entry("too large", func() string { return strings.Repeat("#", limit.YAML) }, "over the limit of 16 MiB"),
	Entry("too deep", func() string { return aliased(strings.Repeat("[", 501)+strings.Repeat("]", 501), "", 0) }, "500 levels"),
	Entry("too deep for the parser", func() string { return aliased(strings.Repeat("[", 20_000), "", 0) }, "500 levels"),
	Entry("too deep by its aliases", func() string { return aliased("x", "[*]", 501) }, "500 levels"),
	Entry("aliases of aliases", func() string { return aliased("x", "[*, *, *, *]", 40) }, "over a million values"),
	Entry("aliases of a long text", func() string { return aliased(strings.Repeat("x", 1<<16), "[*, *, *, *]", 5) }, "over the limit of 16 MiB"),
	Entry("a no-break space from a web page", func() string { return "corpus:\u00a0golden\ntext: strict\n" }, "no-break space"),
)
