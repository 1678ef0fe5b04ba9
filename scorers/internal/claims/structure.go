package claims

import (
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/scorers/internal/shape"
	"github.com/goldtape/goldtape/scorers/internal/words"
)

func codeClaim(code string) Claim {
	return Claim{Kind: Code, Text: "writes the code " + words.Quote(code), Value: code}
}

func (j *judging) code(c Claim) outcome {
	now := j.reply.Code
	if now == "" {
		now = strings.Trim(j.reply.Prose, "`")
	}
	was, now, differ := shape.CodeDifference(c.Value, now)
	switch {
	case !differ:
		return outcome{}
	case j.reply.Calls && j.reply.Code == "":
		return gone
	}
	return broken(now, "the code always had %s; now has %s", words.Quote(was), words.Quote(now))
}

// jsonClaims frees the fields to which the baseline gives ever new values. One that has a
// second value of its own stays, since a third would be news.
func (l learning) jsonClaims() ([]Claim, error) {
	if l.golden.JSON == "" {
		return nil, nil
	}
	values := map[string]set{}
	for _, j := range l.samples {
		fields, err := l.DiffJSON(l.golden.JSON, j.reply.JSON)
		if err != nil {
			return nil, err
		}
		for _, f := range fields {
			if f.Ruled || f.Path == "$" {
				continue
			}
			if values[f.Path] == nil {
				values[f.Path] = set{}
			}
			values[f.Path][f.Value] = true
		}
	}
	maps.DeleteFunc(values, func(_ string, others set) bool { return len(others) < 2 || 2*len(others) <= len(l.samples) })
	c := Claim{Kind: JSON, Text: "has the golden's JSON", Value: l.golden.JSON, Words: slices.Sorted(maps.Keys(values))}
	if len(c.Words) == 0 {
		return []Claim{c}, nil
	}
	c.Text += ", but for " + strings.Join(c.Words, ", ")
	// Against an empty document, each member of the golden's is a difference.
	members, err := l.DiffJSON(c.Value, map[byte]string{'{': "{}", '[': "[]"}[c.Value[0]])
	c.Unsteady = !slices.ContainsFunc(members, func(f Field) bool { return !slices.Contains(c.Words, f.Path) })
	return []Claim{c}, err
}

// judgeJSON leaves a reply that has no JSON to the claim on its form.
func (j *judging) judgeJSON(c Claim, v *verdict) error {
	if j.reply.JSON == "" {
		v.add(c, gone)
		return nil
	}
	fields, err := j.DiffJSON(c.Value, j.reply.JSON)
	o := outcome{}
	for _, f := range fields {
		if !slices.Contains(c.Words, f.Path) {
			v.Misses, o = append(v.Misses, Finding{Aspect: OfJSON, Claim: c.Text, Was: c.Value, Now: j.reply.JSON, Path: f.Path}), gone
		}
	}
	v.add(c, o)
	return err
}
