package translate_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/test/realdata"
)

// said is a request's content as wire reads it, which shares no code with the translator.
type said struct {
	texts, calls, results, tools []string
	callIDs, resultIDs           []string
}

func contentOf(r wire.Request) said {
	s := said{texts: strings.Fields(r.Prompt())}
	for _, raw := range r.Messages {
		m := r.API.Read(raw)
		s.texts = append(s.texts, strings.Fields(m.Text)...)
		for _, c := range m.Calls {
			s.calls = append(s.calls, c.Name+canonical([]byte(cmp.Or(c.Arguments, "{}"))))
			s.callIDs = append(s.callIDs, c.ID)
		}
		for _, result := range m.Results {
			s.results = append(s.results, result.Content)
			s.resultIDs = append(s.resultIDs, result.CallID)
		}
	}
	for _, t := range r.Functions() {
		s.tools = append(s.tools, t.Name+": "+t.Description)
	}
	return s
}

// bare takes a result out of the one-member object that Gemini needs around it.
func bare(result string) string {
	for {
		o := jsonx.Members([]byte(result))
		if len(o) != 1 || !slices.Contains([]string{"output", "result", "error"}, o[0].Name) {
			return strings.TrimPrefix(result, "Error: ")
		}
		result = cmp.Or(jsonx.String(o[0].Value), string(o[0].Value))
	}
}

func expectSurvival(r wire.Request, to wire.API, where string) {
	out, lost := translated(r, to)
	again, lostAgain := translated(r, to)
	Expect(again).To(Equal(out), where)
	Expect(lostAgain).To(Equal(lost), where)

	want, got := contentOf(r), contentOf(parse(to, string(out.Body())))
	Expect(got.calls).To(Equal(want.calls), where)
	Expect(got.tools).To(ContainElements(want.tools), where)
	Expect(got.resultIDs).To(Equal(got.callIDs), where)
	Expect(slices.Compact(slices.Sorted(slices.Values(got.callIDs)))).To(HaveLen(len(got.calls)), where)
	Expect(got.callIDs).NotTo(ContainElement(""), where)
	text := strings.Join(got.texts, "")
	for _, word := range want.texts {
		_, after, found := strings.Cut(text, word)
		Expect(found).To(BeTrue(), "%s: the word %q", where, word)
		text = after
	}
	for _, result := range want.results {
		// wire gives a result that holds an image as its API's own list of parts.
		if parts := jsonx.Elements([]byte(result)); len(parts) > 0 && strings.HasSuffix(jsonx.Members(parts[0]).String("type"), "image") {
			if data := jsonx.Members(parts[0]).Object("source").String("data"); data != "" {
				Expect(string(out.Body())).To(ContainSubstring(data), where)
			} else {
				Expect(lost).To(ContainElement(ContainSubstring("files stored")), where)
			}
			continue
		}
		Expect(got.results).To(ContainElement(WithTransform(bare, Equal(bare(result)))), where)
	}
}

var _ = It("carries the text, calls and results of real traffic to every other API", func() {
	files, _ := filepath.Glob(filepath.Join(realdata.Path(GinkgoTB(), "cassettes"), "*/*.yaml"))
	requests := map[wire.API]int{}
	for _, file := range files {
		for trace, err := range corpus.Import(file, corpus.ImportOptions{}) {
			if err != nil {
				// Some cassettes hold only refused calls. The counts below guard against too many.
				GinkgoWriter.Println(err)
				continue
			}
			for i, step := range trace.Steps {
				requests[step.Request.API]++
				for _, to := range apis {
					if to != step.Request.API {
						expectSurvival(step.Request, to, fmt.Sprintf("%s, step %d, to %s", filepath.Base(file), i+1, to))
					}
				}
			}
		}
	}
	GinkgoWriter.Println(requests)
	for _, api := range apis {
		Expect(requests[api]).To(BeNumerically(">=", 20), string(api))
	}
})
