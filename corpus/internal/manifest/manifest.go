// Package manifest is the signed list of a corpus's traces: its text, its signatures and
// how a trace differs from its entry. It imports chain.
package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/corpus/internal/chain"
)

// FileName is the manifest's name at the top of a corpus.
const FileName = "signatures.txt"

const (
	title   = "goldtape signatures "
	version = 1
)

// A Manifest lists traces by id.
type Manifest struct {
	Traces     map[string]Entry
	Signatures []Signature
}

// An Entry stands for one trace.
type Entry struct {
	// Head decides whether the trace is the same. Marks only say where it is not.
	Head string
	// Marks holds each event's kind and a short hash of that event alone.
	Marks []string
	Line  int
}

// NewEntry describes a trace's events.
func NewEntry(events []chain.Event) Entry {
	entry := Entry{Head: chain.Head(events)}
	for i, e := range events {
		entry.Marks = append(entry.Marks, e.Kind+":"+chain.Head(events[i : i+1])[:8])
	}
	return entry
}

// Body returns what is signed. It is written afresh, so a file's line ends do not count.
func (m *Manifest) Body() []byte {
	out := fmt.Appendf(nil, "%s%d\n", title, version)
	for _, id := range slices.Sorted(maps.Keys(m.Traces)) {
		out = fmt.Appendf(out, "trace %s %s %s\n", strconv.QuoteToASCII(id), m.Traces[id].Head, strings.Join(m.Traces[id].Marks, " "))
	}
	return out
}

// Text returns the file.
func (m *Manifest) Text() []byte {
	var lines []string
	for _, s := range m.Signatures {
		lines = append(lines, "signature "+s.Signer+" "+s.Value+"\n")
	}
	slices.Sort(lines)
	return append(m.Body(), strings.Join(slices.Compact(lines), "")...)
}

// Parse returns the line of any error, which wraps chain.ErrNewer for a later version.
func Parse(text string) (m *Manifest, line int, err error) {
	lines := strings.Split(text, "\n")
	number, titled := strings.CutPrefix(strings.TrimSpace(lines[0]), title)
	if n, _ := strconv.Atoi(number); titled && n > version {
		return nil, 1, fmt.Errorf("%w; upgrade goldtape", chain.ErrNewer)
	} else if !titled || n != version {
		return nil, 1, errors.New("it does not open as a list of signatures does")
	}
	m = &Manifest{Traces: map[string]Entry{}}
	for i, text := range lines[1:] {
		if err := m.parseLine(strings.TrimSpace(text), i+2); err != nil {
			return nil, i + 2, err
		}
	}
	return m, 0, nil
}

func (m *Manifest) parseLine(text string, line int) error {
	kind, rest, _ := strings.Cut(text, " ")
	quoted, _ := strconv.QuotedPrefix(rest)
	switch fields := strings.Fields(rest[len(quoted):]); {
	case text == "":
	case kind == "trace" && quoted != "" && len(fields) > 1:
		id, _ := strconv.Unquote(quoted)
		if first, ok := m.Traces[id]; ok {
			return fmt.Errorf("the line repeats the trace of line %d", first.Line)
		}
		m.Traces[id] = Entry{fields[0], fields[1:], line}
	case kind == "signature" && quoted == "" && len(fields) == 2:
		m.Signatures = append(m.Signatures, Signature{fields[0], fields[1], line})
	case kind == "<<<<<<<":
		return errors.New("it holds git merge-conflict markers")
	default:
		return errors.New("the line is neither a trace nor a signature")
	}
	return nil
}
