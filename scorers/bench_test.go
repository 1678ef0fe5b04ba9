package scorers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/scorers"
)

const (
	benchArguments = `{"order":"A-1001","amount":19.99,"note":"arrived damaged"}`
	benchSentence  = "I have refunded $19.99 for order A-1001, and you should see it on your card within a few days. "
)

func benchComparer(b *testing.B) *scorers.Comparer {
	o := under(scorers.Number("$.amount", "0.01", ""), scorers.Unordered("$.ids"))
	o.Text = scorers.Tolerance(0)
	c, err := scorers.New(o)
	if err != nil {
		b.Fatal(err)
	}
	return c
}

func BenchmarkCompare(b *testing.B) {
	ids := make([]string, 1000)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	list := func() corpus.Output { return calls("pay", `{"ids":[`+strings.Join(ids, ",")+`]}`) }
	forward := list()
	slices.Reverse(ids)
	prose := func(sentences int, end string) corpus.Output {
		return says(strings.Repeat(benchSentence, sentences) + end)
	}
	for _, bench := range []struct {
		name              string
		golden, candidate corpus.Output
	}{
		{"equal", calls("pay", benchArguments), calls("pay", strings.Clone(benchArguments))},
		{"arguments", calls("pay", benchArguments), calls("pay", strings.Replace(benchArguments, "19.99", "20", 1))},
		{"unordered-1000", forward, list()},
		{"text-500B", prose(5, "Thanks"), prose(5, "Bye")},
		{"text-500KB", prose(5000, "Thanks"), prose(5000, "Bye")},
	} {
		b.Run(bench.name, func(b *testing.B) {
			c := benchComparer(b)
			for b.Loop() {
				if misses, err := c.Compare(ctx, plain, bench.golden, bench.candidate); err != nil || misses != nil {
					b.Fatal(misses, err)
				}
			}
		})
	}
}

// BenchmarkContext looks for an invented amount in 200 KB, which takes reading it all.
func BenchmarkContext(b *testing.B) {
	var context strings.Builder
	for i := 0; context.Len() < 200_000; i++ {
		fmt.Fprintf(&context, `result: {"id":"A-%d","total":%d.5,"placed":"2026-05-01"} %s`+"\n", i, i, benchSentence)
	}
	score := func(b *testing.B, text scorers.Text, candidate string) {
		s, err := text.Compare(ctx, scorers.Pair{Golden: "It shipped.", Candidate: candidate, Context: context.String()})
		if err != nil || s.Fault != scorers.Invents {
			b.Fatal(s, err)
		}
	}
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			score(b, agreeing().scorer(), "It shipped for $0.01.")
		}
	})
	b.Run("known", func(b *testing.B) {
		text := agreeing().scorer()
		score(b, text, "It shipped for $0.01.")
		for i := 0; b.Loop(); i++ {
			score(b, text, fmt.Sprintf("It shipped for $%d.01.", i))
		}
	})
}

// BenchmarkValidate checks one call against a tool list of 10 KB.
func BenchmarkValidate(b *testing.B) {
	request := offering(`{"type":"object","description":"` + strings.Repeat("x", 10_000) + `","required":["order"],` +
		`"properties":{"order":{"type":"string"},"amount":{"type":"number"},"note":{"type":"string"}}}`)
	c, out := benchComparer(b), calls("pay", benchArguments)
	for b.Loop() {
		if misses := c.Validate(request, out); misses != nil {
			b.Fatal(misses)
		}
	}
}
