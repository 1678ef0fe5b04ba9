package inflate_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/inflate"
	"github.com/goldtape/goldtape/internal/limit"
)

func TestInflate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "inflate")
}

func pack(data []byte, formats ...string) []byte {
	for _, format := range formats {
		var out bytes.Buffer
		var w io.WriteCloser
		switch format {
		case "gzip":
			w = gzip.NewWriter(&out)
		case "zlib":
			w = zlib.NewWriter(&out)
		case "flate":
			w, _ = flate.NewWriter(&out, flate.BestSpeed)
		case "br":
			w = brotli.NewWriter(&out)
		case "zstd":
			w, _ = zstd.NewWriter(&out)
		}
		Expect(w.Write(data)).To(Equal(len(data)))
		Expect(w.Close()).To(Succeed())
		data = out.Bytes()
	}
	return data
}

var _ = Describe("Body", func() {
	plain := []byte(`{"text":"héllo, héllo, héllo"}`)

	DescribeTable("gives the plain body", func(header string, formats ...string) {
		Expect(inflate.Body(header, pack(plain, formats...))).To(Equal(plain))
		Expect(inflate.Body(header, plain)).To(Equal(plain), "when the header lies")
		Expect(inflate.Body(header, nil)).To(BeEmpty())
	},
		Entry("identity", "identity"),
		Entry("gzip", "GZIP", "gzip"),
		Entry("gzip, unannounced", "", "gzip"),
		Entry("deflate", "deflate", "zlib"),
		Entry("bare deflate", "deflate", "flate"),
		Entry("brotli", "br", "br"),
		Entry("zstd", "zstd", "zstd"),
		Entry("two in a row", "br, gzip", "br", "gzip"),
	)

	It("gives what there is of a cut body", func() {
		packed := pack(plain, "gzip")
		out, err := inflate.Body("gzip", packed[:len(packed)-8])
		Expect(err).To(MatchError(io.ErrUnexpectedEOF))
		Expect(out).To(Equal(plain))
	})

	It("names an unknown encoding", func() {
		Expect(inflate.Body("compress", []byte{1, 2})).Error().To(MatchError(ContainSubstring("the compress body")))
	})

	It("stops at its bound", func() {
		frames := bytes.Repeat(pack(make([]byte, 1<<20), "zstd"), limit.Body>>20+1)
		Expect(inflate.Body("zstd", frames)).Error().To(MatchError(HaveSuffix("it holds over 256 MiB")))
	})
})
