package nli

import (
	"math"
	"slices"

	"github.com/goldtape/goldtape/scorers/internal/nli/internal/matrix"
)

// A linear maps each row x to x·weight + bias.
type linear struct {
	weight matrix.Packed
	bias   []float32
}

func (f *linear) apply(out *matrix.View, in matrix.View) {
	out.Resize(in.Rows, f.weight.Cols())
	for r := range out.Rows {
		copy(out.Row(r), f.bias)
	}
	matrix.MulAdd(*out, in, &f.weight)
}

// addTo is apply with a residual connection.
func (f *linear) addTo(out, in matrix.View) {
	for r := range out.Rows {
		add(out.Row(r), f.bias)
	}
	matrix.MulAdd(out, in, &f.weight)
}

func add(to, v []float32) {
	for i, x := range v[:len(to)] {
		to[i] += x
	}
}

// A norm is a layer normalisation.
type norm struct {
	gain, bias []float32
	epsilon    float64
}

func (n *norm) apply(v matrix.View) {
	for r := range v.Rows {
		row := v.Row(r)
		var sum, squares float64
		for _, x := range row {
			sum += float64(x)
			squares += float64(x) * float64(x)
		}
		mean := sum / float64(len(row))
		scale := float32(1 / math.Sqrt(max(0, squares/float64(len(row))-mean*mean)+n.epsilon))
		for i, x := range row {
			row[i] = (x-float32(mean))*scale*n.gain[i] + n.bias[i]
		}
	}
}

// softmax turns scale·v into probabilities.
func softmax(v []float32, scale float32) {
	top := slices.Max(v)
	var sum float32
	for i, x := range v {
		v[i] = float32(math.Exp(float64((x - top) * scale)))
		sum += v[i]
	}
	for i := range v {
		v[i] /= sum
	}
}

const (
	geluReach = 8   // beyond this the normal distribution is 0 or 1 in float32
	geluSteps = 256 // entries to a unit; interpolation is then within 5e-7
)

// A geluTable holds the normal distribution function. A claim needs a million values of it,
// which math.Erf would take a third of the claim's time to give.
type geluTable [2*geluReach*geluSteps + 1]float32

func newGELUTable() *geluTable {
	var t geluTable
	for i := range t {
		t[i] = float32(math.Erfc(-(float64(i)/geluSteps-geluReach)/math.Sqrt2) / 2)
	}
	return &t
}

func (t *geluTable) apply(v []float32) {
	for i, x := range v {
		at := (x + geluReach) * geluSteps
		if at >= 0 && at < float32(len(t)-1) {
			below := int(at)
			v[i] = x * (t[below] + (at-float32(below))*(t[below+1]-t[below]))
		} else if x < 0 {
			v[i] = 0
		}
	}
}
