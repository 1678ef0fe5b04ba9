package scorers

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/theory/jsonpath"

	"github.com/goldtape/goldtape/scorers/internal/bounds"
	"github.com/goldtape/goldtape/scorers/internal/tree"
)

// A Rule says how to compare the values that a JSONPath (RFC 9535) selects in either
// output, and all below them that have no rule of their own. Equal values pass every
// rule, and values of a kind that the rule is not for must be equal. New reports a
// rule that is badly made.
type Rule struct {
	// Origin says in errors where the rule was written, such as "goldtape.yaml:12".
	Origin string

	path string
	how  tree.Rule
	err  error
}

// Exact wants values that are equal as canonical JSON. It is the default, so it is
// needed only to refine a rule on a parent.
func Exact(path string) Rule { return Rule{path: path, how: tree.Rule{Name: "exact"}} }

// Ignore accepts any value, or none.
func Ignore(path string) Rule {
	return Rule{path: path, how: tree.Rule{Name: "ignore", Kind: tree.Ignore}}
}

// Unordered accepts a list's elements in any order. Their number still counts, and
// lists inside them keep their order.
func Unordered(path string) Rule {
	return Rule{path: path, how: tree.Rule{Name: "unordered", Kind: tree.Unordered}}
}

// Number accepts two numbers, or two strings that hold numbers, for which
//
//	|candidate - golden| ≤ max(abs, rel × |golden|)
//
// in exact arithmetic. The bounds are decimals; one of them may be "".
func Number(path, abs, rel string) Rule {
	bound, err := bounds.NewNumber(abs, rel)
	return Rule{path: path, err: err, how: tree.Rule{Name: bound.String(), Compare: bound.Compare}}
}

// Time accepts two times for which
//
//	|candidate - golden| ≤ within
//
// It reads RFC 3339, dates, other common layouts, and Unix seconds or milliseconds.
// A time with no zone is UTC.
func Time(path string, within time.Duration) Rule {
	r := Rule{path: path, how: tree.Rule{Name: "within: " + within.String(), Compare: bounds.Window(within).Compare}}
	if within < 0 {
		r.err = fmt.Errorf("the window %s is negative; use one such as 5m", within)
	}
	return r
}

// Regex accepts a candidate string, number or boolean whose whole text matches an
// RE2 pattern.
func Regex(path, pattern string) Rule {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return Rule{path: path, err: fmt.Errorf("%w; use RE2 syntax", err)}
	}
	re.Longest()
	return Rule{path: path, how: tree.Rule{Name: "regex: " + pattern, Compare: func(_, candidate any) string {
		text := fmt.Sprint(candidate)
		if at := re.FindStringIndex(text); candidate != nil && at != nil && at[1]-at[0] == len(text) {
			return ""
		}
		return "the value does not match the whole pattern"
	}}}
}

// FreeText compares strings with a Text scorer. In a write, misses under this rule
// have the aspect WriteText.
func FreeText(path string, text Text) Rule {
	if text == nil {
		return Rule{path: path, err: errors.New("there is no text scorer; give one, or ignore the path")}
	}
	score := func(ctx context.Context, golden, candidate string) (bool, string, error) {
		s, err := text.Compare(ctx, Pair{Golden: golden, Candidate: candidate})
		return s.Match, s.Reason, err
	}
	return Rule{path: path, err: checkText(text), how: tree.Rule{Name: nameOf(text), Kind: tree.Text, Score: score}}
}

func compile(rules []Rule) ([]*tree.Rule, error) {
	var compiled []*tree.Rule
	for _, r := range rules {
		if r.err != nil {
			return nil, located(r.Origin, fmt.Errorf("the rule for %s: %w", r.path, r.err))
		}
		path, err := jsonpath.Parse(r.path)
		if err != nil {
			return nil, located(r.Origin, fmt.Errorf("%q is not a JSONPath (%w); write one such as $.amount or $.items[*].price", r.path, err))
		}
		how := r.how
		how.Path, how.Source, how.Origin = path, r.path, r.Origin
		for _, earlier := range compiled {
			if earlier.Name != how.Name && earlier.Path.String() == path.String() {
				return nil, tree.Conflict(r.path, earlier, &how)
			}
		}
		compiled = append(compiled, &how)
	}
	return compiled, nil
}

func located(origin string, err error) error {
	if origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", origin, err)
}
