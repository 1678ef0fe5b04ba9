package nli

import (
	"context"
	"fmt"
	"math"

	"github.com/goldtape/goldtape/scorers/internal/nli/internal/matrix"
)

// A workspace is one worker's memory, kept from batch to batch. A row is a token: the
// inputs of a batch are stacked without padding, and only attention tells them apart.
type workspace struct {
	tokens, firsts, query, key, value, mixed, wide, scores matrix.View
	packed                                                 matrix.Packed
}

// classify writes an answer to out for each input.
func (e *encoder) classify(ctx context.Context, w *workspace, inputs [][]int, out []Entailment) error {
	if err := e.embed(w, inputs); err != nil {
		return err
	}
	x := w.tokens
	for i := range e.layers {
		if err := ctx.Err(); err != nil {
			return err
		}
		l := &e.layers[i]
		l.key.apply(&w.key, x)
		l.value.apply(&w.value, x)
		// The classifier reads only each input's first token, so the last layer works out no other.
		last := i == len(e.layers)-1
		if last {
			x = w.keepFirsts(inputs)
		}
		l.query.apply(&w.query, x)
		e.attend(w, inputs, last)
		l.mix.addTo(x, w.mixed)
		l.attentionNorm.apply(x)
		l.widen.apply(&w.wide, x)
		for r := range w.wide.Rows {
			e.gelu.apply(w.wide.Row(r))
		}
		l.narrow.addTo(x, w.wide)
		l.outputNorm.apply(x)
	}

	e.pool.apply(&w.mixed, x)
	for r := range w.mixed.Rows {
		row := w.mixed.Row(r)
		for i, v := range row {
			row[i] = float32(math.Tanh(float64(v)))
		}
	}
	e.logits.apply(&w.scores, w.mixed)
	for i := range out {
		p := w.scores.Row(i)
		softmax(p, 1)
		if math.IsNaN(float64(p[0])) {
			return fmt.Errorf("%s gives answers that are not numbers; delete it and download it again", e.tensors.file.Name())
		}
		out[i] = Entailment{float64(p[e.contradiction]), float64(p[e.entailment]), float64(p[e.neutral])}
	}
	return nil
}

func (e *encoder) embed(w *workspace, inputs [][]int) error {
	rows := 0
	for _, in := range inputs {
		rows += len(in)
	}
	w.tokens.Resize(rows, e.Hidden)
	r := 0
	for _, in := range inputs {
		for position, id := range in {
			row := w.tokens.Row(r)
			if err := e.tensors.readAt(row, e.words+4*int64(id)*int64(e.Hidden)); err != nil {
				return fmt.Errorf("%s can no longer be read: %w", e.tensors.file.Name(), err)
			}
			add(row, e.tokenTypes.Row(0))
			add(row, e.positions.Row(e.firstPosition()+position))
			r++
		}
	}
	e.embeddingNorm.apply(w.tokens)
	return nil
}

func (w *workspace) keepFirsts(inputs [][]int) matrix.View {
	w.firsts.Resize(len(inputs), w.tokens.Cols)
	start := 0
	for i, in := range inputs {
		copy(w.firsts.Row(i), w.tokens.Row(start))
		start += len(in)
	}
	return w.firsts
}

// attend fills w.mixed from w.query, w.key and w.value. With firstsOnly, an input has one query.
func (e *encoder) attend(w *workspace, inputs [][]int, firstsOnly bool) {
	width := e.Hidden / e.Heads
	scale := float32(1 / math.Sqrt(float64(width)))
	w.mixed.Resize(w.query.Rows, e.Hidden)
	clear(w.mixed.Data)
	start := 0
	for i, in := range inputs {
		n := len(in)
		row, queries := start, n
		if firstsOnly {
			row, queries = i, 1
		}
		w.scores.Resize(queries, n)
		for col := 0; col < e.Hidden; col += width {
			clear(w.scores.Data)
			w.packed.SetTransposed(w.key.Part(start, col, n, width))
			matrix.MulAdd(w.scores, w.query.Part(row, col, queries, width), &w.packed)
			for q := range queries {
				softmax(w.scores.Row(q), scale)
			}
			w.packed.Set(w.value.Part(start, col, n, width))
			matrix.MulAdd(w.mixed.Part(row, col, queries, width), w.scores, &w.packed)
		}
		start += n
	}
}
