package nli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pkoukk/tiktoken-go"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// wordPattern is the one that the ByteLevel pre-tokenizer has built in.
const wordPattern = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`

// A tokenizer is RoBERTa's byte-level BPE. tiktoken numbers a token by the rank of the
// merge that makes it, and RoBERTa by its frequency, so ids maps one to the other.
type tokenizer struct {
	bpe        *tiktoken.Tiktoken
	ids        []int
	begin, end int
}

type tokenizerFile struct {
	Normalizer   jsontext.Value `json:"normalizer"`
	PreTokenizer struct {
		Type        string `json:"type"`
		PrefixSpace bool   `json:"add_prefix_space"`
	} `json:"pre_tokenizer"`
	Model struct {
		Vocab  map[string]int   `json:"vocab"`
		Merges []jsontext.Value `json:"merges"` // "a b", or in newer files ["a", "b"]
	} `json:"model"`
}

func readTokenizer(path string, vocabulary int) (*tokenizer, error) {
	var f tokenizerFile
	if err := readJSON(path, &f); err != nil {
		return nil, err
	}
	if f.PreTokenizer.Type != "ByteLevel" || f.PreTokenizer.PrefixSpace || !jsonx.Absent(f.Normalizer) {
		return nil, fmt.Errorf("%s: only RoBERTa's tokenizer can be run: ByteLevel, with no normalizer and no add_prefix_space", path)
	}
	symbols := byteSymbols()
	byteOf := map[rune]byte{}
	var tokens []string
	for b, r := range symbols {
		byteOf[r] = byte(b)
		tokens = append(tokens, string(r))
	}
	for _, merge := range f.Model.Merges {
		if merge.Kind() == '"' {
			tokens = append(tokens, strings.Replace(jsonx.String(merge), " ", "", 1))
		} else if pair := jsonx.Elements(merge); len(pair) == 2 {
			tokens = append(tokens, jsonx.String(pair[0])+jsonx.String(pair[1]))
		}
	}

	t := &tokenizer{}
	for _, token := range slices.Concat(tokens, []string{"<s>", "</s>"}) {
		id, ok := f.Model.Vocab[token]
		if !ok || id < 0 || id >= vocabulary {
			return nil, fmt.Errorf("%s: the token %q is not in the model's vocabulary; take all the files from one model", path, token)
		}
		t.ids = append(t.ids, id)
	}
	t.begin, t.end = t.ids[len(tokens)], t.ids[len(tokens)+1]

	ranks := make(map[string]int, len(tokens))
	for rank, token := range slices.Backward(tokens) { // the first merge that makes a token counts
		var raw []byte
		for _, r := range token {
			raw = append(raw, byteOf[r])
		}
		ranks[string(raw)] = rank
	}
	core, err := tiktoken.NewCoreBPE(ranks, nil, wordPattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t.bpe = tiktoken.NewTiktoken(core, nil, nil)
	return t, nil
}

// byteSymbols gives the printable character that stands for each byte in tokenizer.json.
func byteSymbols() (symbols [256]rune) {
	spare := rune(256)
	for b := range rune(256) {
		symbols[b] = b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			symbols[b] = spare
			spare++
		}
	}
	return symbols
}

// encode reads "</s>" and the like as plain text, so a reply cannot pose as both halves of a claim.
func (t *tokenizer) encode(text string) []int {
	tokens := t.bpe.EncodeOrdinary(text)
	for i, rank := range tokens {
		tokens[i] = t.ids[rank]
	}
	return tokens
}

// markers is how many tokens join adds.
const markers = 4

func (t *tokenizer) join(premise, hypothesis []int) []int {
	return slices.Concat([]int{t.begin}, premise, []int{t.end, t.end}, hypothesis, []int{t.end})
}
