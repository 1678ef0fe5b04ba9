package nli

import (
	"context"
	"fmt"
	"os"

	"github.com/goldtape/goldtape/scorers/internal/nli/internal/matrix"
)

// An encoder holds a RobertaForSequenceClassification's weights.
type encoder struct {
	config
	// The word embeddings are half of the file and few are ever used, so they stay there.
	tensors *tensors
	words   int64

	positions, tokenTypes matrix.View
	embeddingNorm         norm
	layers                []layer
	pool, logits          linear
	gelu                  *geluTable
}

type layer struct {
	query, key, value, mix, widen, narrow linear
	attentionNorm, outputNorm             norm
}

func readEncoder(ctx context.Context, path string, c config) (*encoder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	l := &loader{}
	l.tensors, l.err = readIndex(file)
	e := l.encoder(ctx, c)
	if l.err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, l.err)
	}
	return e, nil
}

// A loader keeps its first error, and does nothing after it.
type loader struct {
	tensors *tensors
	scratch matrix.View
	err     error
}

func (l *loader) encoder(ctx context.Context, c config) *encoder {
	const embeddings = "roberta.embeddings."
	h := c.Hidden
	e := &encoder{config: c, tensors: l.tensors, gelu: newGELUTable()}
	e.words = l.find(embeddings+"word_embeddings.weight", c.Vocabulary, h)
	l.read(&e.positions, embeddings+"position_embeddings.weight", c.Positions, h)
	l.read(&e.tokenTypes, embeddings+"token_type_embeddings.weight", c.TokenTypes, h)
	e.embeddingNorm = l.norm(embeddings+"LayerNorm", c)
	e.pool = l.linear("classifier.dense", h, h)
	e.logits = l.linear("classifier.out_proj", h, len(c.Labels))
	for i := 0; i < c.Layers && l.err == nil; i++ {
		l.err = ctx.Err()
		name := fmt.Sprintf("roberta.encoder.layer.%d.", i)
		e.layers = append(e.layers, layer{
			query:         l.linear(name+"attention.self.query", h, h),
			key:           l.linear(name+"attention.self.key", h, h),
			value:         l.linear(name+"attention.self.value", h, h),
			mix:           l.linear(name+"attention.output.dense", h, h),
			attentionNorm: l.norm(name+"attention.output.LayerNorm", c),
			widen:         l.linear(name+"intermediate.dense", h, c.Intermediate),
			narrow:        l.linear(name+"output.dense", c.Intermediate, h),
			outputNorm:    l.norm(name+"output.LayerNorm", c),
		})
	}
	return e
}

func (l *loader) linear(name string, in, out int) linear {
	f := linear{bias: l.vector(name+".bias", out)}
	if l.read(&l.scratch, name+".weight", out, in); l.err == nil {
		f.weight.SetTransposed(l.scratch)
	}
	return f
}

func (l *loader) norm(name string, c config) norm {
	return norm{l.vector(name+".weight", c.Hidden), l.vector(name+".bias", c.Hidden), c.Epsilon}
}

func (l *loader) vector(name string, n int) (v []float32) {
	if offset := l.find(name, n); l.err == nil {
		v = make([]float32, n)
		l.err = l.tensors.readAt(v, offset)
	}
	return v
}

func (l *loader) read(into *matrix.View, name string, rows, cols int) {
	if offset := l.find(name, rows, cols); l.err == nil {
		into.ResizeDense(rows, cols)
		l.err = l.tensors.readAt(into.Data, offset)
	}
}

func (l *loader) find(name string, shape ...int) (offset int64) {
	if l.err == nil {
		offset, l.err = l.tensors.find(name, shape...)
	}
	return offset
}
