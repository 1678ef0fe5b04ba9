package records_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/records"
	"github.com/goldtape/goldtape/internal/textfile"
)

func TestRecords(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "records")
}

var _ = DescribeTable("records come with their lines, however the reads are cut", func(text string, want ...string) {
	for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		var got []string
		for r, err := range records.Read(in) {
			if err != nil {
				got = append(got, fmt.Sprint(r.Line, " ", err))
			} else {
				got = append(got, fmt.Sprint(r.Line, " ", string(r.Value)))
			}
		}
		Expect(got).To(Equal(want))
	}
},
	Entry("a list and a line", "[\n{\"a\": 1},\n2]\n\n3", `2 {"a":1}`, "3 2", "5 3"),
	Entry("files that were joined", "{}\r\n\uFEFF[1]\uFEFF\n{}", "1 {}", "2 1", "3 {}"),
	Entry("a Windows code page", "{}\n\"caf\xe9\"", "1 {}", "2 "+textfile.ErrEncoding.Error()),
	Entry("UTF-16 with no mark", "{\x00}\x00", "1 "+textfile.ErrEncoding.Error()),
)
