package textfile_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/goldtape/goldtape/internal/textfile"
)

func TestTextFile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "textfile")
}

// expectText reads saved bytes from a file, and as a stream that comes a byte at a time.
func expectText(saved []byte, want string) {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "file")
	Expect(os.WriteFile(path, saved, 0o644)).To(Succeed())
	Expect(textfile.Read(path)).To(BeEquivalentTo(want))
	Expect(io.ReadAll(textfile.NewReader(iotest.OneByteReader(bytes.NewReader(saved))))).To(BeEquivalentTo(want))
}

var _ = DescribeTable("an encoding reads as UTF-8",
	func(e encoding.Encoding) {
		const text = "{\"a\": \"Größe 返金 😀\"}\r\n"
		saved, err := e.NewEncoder().Bytes([]byte(text))
		Expect(err).NotTo(HaveOccurred())
		expectText(saved, text)
	},
	Entry("UTF-8", unicode.UTF8),
	Entry("UTF-8 with a mark", unicode.UTF8BOM),
	Entry("UTF-16LE with a mark", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	Entry("UTF-16BE with a mark", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
)

var _ = DescribeTable("text that would be misread is refused, with its line",
	func(e encoding.Encoding, line string) {
		saved, err := e.NewEncoder().Bytes([]byte("one\nGröße\n"))
		Expect(err).NotTo(HaveOccurred())
		path := filepath.Join(GinkgoT().TempDir(), "file")
		Expect(os.WriteFile(path, saved, 0o644)).To(Succeed())
		Expect(textfile.Read(path)).Error().To(MatchError(path + line + textfile.ErrEncoding.Error()))
	},
	Entry("a Windows code page", charmap.Windows1252, ":2: "),
	Entry("UTF-16LE with no mark", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), ":1: "),
	Entry("UTF-16BE with no mark", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), ":1: "),
	Entry("UTF-32LE, whose mark starts as UTF-16's", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), ":1: "),
	Entry("UTF-32BE", utf32.UTF32(utf32.BigEndian, utf32.UseBOM), ":1: "),
)

var _ = DescribeTable("a short or odd file",
	func(saved, want string) { expectText([]byte(saved), want) },
	Entry("empty", "", ""),
	Entry("one byte", "a", "a"),
	Entry("only a UTF-8 mark", "\xef\xbb\xbf", ""),
	Entry("only a UTF-16 mark", "\xff\xfe", ""),
)

var _ = It("passes errors on", func() {
	broken := errors.New("broken")
	_, err := io.ReadAll(textfile.NewReader(iotest.ErrReader(broken)))
	Expect(err).To(MatchError(broken))
	Expect(textfile.Read(filepath.Join(GinkgoT().TempDir(), "none"))).Error().To(MatchError(fs.ErrNotExist))
})
