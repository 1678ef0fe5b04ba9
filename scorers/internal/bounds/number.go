// Package bounds compares numbers and times within a tolerance, in exact arithmetic.
// It imports jsonx.
package bounds

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// maxLength and the three digits of exponent keep 1e999999999 from taking 400 MB.
const maxLength = 1000

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?0*\d{1,3})?$`)

// Decimal returns the exact value of a decimal, or nil if it is none or is too long
// to compute with.
func Decimal(text string) *big.Rat {
	if len(text) > maxLength || !decimal.MatchString(text) {
		return nil
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

// A Number is an absolute and a relative bound.
type Number struct {
	abs, rel *big.Rat
	name     string
}

// NewNumber reads two bounds, of which one may be "".
func NewNumber(abs, rel string) (Number, error) {
	n := Number{abs: new(big.Rat), rel: new(big.Rat)}
	var names []string
	for _, bound := range []struct {
		key, text string
		into      *big.Rat
	}{{"abs", abs, n.abs}, {"rel", rel, n.rel}} {
		if bound.text == "" {
			continue
		}
		value := Decimal(bound.text)
		if value == nil || value.Sign() < 0 {
			return n, fmt.Errorf("%s is %q; use a decimal that is not negative, such as 0.01", bound.key, bound.text)
		}
		bound.into.Set(value)
		names = append(names, bound.key+": "+spell(value))
	}
	if names == nil {
		return n, errors.New("there is no bound; give abs, rel or both")
	}
	n.name = strings.Join(names, ", ")
	return n, nil
}

func (n Number) String() string { return n.name }

// Compare returns "" if |candidate - golden| ≤ max(abs, rel × |golden|), or else why not.
func (n Number) Compare(golden, candidate any) string {
	g, c := Decimal(fmt.Sprint(golden)), Decimal(fmt.Sprint(candidate))
	_, goldenBare := golden.(json.Number)
	_, candidateBare := candidate.(json.Number)
	switch {
	case (g == nil || c == nil) && goldenBare && candidateBare:
		return "the numbers differ, and one is too long to compute with"
	case g == nil || c == nil:
		return "the values differ, and are not both numbers"
	case goldenBare != candidateBare:
		return "one is a number and the other a string"
	}
	gap := c.Abs(c.Sub(c, g))
	allowed := g.Mul(g.Abs(g), n.rel)
	if allowed.Cmp(n.abs) < 0 {
		allowed = n.abs
	}
	if gap.Cmp(allowed) <= 0 {
		return ""
	}
	return fmt.Sprintf("the numbers differ by %s, and at most %s is allowed", spell(gap), spell(allowed))
}

func spell(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return jsonx.Number(r.FloatString(digits))
}
