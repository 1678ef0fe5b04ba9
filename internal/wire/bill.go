package wire

import (
	"bytes"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// BytesPerToken is a guess, for where no provider has counted.
const BytesPerToken = 4

// A Bill is a call's tokens, by the price that each is charged at. Traces keep only its Usage.
type Bill struct {
	Usage
	// CacheRead and CacheWrite are parts of Input. CacheWriteHour is the part of CacheWrite
	// that is kept for an hour.
	CacheRead, CacheWrite, CacheWriteHour int
}

// Add adds another bill to b.
func (b *Bill) Add(other Bill) {
	b.Input += other.Input
	b.Output += other.Output
	b.CacheRead += other.CacheRead
	b.CacheWrite += other.CacheWrite
	b.CacheWriteHour += other.CacheWriteHour
}

// Bill returns the bill for a response that ParseResponse made.
func (a API) Bill(r Response) Bill { return a.codec().bill(jsonx.Members(r.Extra)) }

// FailedBill returns what a body that is no answer says it cost. Begun means that the model had
// started on it, so that it is paid for even if it says nothing. A stream's output is taken to be
// at least a token for each event.
func (a API) FailedBill(body []byte) (b Bill, begun bool) {
	body = bytes.TrimLeft(body, "\uFEFF \t\r\n")
	if !streamed(body) {
		members, err := jsonx.ParseObject(body)
		return a.codec().bill(members), err != nil && bytes.HasPrefix(body, []byte("{"))
	}
	s, _ := readEvents(body) // it holds the events before the fault
	for _, event := range s.all {
		for _, holder := range []jsonx.Object{event, event.Object("message"), event.Object("response")} {
			// Counts in a stream are running totals, and an event may leave some out.
			told := a.codec().bill(holder)
			output := max(b.Output, told.Output)
			if told.Input > b.Input {
				b = told
			}
			b.Output = output
		}
	}
	b.Output = max(b.Output, len(s.all))
	return b, len(s.all) > 0
}

// openAIBill reads the details of the input, which both of OpenAI's APIs spell alike.
func openAIBill(usage Usage, details jsonx.Object) Bill {
	return Bill{Usage: usage, CacheRead: count(details.Get("cached_tokens")), CacheWrite: count(details.Get("cache_write_tokens"))}
}

func (chat) bill(reply jsonx.Object) Bill {
	usage := reply.Object("usage")
	input := count(usage.Get("prompt_tokens"))
	// xAI and Gemini count reasoning only in the total.
	output := max(count(usage.Get("completion_tokens")), count(usage.Get("total_tokens"))-input)
	return openAIBill(Usage{input, output}, usage.Object("prompt_tokens_details"))
}

func (responses) bill(reply jsonx.Object) Bill {
	usage := reply.Object("usage")
	return openAIBill(Usage{count(usage.Get("input_tokens")), count(usage.Get("output_tokens"))}, usage.Object("input_tokens_details"))
}

// Anthropic alone leaves the cached tokens out of its count of input.
func (anthropic) bill(reply jsonx.Object) Bill {
	usage := reply.Object("usage")
	read, written := count(usage.Get("cache_read_input_tokens")), count(usage.Get("cache_creation_input_tokens"))
	return Bill{
		Usage:     Usage{count(usage.Get("input_tokens")) + read + written, count(usage.Get("output_tokens"))},
		CacheRead: read, CacheWrite: written, CacheWriteHour: count(usage.Object("cache_creation").Get("ephemeral_1h_input_tokens")),
	}
}

func (gemini) bill(reply jsonx.Object) Bill {
	usage := jsonx.Members(field(reply, "usageMetadata"))
	tokens := func(name string) int { return count(field(usage, name+"TokenCount")) }
	return Bill{Usage: Usage{tokens("prompt") + tokens("toolUsePrompt"), tokens("candidates") + tokens("thoughts")}, CacheRead: tokens("cachedContent")}
}
