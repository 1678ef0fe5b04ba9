package harness

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/wire"
)

// A linedPrompt is a system prompt before and after a placebo's line.
type linedPrompt struct {
	api           wire.API
	id            [8]byte
	before, after jsontext.Value
}

// withPlacebo makes the meaningless edit that both samples of a pair share. Samples that are
// alone share their trace's line, so each finds the step before it in the provider's prompt cache.
func (s *sampler) withPlacebo(r corpus.Request, key journal.Key, alone bool) corpus.Request {
	if s.placebo == "" {
		return r
	}
	luckAt := func(step int) [sha256.Size]byte {
		return sha256.Sum256(fmt.Appendf(nil, "%d %q %d %s %d", s.journal.Seed, key.Trace, step, key.Stage, key.N))
	}
	luck := luckAt(key.Step)
	wording := luck
	if alone {
		wording = luckAt(0)
	}
	return s.withLine(r, wording).WithNewSeed(int32(binary.BigEndian.Uint32(luck[8:]) >> 1))
}

// withLine gives the line an id of consonants, which spells no word and looks like no order
// number or amount.
func (s *sampler) withLine(r corpus.Request, luck [sha256.Size]byte) corpus.Request {
	const letters = "bcdfghjklmnpqrstvwxz"
	var id [8]byte
	for i := range id {
		id[i] = letters[int(luck[i])%len(letters)]
	}
	slot := &s.lined[int(luck[len(id)])%len(s.lined)]
	if last := slot.Load(); last != nil && last.api == r.API && last.id == id && bytes.Equal(last.before, r.System) {
		r.System = last.after
		return r
	}
	line, _ := s.template.Fill(map[string]string{"id": string(id[:])})
	lined := r.WithPromptLine(line)
	if r.System != nil {
		slot.Store(&linedPrompt{r.API, id, r.System, lined.System})
	}
	return lined
}
