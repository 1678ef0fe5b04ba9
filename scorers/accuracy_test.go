package scorers_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/goldtape/goldtape/scorers"
	"github.com/goldtape/goldtape/test/realdata"
)

// A labelled pair's Kind is its Fault, where the file has faults.
type labelled struct {
	scorers.Pair
	Same bool
	Kind string
}

func linesOf[T any](b *testing.B, path string) (all []T) {
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			b.Fatal(path, err)
		}
		all = append(all, row)
	}
	return all
}

// demetr returns the half that the rules were tuned on (0) or the other (1).
func demetr(b *testing.B, half byte) []labelled {
	return slices.DeleteFunc(linesOf[labelled](b, realdata.Path(b, "text/pairs.jsonl")), func(p labelled) bool {
		return sha256.Sum256([]byte(p.Golden))[0]%2 != half
	})
}

// airline pairs, both ways, the replies of passing runs of one task to the same tool result.
func airline(b *testing.B) (pairs []labelled) {
	type run struct {
		Task     int
		Passed   bool
		Messages []struct {
			Role, Content string
			Calls         []json.RawMessage `json:"tool_calls"`
		}
	}
	type place struct {
		task   int
		result string
	}
	type answer struct {
		run           int
		text, context string
	}
	earlier := map[place][]answer{}
	for n, r := range linesOf[run](b, realdata.Path(b, "airline/runs.jsonl")) {
		context := ""
		for i, m := range r.Messages {
			if r.Passed && i > 0 && r.Messages[i-1].Role == "tool" && m.Role == "assistant" && m.Calls == nil {
				at := place{r.Task, r.Messages[i-1].Content}
				for _, other := range earlier[at] {
					if other.run != n {
						pairs = append(pairs,
							labelled{scorers.Pair{Golden: other.text, Candidate: m.Content, Context: context}, true, "same"},
							labelled{scorers.Pair{Golden: m.Content, Candidate: other.text, Context: other.context}, true, "same"})
					}
				}
				earlier[at] = append(earlier[at], answer{n, m.Content, context})
			}
			context += m.Content + "\n"
		}
	}
	return pairs
}

var measuredModel = func() scorers.Reader { return scorers.LocalModel(scorers.ModelOptions{}) }

// BenchmarkAccuracy gives the figures in docs/explanation/evidence.md. With -v it lists the wrong answers.
func BenchmarkAccuracy(b *testing.B) {
	for _, set := range []struct {
		name  string
		pairs func(*testing.B) []labelled
	}{
		{"tuning", func(b *testing.B) []labelled { return demetr(b, 0) }},
		{"held-out", func(b *testing.B) []labelled { return demetr(b, 1) }},
		{"replies", func(b *testing.B) []labelled { return linesOf[labelled](b, "testdata/replies.jsonl") }},
		{"airline", airline},
	} {
		b.Run(set.name+"/strict", func(b *testing.B) { measure(b, set.pairs(b), scorers.Strict) })
		b.Run(set.name+"/tolerance", func(b *testing.B) {
			measure(b, set.pairs(b), func() scorers.Text { return scorers.Tolerance(0) })
		})
		b.Run(set.name+"/semantic", func(b *testing.B) {
			if os.Getenv("GOLDTAPE_TEST_MODEL") != "1" {
				b.Skip("set GOLDTAPE_TEST_MODEL=1 to fetch the text model")
			}
			measure(b, set.pairs(b), func() scorers.Text { return scorers.Semantic(scorers.SemanticOptions{Reader: measuredModel()}) })
		})
	}
}

// measure makes a new scorer for each pass, so that nothing is cached and loading is counted.
func measure(b *testing.B, pairs []labelled, scorer func() scorers.Text) {
	counts := map[string]int{}
	for b.Loop() {
		clear(counts)
		text := scorer()
		for _, p := range pairs {
			score, err := text.Compare(ctx, p.Pair)
			if err != nil {
				b.Fatal(err)
			}
			if score.Match == p.Same {
				counts["right"]++
			} else if counts["wrong-"+p.Kind]++; testing.Verbose() {
				b.Logf("%s, scored %+v\n%q\n%q", p.Kind, score, p.Golden, p.Candidate)
			}
			if !score.Match {
				counts["called-"+cmp.Or(string(score.Fault), "miss")]++
			}
			if string(score.Fault) == p.Kind {
				counts["fault-named"]++
			}
			if score.Unsure {
				counts["unsure"]++
			}
		}
	}
	for name, n := range counts {
		b.ReportMetric(100*float64(n)/float64(len(pairs)), "%"+name)
	}
	b.ReportMetric(float64(len(pairs)), "pairs")
	b.ReportMetric(float64(b.N*len(pairs))/b.Elapsed().Seconds(), "pairs/s")
}
