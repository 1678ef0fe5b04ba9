package scorers_test

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
	"github.com/goldtape/goldtape/scorers"
)

func asked(question string) corpus.Request {
	return corpus.Request{API: wire.Chat, Messages: []jsontext.Value{jsonx.Marshal(map[string]string{"role": "user", "content": question})}}
}

func answer(text string) scorers.Answer {
	return scorers.ReadAnswer(plain, corpus.Response{Messages: []jsontext.Value{jsonx.Marshal(map[string]string{"role": "assistant", "content": text})}})
}

func aspectsOf(misses []scorers.Miss) (all []scorers.Aspect) {
	for _, m := range misses {
		if !slices.Contains(all, m.Aspect) {
			all = append(all, m.Aspect)
		}
	}
	return all
}

func reasonsOf(misses []scorers.Miss) (all []string) {
	for _, m := range misses {
		all = append(all, m.Reason)
	}
	return all
}
