// Package spool keeps the answered calls of a recording on disk, redacted, until their trace is
// stored, and makes traces of those that a killed recording left. It imports corpus, journal,
// recorded and the module's internal packages.
package spool

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/redact"
	"github.com/goldtape/goldtape/internal/wire"
)

// A call is one line of a file.
type call struct {
	Trace    string    `json:"trace,omitzero"`
	Tags     []string  `json:"tags,omitzero"`
	Agent    string    `json:"agent,omitzero"`
	Path     string    `json:"path"`
	Started  time.Time `json:"started"`
	Duration int64     `json:"nanoseconds"`
	// Request lacks its system prompt, tools and messages. Parts lists those by their place among
	// the New values of all lines so far, from 1, so that a history is written once.
	Request  wire.Request     `json:"request"`
	New      []jsontext.Value `json:"new"`
	Parts    []int            `json:"parts"`
	Response wire.Response    `json:"response"`
}

// A Spool is one recording's folder, which is made at the first call. A lock beside it shows that
// the recording is alive.
type Spool struct {
	folder   string
	redactor *redact.Redactor

	mu    sync.Mutex
	lock  *flock.Flock
	files int
}

func home(work journal.Folder) string { return filepath.Join(string(work), "recording") }

func lockOf(folder string) *flock.Flock { return flock.New(folder + ".lock") }

// New touches no file.
func New(work journal.Folder, name string, r *redact.Redactor) *Spool {
	return &Spool{folder: filepath.Join(home(work), name), redactor: r}
}

func (s *Spool) newPath() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock == nil {
		lock, parent := lockOf(s.folder), filepath.Dir(s.folder)
		if err := errors.Join(os.MkdirAll(parent, 0o700), journal.Ignore(parent), lock.Lock()); err != nil {
			return "", err
		}
		s.lock = lock
	}
	s.files++
	return filepath.Join(s.folder, fmt.Sprintf("%06d.jsonl", s.files)), os.MkdirAll(s.folder, 0o700)
}

// Close leaves the files that were not dropped for Recover.
func (s *Spool) Close() {
	if s.lock != nil {
		_ = os.Remove(s.folder)
		release(s.lock)
	}
}

func release(lock *flock.Flock) {
	_ = lock.Unlock()
	_ = os.Remove(lock.Path())
}

// A File holds the calls of one trace. It is for one goroutine at a time.
type File struct {
	spool    *Spool
	id       string
	tags     []string
	path     string
	redactor *redact.Redactor
	places   map[[sha256.Size]byte]int
	// spread is how many of the redactor's noted values the file is known to be free of.
	spread int
	broken bool
}

// File starts a trace. An empty id is derived from its content.
func (s *Spool) File(id string, tags []string) *File {
	return &File{spool: s, id: id, tags: tags, redactor: s.redactor.Noting(), places: map[[sha256.Size]byte]int{}}
}

// Add passes over all but an answered model call. After an error the file takes no more.
func (f *File) Add(e capture.Exchange) error {
	request, err := wire.ParseCall(e.Path, e.Header, e.Body)
	if f.broken || err != nil || e.Status/100 != 2 {
		return nil
	}
	// A stream is put together first, since its pieces may each hold part of a secret.
	response, err := request.API.ParseResponse(bytes.Clone(e.Reply))
	if err != nil {
		return nil
	}
	r := f.redactor
	c := call{Trace: r.Text(f.id), Agent: r.Text(e.Agent), Path: r.Text(shaping(e.Path)), Started: e.Started, Duration: int64(e.Duration), Response: r.Response(response)}
	for _, tag := range f.tags {
		c.Tags = append(c.Tags, r.Text(tag))
	}
	for _, part := range slices.Concat([]jsontext.Value{request.System, request.Tools}, request.Messages) {
		sum := sha256.Sum256(part)
		if f.places[sum] == 0 && len(part) > 0 {
			c.New, f.places[sum] = append(c.New, r.JSON(part)), len(f.places)+1
		}
		c.Parts = append(c.Parts, f.places[sum])
	}
	again := r.Spreading(func(value string) bool {
		return bytes.Contains(request.System, []byte(value)) || bytes.Contains(request.Tools, []byte(value))
	})
	request.System, request.Tools, request.Messages = nil, nil, nil
	c.Request = r.Request(request)
	err = f.write(jsonx.Marshal(c), again)
	f.broken = err != nil
	return err
}

// shaping leaves a path only the parameters that shape a call.
func shaping(path string) string {
	u, err := url.Parse(path)
	if err != nil {
		return ""
	}
	query := url.Values{}
	for _, name := range []string{"api-version", "alt", "beta"} {
		if value := u.Query().Get(name); value != "" {
			query.Set(name, value)
		}
	}
	u.RawQuery = query.Encode()
	return u.RequestURI()
}

// write also goes over the earlier lines, if this call showed that they hold a password.
func (f *File) write(line []byte, again *redact.Redactor) (err error) {
	if again != nil {
		line = again.JSON(line)
	}
	line = append(line, '\n')
	learned := f.redactor.Noted() > f.spread
	f.spread = f.redactor.Noted()
	switch {
	case f.path == "":
		f.path, err = f.spool.newPath()
		if err != nil {
			return err
		}
	case learned && again != nil:
		earlier, err := os.ReadFile(f.path)
		if err != nil {
			return err
		}
		return atomic.WriteFile(f.path, bytes.NewReader(append(again.JSON(earlier), line...)))
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

// Drop is for when the trace is safe elsewhere.
func (f *File) Drop() {
	if f != nil && f.path != "" {
		_ = os.Remove(f.path)
	}
}
