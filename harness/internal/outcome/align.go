package outcome

import (
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// maxCells bounds the table of one alignment, at a byte a cell: 4,096 steps a side.
const maxCells = 1 << 24

// A Row is a step of each run, from 1. One is 0 if the other has no partner.
type Row struct{ Good, Bad int }

// Align lines two runs up in order so that their steps are most alike, which keeps an
// extra step from shifting the rest. No scorer is asked. Likeness has degrees, which a
// diff library's common subsequence cannot weigh.
func Align(good, bad []Step) []Row {
	ids := names{}
	a := aligner{good: make([][]sketch, len(good)), bad: make([]sketch, len(bad))}
	for i, s := range good {
		for _, out := range append([]corpus.Output{s.Output}, s.Accepted...) {
			a.good[i] = append(a.good[i], ids.sketch(out))
		}
	}
	for j, s := range bad {
		a.bad[j] = ids.sketch(s.Output)
	}
	a.align(0, len(good), 0, len(bad))
	return a.rows
}

// A sketch is an answer as numbers that are equal where its parts are.
type sketch struct {
	tools, calls, text int
	acts               bool
}

type names map[string]int

func (n names) of(parts ...string) int {
	slices.Sort(parts)
	name := strings.Join(parts, "\x01")
	if n[name] == 0 {
		n[name] = len(n) + 1
	}
	return n[name]
}

func (n names) sketch(out corpus.Output) sketch {
	var tools, calls []string
	for _, call := range out.Calls {
		tools, calls = append(tools, call.Name), append(calls, call.Name+"\x00"+jsonx.Key(arguments(call)))
	}
	return sketch{n.of(tools...), n.of(calls...), n.of(strings.TrimSpace(out.Text)), len(calls) > 0}
}

// The likeness of two steps. Any two are better side by side than each alone.
const (
	unlike    = 1
	bothAct   = 2
	sameTools = 6
	sameCalls = 12
	identical = 14
)

type aligner struct {
	// good has a sketch for each right answer of a step.
	good [][]sketch
	bad  []sketch
	rows []Row
}

func (a *aligner) likeness(i, j int) int {
	best, b := unlike, a.bad[j]
	for _, g := range a.good[i] {
		switch {
		case g == b:
			return identical
		case g.acts && g.calls == b.calls:
			best = max(best, sameCalls)
		case g.tools == b.tools:
			best = max(best, sameTools)
		case g.acts && b.acts:
			best = max(best, bothAct)
		}
	}
	return best
}

// align lines up good[i:iEnd] and bad[j:jEnd]. What is too long for one table, once its
// identical ends are set aside, is halved.
func (a *aligner) align(i, iEnd, j, jEnd int) {
	for ; i < iEnd && j < jEnd && a.likeness(i, j) == identical; i, j = i+1, j+1 {
		a.rows = append(a.rows, Row{i + 1, j + 1})
	}
	if (iEnd-i)*(jEnd-j) <= maxCells {
		a.table(i, iEnd-i, j, jEnd-j)
		return
	}
	tail := 0
	for tail < min(iEnd-i, jEnd-j) && a.likeness(iEnd-tail-1, jEnd-tail-1) == identical {
		tail++
	}
	iCut, jCut := iEnd-tail, jEnd-tail
	if tail == 0 {
		iCut, jCut = (i+iEnd)/2, (j+jEnd)/2
	}
	a.align(i, iCut, j, jCut)
	a.align(iCut, iEnd, jCut, jEnd)
}

// table is Needleman and Wunsch's method on n and m steps. It is filled from the end, so
// that a tie pairs the earlier steps.
func (a *aligner) table(i0, n, j0, m int) {
	const both, goodOnly, badOnly = 0, 1, 2
	moves := make([]byte, n*m)
	below, row := make([]int, m+1), make([]int, m+1)
	for i := n - 1; i >= 0; i-- {
		for j := m - 1; j >= 0; j-- {
			row[j] = below[j+1] + a.likeness(i0+i, j0+j)
			if below[j] > row[j] {
				row[j], moves[i*m+j] = below[j], goodOnly
			}
			if row[j+1] > row[j] {
				row[j], moves[i*m+j] = row[j+1], badOnly
			}
		}
		below, row = row, below
	}
	for i, j := 0, 0; i < n || j < m; {
		switch {
		case i < n && j < m && moves[i*m+j] == both:
			i, j = i+1, j+1
			a.rows = append(a.rows, Row{i0 + i, j0 + j})
		case j == m || i < n && moves[i*m+j] == goodOnly:
			i++
			a.rows = append(a.rows, Row{Good: i0 + i})
		default:
			j++
			a.rows = append(a.rows, Row{Bad: j0 + j})
		}
	}
}
