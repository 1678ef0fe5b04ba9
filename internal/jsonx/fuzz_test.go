package jsonx_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// FuzzJSON holds each way to take a value apart against the others, and against the
// standard library.
func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"b": [1.10, -0, 1E400, {}], "a": "\ud83d\ude00\\\"[", "b": null}`))
	f.Add([]byte(` [[], "\ud800", 12345678901234567890e-3, true]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		g := NewWithT(t)
		compact, err := jsonx.Compact(data)
		if errors.Is(err, jsonx.ErrTooDeep) {
			return
		}
		g.Expect(err == nil).To(Equal(json.Valid(data)))
		if err != nil {
			return
		}
		g.Expect(jsonx.Compact(compact)).To(Equal(compact))
		canonical, err := jsonx.Canonical(data)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(jsonx.Equal(canonical, compact)).To(BeTrue(), "%s", canonical)
		switch compact.Kind() {
		case jsontext.KindBeginObject:
			g.Expect(jsonx.Members(compact).Value()).To(Equal(compact))
			g.Expect(jsonx.Equal(jsonx.Members(data).Value(), compact)).To(BeTrue())
		case jsontext.KindBeginArray:
			g.Expect(jsonx.Array(jsonx.Elements(compact))).To(Equal(compact))
		case jsontext.KindString:
			g.Expect(jsonx.Quote(jsonx.String(data))).To(Equal(compact))
		}

		deepest := 0
		for d := jsontext.NewDecoder(bytes.NewReader(data), jsonx.Lenient); err == nil; _, err = d.ReadToken() {
			deepest = max(deepest, d.StackDepth())
		}
		var indented bytes.Buffer
		g.Expect(json.Indent(&indented, compact, "", "  ")).To(Succeed())
		depth, indentation := jsonx.Measure(compact)
		g.Expect(depth).To(Equal(deepest))
		g.Expect(indentation).To(BeNumerically(">=", indented.Len()-len(compact)))
	})
}
