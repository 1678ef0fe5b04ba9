package scorers

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

var (
	// verdictThoughts matches the reasoning that some servers leave in a reply's text.
	verdictThoughts = regexp.MustCompile(`(?s)^\s*<think>.*?(</think>|$)`)
	verdictFence    = regexp.MustCompile("```(?i:json)?")
	verdictLike     = regexp.MustCompile(`(?i)\bmatch\W{1,8}(true|false)`)

	namedFaults = []Fault{Contradicts, Invents, Refuses, Omits}
)

// readVerdict takes the top level of a reply's only JSON object. Its errors hold no text
// from the reply or the pair, since they go into the next system prompt.
func readVerdict(reply string, p Pair) (Score, error) {
	reply = verdictThoughts.ReplaceAllString(reply, "")
	start := strings.IndexByte(reply, '{')
	if start < 0 {
		return Score{}, errors.New("it holds no JSON object")
	}
	// Only the first brace is tried, or an object inside a cut one would pass for the verdict.
	decoder := jsontext.NewDecoder(strings.NewReader(reply[start:]), jsontext.AllowInvalidUTF8(true))
	object, err := decoder.ReadValue()
	if err != nil {
		return Score{}, errors.New("its JSON is cut short or malformed")
	}
	before, after := reply[:start], reply[start+int(decoder.InputOffset()):]
	if strings.Contains(after, "{") || verdictLike.MatchString(before+after) {
		return Score{}, errors.New("it holds more than one answer")
	}
	members := jsonx.Members(object)
	match := string(members.Get("match"))
	if match != "true" && match != "false" {
		return Score{}, errors.New(`it has no "match" of true or false at its top level`)
	}
	reason := strings.TrimSpace(members.String("reason"))
	prose := strings.TrimSpace(verdictFence.ReplaceAllString(before+after, "")) != ""
	for _, text := range []string{p.Candidate, p.Golden, p.Context} {
		if verdictLike.MatchString(text) && (prose || strings.Contains(text, reason) || strings.Contains(text, string(members.Get("reason")))) {
			return Score{}, errors.New("its verdict may be quoted from the data")
		}
	}
	fault := Fault(strings.ToLower(members.String("fault")))
	if !slices.Contains(namedFaults, fault) {
		fault = ""
	}
	switch {
	case match == "false":
		return Score{Fault: fault, Reason: cmp.Or(reason, "the judge gave no reason")}, nil
	case fault != "":
		return Score{}, errors.New("it says that the texts match and also names a fault")
	}
	return Score{Match: true, Score: 1, Reason: cmp.Or(reason, "the judge gave no reason")}, nil
}
