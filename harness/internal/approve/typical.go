package approve

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// typical returns the index of the answer that agrees most with the others. Where answers
// repeat that is the commonest, and where each has its own wording, a middling one.
func typical(answers []corpus.Output) (best int) {
	all := make([]map[string]map[string]bool, len(answers))
	for i, out := range answers {
		all[i] = wordsByField(out)
	}
	bestRepeats, most := 0, 0.0
	for i := range answers {
		repeats, agreement := 0, 0.0
		for j := range answers {
			if sameCalls(answers[i].Calls, answers[j].Calls) {
				repeats++
			}
			agreement += overlap(all[i], all[j])
		}
		// Calls that are the same by a slim chance do not outvote the rest.
		if 3*repeats < len(answers) {
			repeats = 0
		}
		if repeats > bestRepeats || repeats == bestRepeats && agreement > most+1e-9 {
			best, bestRepeats, most = i, repeats, agreement
		}
	}
	return best
}

// wordsByField keeps the arguments apart, so that a long note does not drown an amount.
func wordsByField(out corpus.Output) map[string]map[string]bool {
	fields := map[string]map[string]bool{}
	add := func(field, text string) {
		fields[field] = map[string]bool{"": true}
		for word := range strings.FieldsSeq(text) {
			fields[field][word] = true
		}
	}
	add("", out.Text)
	for k, call := range out.Calls {
		add(fmt.Sprint(k), call.Name)
		for _, m := range jsonx.Members(jsontext.Value(call.Arguments)) {
			add(fmt.Sprint(k, " ", call.Name, " ", m.Name), string(m.Value))
		}
	}
	return fields
}

// overlap is the mean share of common words, over the fields of the answer that has more.
func overlap(a, b map[string]map[string]bool) (sum float64) {
	for field, words := range a {
		common := 0
		for word := range words {
			if b[field][word] {
				common++
			}
		}
		sum += float64(common) / float64(len(words)+len(b[field])-common)
	}
	return sum / float64(max(len(a), len(b)))
}
