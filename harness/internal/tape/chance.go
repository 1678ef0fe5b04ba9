package tape

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/play"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// A source is one clock, or one function that gives random values.
type source struct {
	kind play.Kind
	name string
}

// reading returns a source's nth value, from 0. Past the recorded ones the clock stands
// still, and random values depend only on the trace, the source and n.
func (t *Tape) reading(r request, n int) HookHit {
	var recorded []*entry
	for _, e := range t.chance {
		if e.kind == r.kind && e.name == r.name {
			recorded = append(recorded, e)
		}
	}
	if n < len(recorded) {
		return HookHit{Result: *recorded[n].returned, Entry: recorded[n].label}
	}
	var last jsontext.Value
	var sameQuestion []jsontext.Value
	for _, e := range recorded {
		if e.returned.Error != nil {
			continue
		}
		if last = e.returned.Value; e.arguments == r.arguments {
			sameQuestion = append(sameQuestion, last)
		}
	}
	hit := HookHit{Result: play.Result{Value: last}, Entry: "derived"}
	luck := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%q %q %d", t.trace.ID, r.name, n))))
	switch {
	case r.kind == play.Random && len(sameQuestion) > 0:
		hit.Value = another(sameQuestion[luck.IntN(len(sameQuestion))], luck)
	case r.kind == play.Random && last == nil && r.name == "uuid":
		hit.Value = another(jsontext.Value(`"a0000000-0000-4000-8000-000000000000"`), luck)
	case r.kind == play.Random:
		hit.Value = another(last, luck)
	case last == nil:
		hit.Value = t.started()
	}
	return hit
}

// started is the time of a clock that was never read: the run's own, or else the start of 1970.
func (t *Tape) started() jsontext.Value {
	at := time.Unix(0, 0)
	if len(t.trace.Steps) > 0 && !t.trace.Steps[0].Started.IsZero() {
		at = t.trace.Steps[0].Started
	}
	return jsonx.Quote(at.UTC().Format(time.RFC3339))
}

var (
	uuid     = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	hexToken = regexp.MustCompile(`(?i)[0-9a-f]{8,}`)
	fraction = regexp.MustCompile(`^0\.\d{8,}$`)
)

// another returns a value of a recorded one's shape: a new fraction, UUID or hex token.
// Anything else has a range that the tape does not show, so it is given again.
func another(like jsontext.Value, luck *rand.Rand) jsontext.Value {
	if like == nil || fraction.Match(like) {
		return fmt.Appendf(nil, "0.%015d", luck.Int64N(1e15))
	}
	if like.Kind() != jsontext.KindString {
		return like
	}
	text, pattern := jsonx.String(like), hexToken
	if uuid.MatchString(text) {
		pattern = uuid
	}
	return jsonx.Quote(pattern.ReplaceAllStringFunc(text, func(token string) string {
		digits := "0123456789abcdef"
		if strings.Trim(token, "0123456789") == "" {
			digits = digits[:10]
		} else if token == strings.ToUpper(token) {
			digits = strings.ToUpper(digits)
		}
		fresh := []byte(token)
		for i := range fresh {
			const version, variant = 14, 19
			if fresh[i] != '-' && (pattern != uuid || i != version && i != variant) {
				fresh[i] = digits[luck.IntN(len(digits))]
			}
		}
		return string(fresh)
	}))
}
