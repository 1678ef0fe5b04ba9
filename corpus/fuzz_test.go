package corpus

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/gomega"
	otlp "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/goldtape/goldtape/corpus/internal/blob"
	"github.com/goldtape/goldtape/corpus/internal/manifest"
	"github.com/goldtape/goldtape/internal/jsonx"
)

func addSeeds(f *testing.F, patterns ...string) (seeds [][]byte) {
	g := NewWithT(f)
	for _, pattern := range patterns {
		files, _ := filepath.Glob(filepath.Join("testdata", pattern))
		g.Expect(files).NotTo(BeEmpty())
		for _, file := range files {
			seed, err := os.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			seeds = append(seeds, seed)
			f.Add(seed)
		}
	}
	return seeds
}

// expectStorable wants a trace to come back from its file with the same calls and
// results, and to give that file again.
func expectStorable(t *testing.T, trace *Trace) {
	g, dir := NewWithT(t), "no-blobs"
	file, blobs, err := new(encoder).encode(trace)
	g.Expect(err).NotTo(HaveOccurred())
	if len(blobs) > 0 {
		dir = t.TempDir()
		g.Expect(os.Mkdir(filepath.Join(dir, blob.Folder), 0o777)).To(Succeed())
	}
	for name, content := range blobs {
		g.Expect(os.WriteFile(filepath.Join(dir, blob.Folder, name), content, 0o666)).To(Succeed())
	}
	back, err := decode("trace.json", file, blob.NewStore(dir), true)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(back.Steps).To(HaveLen(len(trace.Steps)))
	for i, s := range trace.Steps {
		g.Expect(jsonx.Equal(back.Steps[i].Request.Body(), s.Request.Body())).To(BeTrue(), "step %d", i+1)
		g.Expect(back.Steps[i].Output()).To(Equal(s.Output()))
	}
	g.Expect(back.Results()).To(Equal(trace.Results()))
	again, _, err := new(encoder).encode(back)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(again)).To(Equal(string(file)))
}

// importBytes is Import with no file, up to the first error.
func importBytes(data []byte) (traces []*Trace, err error) {
	for f := range func(yield func(found) bool) { readStream("in", bytes.NewReader(data), yield) } {
		if f.err == nil {
			f.err = f.trace.checkFailsAt()
		}
		if f.err != nil {
			return traces, f.err
		} else if f.unanswered == "" {
			traces = append(traces, f.trace)
		}
	}
	return traces, nil
}

// fuzzImport wants whatever is imported to have steps that can be sent, to be storable,
// and to be the same each time.
func fuzzImport(f *testing.F, seeds [][]byte) {
	for _, seed := range seeds {
		NewWithT(f).Expect(importBytes(seed)).NotTo(BeEmpty())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		g := NewWithT(t)
		traces, _ := importBytes(data)
		again, _ := importBytes(data)
		g.Expect(again).To(Equal(traces))
		for _, trace := range traces {
			g.Expect(trace.Steps).NotTo(BeEmpty())
			for _, s := range trace.Steps {
				g.Expect(jsontext.Value(s.Request.Body()).IsValid(jsonx.Lenient)).To(BeTrue(), "%s", s.Request.Body())
			}
			expectStorable(t, trace)
		}
	})
}

func FuzzImportChats(f *testing.F) {
	fuzzImport(f, addSeeds(f, "imports/chats.jsonl", "imports/transcript.jsonl"))
}

func FuzzImportCassette(f *testing.F) { fuzzImport(f, addSeeds(f, "imports/cassette.*")) }

func FuzzImportSpans(f *testing.F) {
	seeds := addSeeds(f, "imports/otlp.json", "imports/jaeger.json", "imports/spans.jsonl", "imports/lang*")
	// protojson reads ids as base64, and a trace id must have its length.
	text := bytes.ReplaceAll(seeds[0], []byte("0af7651916cd43dd8448eb211c80319c"), []byte("AAECAwQFBgcICQoLDA0ODw=="))
	g, request := NewWithT(f), &otlp.TracesData{}
	g.Expect(protojson.Unmarshal(text, request)).To(Succeed())
	binary, err := proto.Marshal(request)
	g.Expect(err).NotTo(HaveOccurred())
	f.Add(binary)
	fuzzImport(f, append(seeds, binary))
}

// FuzzTraceFile wants a file that passes its chain to be one that was written, and a file
// that seal would take to be storable.
func FuzzTraceFile(f *testing.F) {
	blobs := blob.NewStore("testdata/v1")
	var written []*Trace
	for _, seed := range addSeeds(f, "v1/*.json") {
		trace, err := decode("seed", seed, blobs, true)
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		written = append(written, trace)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if trace, err := decode("trace.json", text, blobs, true); err == nil {
			NewWithT(t).Expect(written).To(ContainElement(trace))
		}
		if trace, err := decode("trace.json", text, blobs, false); err == nil {
			expectStorable(t, trace)
		}
	})
}

// FuzzSignatures wants a list that is read and written again to sign the same bytes.
func FuzzSignatures(f *testing.F) {
	addSeeds(f, "v1/"+manifest.FileName)
	f.Fuzz(func(t *testing.T, text []byte) {
		m, _, err := manifest.Parse(string(text))
		if err != nil {
			return
		}
		g := NewWithT(t)
		again, _, err := manifest.Parse(string(m.Text()))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(again.Body()).To(Equal(m.Body()))
		holds := func(s manifest.Signature) bool { return s.Holds(m.Body(), "") }
		g.Expect(slices.ContainsFunc(again.Signatures, holds)).To(Equal(slices.ContainsFunc(m.Signatures, holds)))
	})
}
