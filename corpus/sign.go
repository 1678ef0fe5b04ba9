package corpus

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/goldtape/goldtape/corpus/internal/manifest"
	"github.com/goldtape/goldtape/corpus/internal/stage"
)

// SharedSigner stands for the holders of a shared secret in a list of signers.
const SharedSigner = manifest.Shared

// PublicKey spells the public half of a key as signatures and the config name it.
func PublicKey(key ed25519.PrivateKey) string { return manifest.PublicKey(key) }

// Signed says what Sign did.
type Signed struct {
	File   string
	Traces int
	// Signers holds everyone whose signature the file now has, and Dropped those whose
	// signature was of other content.
	Signers, Dropped []string
	// Changes is how the traces differ from those that were signed before.
	Changes []*TamperError
}

// Sign vouches for the traces as they are, with a key, a secret or both. Other signers'
// signatures stay if nothing has changed. A broken chain gives a *TamperError.
func (c *Corpus) Sign(key ed25519.PrivateKey, secret string) (Signed, error) {
	if len(key) != ed25519.PrivateKeySize && (key != nil || secret == "") {
		return Signed{}, errors.New("signing needs an Ed25519 key or a secret")
	}
	s, err := stage.Begin(c.dir)
	if err != nil {
		return Signed{}, err
	}
	defer s.Close()
	done := Signed{File: c.manifestFile()}
	err = s.Commit(func() ([]stage.Move, error) {
		m, err := c.renew(&done, key, secret)
		if err != nil {
			return nil, err
		}
		staged, err := s.Write(manifest.FileName, m.Text())
		return []stage.Move{{From: staged, To: done.File}}, err
	})
	return done, err
}

func (c *Corpus) manifestFile() string { return filepath.Join(c.dir, manifest.FileName) }

// renew runs under the corpus's lock.
func (c *Corpus) renew(done *Signed, key ed25519.PrivateKey, secret string) (*manifest.Manifest, error) {
	traces, problems, err := c.Verify()
	switch done.Traces = traces; {
	case len(problems) > 0:
		return nil, fmt.Errorf("nothing was signed: %w", problems[0])
	case err != nil:
		return nil, err
	case traces == 0:
		return nil, fmt.Errorf("%s holds no traces to sign; add some with `goldtape record -- COMMAND` or `goldtape import FILE`", c.dir)
	}
	old, err := c.readManifest()
	if _, spoilt := errors.AsType[*TamperError](err); err != nil && !spoilt {
		return nil, err
	}
	m, changes, err := c.survey(old)
	if err != nil {
		return nil, err
	}
	body := m.Body()
	if key != nil {
		m.Signatures = append(m.Signatures, manifest.WithKey(body, key))
	}
	if secret != "" {
		m.Signatures = append(m.Signatures, manifest.WithSecret(body, secret))
	}
	if old != nil {
		same := bytes.Equal(old.Body(), body)
		for _, s := range old.Signatures {
			if same && (s.Signer == SharedSigner || s.Holds(body, "")) {
				m.Signatures = append(m.Signatures, s)
			}
		}
		done.Dropped = slices.DeleteFunc(signers(old.Signatures), func(name string) bool { return slices.Contains(signers(m.Signatures), name) })
	}
	done.Signers, done.Changes = signers(m.Signatures), changes
	return m, nil
}

func signers(signatures []manifest.Signature) (names []string) {
	for _, s := range signatures {
		names = append(names, s.Signer)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
