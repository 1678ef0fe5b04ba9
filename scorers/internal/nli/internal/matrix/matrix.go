// Package matrix multiplies float32 matrices at close to the processor's peak. It imports
// nothing from this module.
//
// Every element of a product is summed in the same order whatever rows stand beside it,
// so batching never changes an answer.
package matrix

import "slices"

const (
	// A tile of the result stays in registers.
	tileRows, tileCols = 6, 16
	// depth rows of a panel fill half of a 32 KB first-level cache.
	depth = 256
)

// A View is a row-major matrix, or a rectangle within one.
type View struct {
	Data               []float32
	Rows, Cols, Stride int
}

// Resize gives v a shape and undefined content, in its old memory if that is enough.
// Rows are a cache line apart, or those of 768 or 3072 would compete for the same cache sets.
func (v *View) Resize(rows, cols int) { v.resize(rows, cols, cols+16) }

// ResizeDense is Resize with no gap between the rows.
func (v *View) ResizeDense(rows, cols int) { v.resize(rows, cols, cols) }

func (v *View) resize(rows, cols, stride int) {
	*v = View{slices.Grow(v.Data[:0], rows*stride)[:rows*stride], rows, cols, stride}
}

// Row returns row i, which shares v's memory.
func (v View) Row(i int) []float32 { return v.Data[i*v.Stride:][:v.Cols] }

// Part returns the rectangle that starts at (row, col), which shares v's memory.
func (v View) Part(row, col, rows, cols int) View {
	return View{v.Data[row*v.Stride+col:], rows, cols, v.Stride}
}

// Packed is the right-hand side of a product, in the order in which the kernel reads it:
// blocks of depth rows, each cut into panels of tileCols columns, the last padded with zeros.
type Packed struct {
	data       []float32
	rows, cols int
}

// Set makes p a copy of v.
func (p *Packed) Set(v View) { p.pack(v.Data, v.Rows, v.Cols, v.Stride, 1) }

// SetTransposed makes p a copy of v's transpose.
func (p *Packed) SetTransposed(v View) { p.pack(v.Data, v.Cols, v.Rows, 1, v.Stride) }

// Cols is the width of a product with p.
func (p *Packed) Cols() int { return p.cols }

func (p *Packed) pack(src []float32, rows, cols, rowStep, colStep int) {
	size := rows * ((cols + tileCols - 1) / tileCols * tileCols)
	if cap(p.data) < size {
		p.data = make([]float32, size)
	}
	p.data, p.rows, p.cols = p.data[:size], rows, cols
	out := p.data
	for top := 0; top < rows; top += depth {
		for left := 0; left < cols; left += tileCols {
			width := min(tileCols, cols-left)
			for r := top; r < min(top+depth, rows); r++ {
				at := r*rowStep + left*colStep
				for c := range out[:width] {
					out[c] = src[at+c*colStep]
				}
				clear(out[width:tileCols])
				out = out[tileCols:]
			}
		}
	}
}

// MulAdd adds the product a·b to c.
func MulAdd(c, a View, b *Packed) {
	if a.Cols != b.rows || c.Cols != b.cols || c.Rows != a.Rows {
		panic("matrix: shapes do not fit")
	}
	// Ragged edges go through whole tiles of scratch.
	var edgeA [tileRows * depth]float32
	var edgeC [tileRows * tileCols]float32
	whole := a.Rows - a.Rows%tileRows
	panels := b.data
	for top := 0; top < b.rows; top += depth {
		k := min(depth, b.rows-top)
		for r := whole; r < a.Rows; r++ {
			copy(edgeA[(r-whole)*depth:], a.Row(r)[top:top+k])
		}
		for left := 0; left < b.cols; left += tileCols {
			width := min(tileCols, b.cols-left)
			for r := 0; r < a.Rows; r += tileRows {
				// The first eight tiles each prefetch an eighth of the next panel.
				ahead := k*tileCols + min(r/tileRows, 7)*k*tileCols/8
				in, stride := a.Data[r*a.Stride+top:], a.Stride
				if r == whole {
					in, stride = edgeA[:], depth
				} else if width == tileCols {
					tile(k, in, stride, panels, c.Data[r*c.Stride+left:], c.Stride, ahead)
					continue
				}
				height := min(tileRows, a.Rows-r)
				for i := range height {
					copy(edgeC[i*tileCols:], c.Row(r + i)[left:left+width])
				}
				tile(k, in, stride, panels, edgeC[:], tileCols, ahead)
				for i := range height {
					copy(c.Row(r + i)[left:left+width], edgeC[i*tileCols:])
				}
			}
			panels = panels[k*tileCols:]
		}
	}
}
