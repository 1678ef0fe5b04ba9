package limit_test

import (
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/goldtape/goldtape/internal/limit"
)

func TestLimit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "limit")
}

func count(n int) string { return message.NewPrinter(language.English).Sprint(n) }

var _ = DescribeTable("docs/reference/limits.md states each limit", func(row, value string) {
	page, err := os.ReadFile("../../docs/reference/limits.md")
	Expect(err).NotTo(HaveOccurred())
	Expect(string(page)).To(MatchRegexp(`(?m)^\| %s[^|]* \| %s \|`, row, value))
},
	Entry(nil, "A file that is read whole", limit.Size(limit.File)),
	Entry(nil, "A record", limit.Size(limit.Record)),
	Entry(nil, "The spans of one export", limit.Size(limit.Spans)),
	Entry(nil, "An HTTP body", limit.Size(limit.Body)),
	Entry(nil, "The config", limit.Size(limit.YAML)),
	Entry(nil, "Values in such YAML", count(limit.Values)),
	Entry(nil, "Levels", count(limit.Depth)),
	Entry(nil, "Steps", count(limit.Steps)),
	Entry(nil, "Messages", count(limit.SpanMessages)),
	Entry(nil, "A loaded trace", limit.Size(limit.Loaded)),
)

type endless struct{ given int }

func (e *endless) Read(p []byte) (int, error) {
	e.given += len(p)
	return len(p), nil
}

var _ = It("stops reading an endless source at the limit", func() {
	var source endless
	_, err := limit.ReadAll(&source, "the pipe", "close it")
	Expect(limit.Passed(err)).To(MatchError("the pipe is over the limit of 256 MiB; close it"))
	Expect(source.given).To(Equal(limit.File + 1))
})
