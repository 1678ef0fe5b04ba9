package sample

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/wire"
)

// A placebo makes the meaningless edit that both samples of a pair share. A nil one makes none.
type placebo struct {
	line prompt.Template
	seed uint64
	// lined holds the system prompts that got a line last.
	lined *lru.Cache[linedPrompt, jsontext.Value]
}

// A linedPrompt is a system prompt and the id of the line that it gets.
type linedPrompt struct {
	api    wire.API
	id     [8]byte
	system string
}

func newPlacebo(line string, seed uint64) *placebo {
	if line == "" {
		return nil
	}
	lined, _ := lru.New[linedPrompt, jsontext.Value](128) // it fails only for a size under 1
	return &placebo{prompt.Parse(line), seed, lined}
}

// apply gives samples that are alone their trace's line, so that each finds the step before it
// in the provider's prompt cache.
func (p *placebo) apply(r corpus.Request, key journal.Key, alone bool) corpus.Request {
	if p == nil {
		return r
	}
	luckAt := func(step int) [sha256.Size]byte {
		return sha256.Sum256(fmt.Appendf(nil, "%d %q %d %s %d", p.seed, key.Trace, step, key.Stage, key.N))
	}
	luck := luckAt(key.Step)
	wording := luck
	if alone {
		wording = luckAt(0)
	}
	return p.withLine(r, wording).WithNewSeed(int32(binary.BigEndian.Uint32(luck[8:]) >> 1))
}

// withLine gives the line an id of consonants, which spells no word and looks like no order
// number or amount.
func (p *placebo) withLine(r corpus.Request, luck [sha256.Size]byte) corpus.Request {
	const letters = "bcdfghjklmnpqrstvwxz"
	key := linedPrompt{api: r.API, system: string(r.System)}
	for i := range key.id {
		key.id[i] = letters[int(luck[i])%len(letters)]
	}
	if system, known := p.lined.Get(key); known {
		r.System = system
		return r
	}
	line, _ := p.line.Fill(map[string]string{"id": string(key.id[:])})
	lined := r.WithPromptLine(line)
	if r.System != nil {
		p.lined.Add(key, lined.System)
	}
	return lined
}
