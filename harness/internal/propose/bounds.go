package propose

import (
	"context"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/lazy"
	"github.com/goldtape/goldtape/scorers"
)

// windows stops short of a day, since another date is another answer.
var windows = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// window asks the scorer what it covers, so that the two read times alike. Any number
// reads as Unix time, so numbers count only where the field's name says so.
func (f field) window(numbersToo bool) (rule config.Rule, covered field) {
	times := f.where(func(c change) bool { return c.golden != "" && c.got != "" && (numbersToo || decimal(c.golden) == nil) })
	for _, within := range slices.Backward(windows) {
		comparer, err := scorers.New(scorers.Options{Output: []scorers.Rule{scorers.Time("$[0]", within)}})
		if err != nil {
			break
		}
		near := times.where(func(c change) bool {
			misses, err := comparer.Compare(context.Background(), corpus.Request{}, corpus.Output{Text: "[" + c.golden + "]"}, corpus.Output{Text: "[" + c.got + "]"})
			return err == nil && len(misses) == 0
		})
		if len(near.changes) < max(1, len(covered.changes)) {
			break
		}
		rule, covered, times = config.Rule{Kind: "time", Within: within}, near, near
	}
	return rule, covered
}

var number = lazy.Regexp(`^-?\d{1,40}(\.\d{1,40})?([eE][-+]?\d{1,2})?$`)

func decimal(value string) *big.Rat {
	if !number().MatchString(textOf(value)) {
		return nil
	}
	r, _ := new(big.Rat).SetString(textOf(value))
	return r
}

// A wobble is at most this share of the golden's value, or else this little.
var wobbleShare, wobbleFloor = big.NewRat(1, 10), big.NewRat(1, 100)

// gap returns nils unless the change is a wobble. Whole numbers in quotes are ids.
func (c change) gap() (gap, size *big.Rat) {
	size, gap = decimal(c.golden), decimal(c.got)
	if size == nil || gap == nil || isString(c.golden) != isString(c.got) || isString(c.golden) && !strings.Contains(c.golden+c.got, ".") {
		return nil, nil
	}
	gap.Abs(gap.Sub(gap, size))
	if gap.Cmp(new(big.Rat).Mul(size.Abs(size), wobbleShare)) > 0 && gap.Cmp(wobbleFloor) > 0 {
		return nil, nil
	}
	return gap, size
}

// bound picks rel over abs only if that lets clearly less through, summed over the values seen.
func (f field) bound() (config.Rule, field) {
	covered := f.where(func(c change) bool { gap, _ := c.gap(); return gap != nil })
	abs, rel, sizes := new(big.Rat), new(big.Rat), new(big.Rat)
	relative := true
	for _, c := range covered.changes {
		gap, size := c.gap()
		if sizes.Add(sizes, size); gap.Cmp(abs) > 0 {
			abs.Set(gap)
		}
		if size.Sign() == 0 {
			relative = false
		} else if gap.Quo(gap, size).Cmp(rel) > 0 {
			rel.Set(gap)
		}
	}
	byAbs := new(big.Rat).Mul(abs, big.NewRat(3*int64(len(covered.changes)), 4))
	if relative && sizes.Mul(sizes, rel).Cmp(byAbs) < 0 {
		return config.Rule{Kind: "number", Rel: roundUp(rel)}, covered
	}
	return config.Rule{Kind: "number", Abs: roundUp(abs)}, covered
}

// roundUp keeps one significant digit.
func roundUp(x *big.Rat) string {
	if x.Sign() == 0 {
		return "0"
	}
	unit, ten := big.NewRat(1, 1), big.NewRat(10, 1)
	for unit.Cmp(x) < 0 {
		unit.Mul(unit, ten)
	}
	for unit.Cmp(x) > 0 {
		unit.Quo(unit, ten)
	}
	rounded := new(big.Rat)
	for rounded.Cmp(x) < 0 {
		rounded.Add(rounded, unit)
	}
	digits, _ := rounded.FloatPrec()
	return rounded.FloatString(digits)
}

const uuid = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	label     = regexp.MustCompile(`^[A-Za-z]+[-_:]`)
	alphabets = []string{`[0-9]`, `[0-9a-f]`, `[0-9A-Z]`, `[0-9a-z]`, `[0-9A-Za-z]`, `[0-9A-Za-z_-]`}
)

// shape returns a regex rule if all the values have one form, and ignore otherwise.
func (f field) shape() config.Rule {
	var values []string
	for _, c := range f.changes {
		if c.golden == "" || c.got == "" || c.got == "null" {
			return config.Rule{Kind: "ignore"}
		}
		values = append(values, textOf(c.golden), textOf(c.got))
	}
	prefix := label.FindString(values[0])
	if slices.ContainsFunc(values, func(v string) bool { return !strings.HasPrefix(v, prefix) }) {
		prefix = ""
	}
	length := fmt.Sprintf("{%d}", len(values[0])-len(prefix))
	if slices.ContainsFunc(values, func(v string) bool { return len(v) != len(values[0]) }) {
		length = "+"
	}
	patterns := []string{uuid}
	for _, alphabet := range alphabets {
		patterns = append(patterns, alphabet+length)
	}
	for _, pattern := range patterns {
		whole, err := regexp.Compile("^" + prefix + pattern + "$")
		if err == nil && !slices.ContainsFunc(values, func(v string) bool { return !whole.MatchString(v) }) {
			return config.Rule{Kind: "regex", Pattern: prefix + pattern}
		}
	}
	return config.Rule{Kind: "ignore"}
}
