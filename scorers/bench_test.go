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
