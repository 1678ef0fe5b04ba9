package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus/internal/chain"
	"github.com/goldtape/goldtape/corpus/internal/manifest"
	"github.com/goldtape/goldtape/internal/textfile"
)

// Trust says whose signature counts.
type Trust struct {
	// Required demands a valid signature from one of Keys, or made with Secret.
	Required bool
	Keys     []string
	Secret   string
}

// Signatures is what CheckSignatures found.
type Signatures struct {
	// Signers holds those whose signature is valid, trusted or not.
	Signers []string
	// Trusted is whether one of them is among the keys, or has the secret.
	Trusted bool
	// NeedsSecret is whether a signature went unchecked for want of the secret.
	NeedsSecret bool
	Problems    []*TamperError
}

// CheckSignatures compares the traces with the signed list of them. It reads no blob:
// those are checked against their names by Verify and Load.
func (c *Corpus) CheckSignatures(trust Trust) (found Signatures, err error) {
	fail := func(line int, format string, args ...any) {
		found.Problems = append(found.Problems, &TamperError{File: c.manifestFile(), Line: line, Reason: fmt.Sprintf(format, args...)})
	}
	m, err := c.readManifest()
	if problem, ok := errors.AsType[*TamperError](err); ok {
		return Signatures{Problems: []*TamperError{problem}}, nil
	} else if m == nil {
		if err == nil && trust.Required {
			fail(1, "the file is missing, and the config requires a signature")
		}
		return found, err
	}
	body, otherSecret := m.Body(), 0
	for _, s := range m.Signatures {
		switch shared := s.Signer == SharedSigner; {
		case s.Holds(body, trust.Secret):
			found.Signers = append(found.Signers, s.Signer)
			found.Trusted = found.Trusted || shared || slices.Contains(trust.Keys, s.Signer)
		case !shared:
			fail(s.Line, "the signature of %s is not valid: this file was edited after it was signed", s.Signer)
		case trust.Secret == "":
			found.NeedsSecret = true
		default:
			otherSecret = s.Line
		}
	}
	switch {
	case found.Trusted, len(found.Problems) > 0:
	case otherSecret > 0:
		fail(otherSecret, "the shared signature is not valid: this file was edited, or signed with another secret")
	case len(m.Signatures) == 0:
		fail(1, "the file holds no signature")
	case trust.Required:
		fail(m.Signatures[0].Line, "no signature is from a signer that the config lists; it is signed by %s", strings.Join(signers(m.Signatures), ", "))
	}
	_, changes, err := c.survey(m)
	found.Problems = append(found.Problems, changes...)
	return found, err
}

// readManifest returns nil for a corpus that has none.
func (c *Corpus) readManifest() (*manifest.Manifest, error) {
	text, err := textfile.ReadUnchecked(c.manifestFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m, line, err := manifest.Parse(string(text))
	if errors.Is(err, chain.ErrNewer) {
		return nil, fmt.Errorf("%s: %w", c.manifestFile(), err)
	} else if err != nil {
		return nil, &TamperError{File: c.manifestFile(), Line: line, Reason: err.Error()}
	}
	return m, nil
}

// survey lists the traces as they are, and how they differ from signed, if that is not nil.
// It hashes the events itself, so the hashes that a file claims count for nothing.
func (c *Corpus) survey(signed *manifest.Manifest) (now *manifest.Manifest, changes []*TamperError, err error) {
	files, err := c.Files()
	if err != nil {
		return nil, nil, err
	}
	now = &manifest.Manifest{Traces: map[string]manifest.Entry{}}
	for _, file := range files {
		text, err := textfile.ReadUnchecked(file)
		if err != nil {
			return nil, nil, err
		}
		events, err := chain.Read(text, false)
		if errors.Is(err, chain.ErrNewer) {
			return nil, nil, fmt.Errorf("%s: %w", file, err)
		}
		id := cmp.Or(chain.ID(text), idFromName(file))
		_, repeated := now.Traces[id]
		now.Traces[id] = manifest.NewEntry(events)
		if signed == nil {
			continue
		}
		note := func(offset int, what string) {
			changes = append(changes, &TamperError{id, file, textfile.Line(text, offset), what + " since the corpus was signed"})
		}
		switch entry, listed := signed.Traces[id]; {
		case !listed, repeated:
			note(0, "the trace was added")
		case len(events) == 0:
			note(0, "the file was spoilt")
		default:
			for _, change := range manifest.Changes(entry, now.Traces[id]) {
				note(events[change.Event].Offset, change.What)
			}
		}
	}
	if signed != nil {
		for _, id := range slices.Sorted(maps.Keys(signed.Traces)) {
			if _, ok := now.Traces[id]; !ok {
				changes = append(changes, &TamperError{id, c.manifestFile(), signed.Traces[id].Line, "the trace was dropped since the corpus was signed"})
			}
		}
	}
	return now, changes, nil
}
