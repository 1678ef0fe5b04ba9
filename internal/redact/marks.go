package redact

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

const (
	opening = "[redacted-"
	// A hash is spelt in letters, which patterns for numbers and hex ids pass by.
	hashLetters = "bcdfghjkmnpqrstv"
	// noCountry is a calling code that is reserved, so that a stand-in rings nobody.
	noCountry = "+999"
	// keyVariable holds a key that several machines share.
	keyVariable = "GOLDTAPE_REDACTION_KEY"
)

// marks matches all that stands for a secret. A keyed mark names its key, then its value.
var marks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(`\[redacted-(?:L{12}|L{4}-L{7})\]|redacted-L{4}-L{7}@example\.com|\+999\d{12}`, "L", "["+hashLetters+"]"))
})

func hasMark(s string) bool {
	return strings.Contains(s, opening[1:]) || strings.Contains(s, noCountry)
}

// Holds reports whether a text has a placeholder or a stand-in in it.
func Holds(text string) bool { return hasMark(text) && marks().MatchString(text) }

// keyOf returns the start of a mark, as far as it names its form and key, or "" if it has no key.
func keyOf(mark string) string {
	if strings.HasPrefix(mark, noCountry) {
		return mark[:len(noCountry)+4]
	}
	if end := strings.LastIndexByte(mark, '-'); end >= len(opening) {
		return mark[:end]
	}
	return ""
}

func spell(sum []byte, n int) string {
	out := make([]byte, 0, n+1)
	for _, b := range sum[:(n+1)/2] {
		out = append(out, hashLetters[b>>4], hashLetters[b&15])
	}
	return string(out[:n])
}

// hashed is the same on every machine, so it is only for what cannot be guessed. Older
// goldens have it for every secret.
func hashed(secret string) string {
	sum := sha256.Sum256([]byte("goldtape redaction\n" + secret))
	return opening + spell(sum[:], 12) + "]"
}

// isRandom tells a generated key, which changes often between cases and digits, from what a person chose.
func isRandom(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		if is(a, alnum) && is(b, alnum) && (is(a, digit) != is(b, digit) || a >= 'a' && b < 'a') {
			changes++
		}
	}
	return len(s) >= 20 && changes >= 8 && !strings.Contains(s, "@") && (len(s) >= 100 || !strings.Contains(s, " "))
}

// mark returns what stands for a secret in a new trace.
func (r *Redactor) mark(at span) string {
	switch {
	case at.kind <= token && isRandom(at.secret):
		return hashed(at.secret)
	case r.onlyKnown:
		return opening + "bbbb-bbbbbbb]"
	}
	mac := func(text string) []byte {
		h := hmac.New(sha256.New, r.root().key())
		h.Write([]byte(text))
		return h.Sum(nil)
	}
	id, sum := mac("key"), mac("value "+at.secret)
	switch name := spell(id, 4) + "-" + spell(sum, 7); at.kind {
	case email:
		return opening[1:] + name + "@example.com"
	case phone:
		return fmt.Sprintf("%s%04d%08d", noCountry, binary.BigEndian.Uint32(id)%1e4, binary.BigEndian.Uint64(sum)%1e8)
	default:
		return opening + name + "]"
	}
}

// key is made when it is first needed. One that cannot be kept serves this run alone, like another machine's.
func (r *Redactor) key() []byte {
	r.keying.Do(func() {
		if len(r.secretKey) == 0 {
			r.secretKey = []byte(rand.Text())
			if kept, err := keepKey(r.keyFolder, r.secretKey); err == nil && len(kept) >= len(r.secretKey) {
				r.secretKey = kept
			}
		}
	})
	return r.secretKey
}

// keepKey returns the key in a folder, which is fresh if there was none. The folder comes into
// being whole, so git never sees the key, and of two processes one wins.
func keepKey(folder string, fresh []byte) ([]byte, error) {
	if folder == "" {
		return nil, os.ErrNotExist
	}
	file := filepath.Join(folder, "key")
	if kept, err := os.ReadFile(file); err == nil {
		return kept, nil
	}
	_ = os.Mkdir(filepath.Dir(folder), 0o755)
	draft, err := os.MkdirTemp(filepath.Dir(folder), "redaction-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	if os.WriteFile(filepath.Join(draft, ".gitignore"), []byte("*\n"), 0o600) == nil && os.WriteFile(filepath.Join(draft, "key"), fresh, 0o600) == nil {
		_ = os.Rename(draft, folder)
	}
	return os.ReadFile(file)
}
