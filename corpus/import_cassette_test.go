package corpus_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/corpus/internal/cassette"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/test/realdata"
)

var _ = Describe("Import of a cassette", func() {
	const (
		address = "http://127.0.0.1/v1/chat/completions"
		asked   = `{"model":"m","messages":[{"role":"user","content":"Hi"}]}`
		reply   = `{"choices":[{"message":{"role":"assistant","content":"Hello \ud83d\ude00"},"finish_reason":"stop"}]}`
	)
	load := func(content string) ([]*corpus.Trace, error) {
		return collect(corpus.Import(write(filepath.Join(GinkgoT().TempDir(), "test_chat.yaml"), content), corpus.ImportOptions{}))
	}
	tape := func(request, response string) string {
		return "interactions:\n- request:\n    method: POST\n    " + request + "\n  response:\n    " + response + "\nversion: 1\n"
	}
	request, ok := "uri: "+address+"\n    body: '"+asked+"'", "status: {code: 200}\n    body: {string: '"+reply+"'}"
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write([]byte(reply))
	_ = zipper.Close()

	DescribeTable("reads each layout as one trace, named after the file", func(content string) {
		traces := must(load(content))
		Expect(traces).To(ConsistOf(HaveField("ID", "test_chat")))
		Expect(traces[0].Steps).To(HaveLen(1))
		Expect(traces[0].Steps[0].Request.Body()).To(MatchJSON(asked))
		Expect(traces[0].Steps[0].Output().Text).To(Equal("Hello 😀"))
	},
		Entry("vcrpy", tape(request, ok)),
		Entry("with a BOM and CRLF", "\ufeff"+strings.ReplaceAll(tape(request, ok), "\n", "\r\n")),
		Entry("gzipped", tape(request, "status: {code: 200}\n    body:\n      string: !!binary |\n        "+base64.StdEncoding.EncodeToString(zipped.Bytes()))),
		Entry("older vcrpy, with a header that lies", tape(request, "status_code: 200\n    headers: {content-encoding: [gzip]}\n    content: '"+reply+"'")),
		Entry("go-vcr", "---\nversion: 2\n"+strings.TrimSuffix(tape("url: "+address+"#stream\n    body: '"+asked+"'", "status: 200 OK\n    code: 200\n    body: '"+reply+"'"), "version: 1\n")),
		Entry("JSON", fmt.Sprintf(`{"version": 1, "interactions": [{"request": {"uri": %q, "body": %q}, "response": {"status": {"code": 200}, "body": {"string": %q}}}]}`, address, asked, reply)),
	)

	It("takes a call that was saved without its body as a gap", func() {
		whole, bodiless := strings.TrimSuffix(tape(request, ok), "version: 1\n"), tape("uri: "+address+"\n    body: null", ok)
		Expect(load(whole + strings.TrimPrefix(bodiless, "interactions:\n"))).To(ConsistOf(HaveField("Gaps", ConsistOf(ContainSubstring("line 9 was saved without")))))
		Expect(load(bodiless)).Error().To(MatchError(ContainSubstring("line 2 was saved without")))
	})

	DescribeTable("takes JSON with any spelling of its version", func(version string) {
		Expect(load(strings.Replace(read("testdata/imports/cassette.json"), `"version":1`, `"version":`+version, 1))).To(ConsistOf(HaveField("Steps", HaveLen(2))))
	}, Entry(nil, `1.0`), Entry(nil, `"1"`))

	It("keeps a parsed body's order, numbers and text", func() {
		traces := must(load(tape("uri: "+address+`
    parsed_body:
      messages: [{role: user, content: Hi}]
      z: &seed 123456789012345678901234567890
      a: [0.10000000000000000001, 1.0e-05, *seed, 1e5, 089, 2024-01-01, '7', true, null]`, ok)))
		Expect(string(traces[0].Steps[0].Request.Params)).To(Equal(
			`{"z":123456789012345678901234567890,"a":[0.10000000000000000001,1.0e-05,123456789012345678901234567890,"1e5","089","2024-01-01","7",true,null]}`))
	})

	It("keeps credentials out of the trace and out of errors", func() {
		const inHeader, inQuery = "plum-7c1e94b2d05a", "pear-3f8a60c9e1d7"
		leaky := "uri: " + address + "?key=" + inQuery + "\n    headers: {authorization: [Bearer " + inHeader + "]}\n    body: '" + strings.Replace(asked, "Hi", inHeader+" "+inQuery, 1) + "'"
		clean := Not(Or(ContainSubstring(inHeader), ContainSubstring(inQuery)))
		Expect(string(jsonx.Marshal(must(load(tape(leaky, ok)))[0].Steps[0].Request))).To(clean)
		_, err := load(tape(leaky, "status: {code: 401}\n    body: {string: 'Bad key "+inHeader+"'}"))
		Expect(err).To(MatchError(And(ContainSubstring("401: Bad key"), clean)))
	})

	DescribeTable("is refused with the line and the reason", func(content, want string) {
		_, err := load(content)
		Expect(err).To(MatchError(MatchRegexp(`test_chat\.yaml:` + want)))
	},
		Entry("no success", tape(request, "status: {code: 404}\n    parsed_body: {error: {message: No such model}}"), "2: .*404: No such model"),
		Entry("another endpoint", tape("uri: http://127.0.0.1/v1/embeddings?key=x", ok), "2: .*only POST /v1/embeddings;"),
		Entry("nothing", "interactions: []\n", "1: .*no interactions"),
		Entry("no list", "version: 1\ninteractions: 3\n", "2: .*must be a list"),
		Entry("no address", tape("body: x", ok), `2: .*"uri"`),
		Entry("bad YAML", "interactions:\n- request:\n    body: 'cut", "3: bad YAML"),
		Entry("bad JSON", "{\"interactions\": [\n{\"request\":\n", `\d: bad JSON`),
		Entry("a Windows code page", "{\"interactions\": [\n{\"request\": \"caf\xe9\"}]}", "2: the text is not UTF-8"),
		Entry("a JSON entry", "{\"interactions\": [\n\n{\"request\": {}}]}", `3: .*"uri"`),
		Entry("damaged bytes", tape(request, "status: {code: 200}\n    body: {string: !!binary '@@'}"), "2: in the response: .*damaged"),
		Entry("an alias to itself", "interactions:\n- &a [*a]\n", "2: .*inside its own anchor"),
	)

	It("stores real traffic so that it is sent again as recorded, with its tool results", func() {
		folder := realdata.Path(GinkgoTB(), "cassettes")
		expected := must(os.ReadFile(filepath.Join(folder, "expected.jsonl")))
		var faults []string
		for line := range bytes.Lines(expected) {
			name := jsonx.Members(line).String("file")
			path, c := filepath.Join(folder, name), corpus.Open(GinkgoT().TempDir())
			must(c.Add(corpus.Import(path, corpus.ImportOptions{}), false))
			must(c.Add(corpus.Import(path, corpus.ImportOptions{}), false))
			traces := must(collect(c.All()))
			Expect(traces).To(HaveLen(1))
			t, n := traces[0], 0
			results := t.Results()
			for _, i := range must(cassette.Read(strings.NewReader(read(path)))) {
				if _, isCall := wire.Detect(i.URL.RequestURI()); !isCall || i.Status != 200 {
					continue
				}
				Expect(len(t.Steps)).To(BeNumerically(">", n), "%s: %v", name, t.Gaps)
				body, _, err := i.Bodies()
				Expect(err).NotTo(HaveOccurred())
				chained := !jsonx.Absent(jsonx.Members(body).Get("previous_response_id"))
				if !chained && !jsonx.Equal(t.Steps[n].Request.Body(), jsontext.Value(body)) {
					faults = append(faults, fmt.Sprintf("%s: step %d has another body", name, n+1))
				}
				if n+1 < len(t.Steps) && len(results[n]) > 0 && results[n][0] == nil {
					faults = append(faults, fmt.Sprintf("%s: step %d has no result", name, n+1))
				}
				n++
			}
			faults = append(faults, t.Gaps...)
		}
		Expect(faults).To(BeEmpty())
	})
})
