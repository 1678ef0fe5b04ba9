// Package chain is the frame of a trace file: a versioned list of events, each hashed
// with the one before. It knows nothing of their bodies, and imports jsonx and limit.
package chain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
)

// Version is the newest file format that this release reads, and the one it writes.
const Version = 1

// An Event is one link of the chain.
type Event struct {
	Kind string
	// Body is compact JSON.
	Body jsontext.Value
	// Offset is where Read found the event, in bytes.
	Offset int
}

// link hashes an event. Neither a hash nor a compact body holds a line break, so the
// three parts cannot be split in two ways.
func link(previous string, e Event) string {
	h := sha256.New()
	h.Write([]byte(previous + "\n" + e.Kind + "\n"))
	h.Write(e.Body)
	return hex.EncodeToString(h.Sum(nil))
}

// Write returns the file that holds these events.
func Write(events []Event) ([]byte, error) {
	out := fmt.Appendf(nil, `{"goldtape":%d,"events":[`, Version)
	hash := ""
	for i, e := range events {
		if i > 0 {
			out = append(out, ',')
		}
		hash = link(hash, e)
		out = append(out, jsonx.Object{{Name: e.Kind, Value: e.Body}, {Name: "hash", Value: jsonx.Quote(hash)}}.Value()...)
	}
	return Indent(append(out, "]}"...))
}

// Indent lays JSON out as the files of a corpus have it. It refuses to make a file
// that would be too large to read back.
func Indent(v []byte) ([]byte, error) {
	_, indentation := jsonx.Measure(v)
	size := int64(len(v)) + indentation + 1
	if size > limit.File {
		return nil, limit.TooLarge("its file", limit.File, "split the run, or shorten its largest tool results")
	}
	out, err := jsontext.AppendFormat(make([]byte, 0, size), v, jsonx.Lenient, jsontext.WithIndent("  "))
	return append(out, '\n'), err
}

// Head returns the hash of the last event, which covers them all.
func Head(events []Event) (hash string) {
	for _, e := range events {
		hash = link(hash, e)
	}
	return hash
}
