package blob

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/limit"
	"github.com/goldtape/goldtape/internal/prompt"
	"github.com/goldtape/goldtape/internal/textfile"
)

// cacheBytes bounds the blobs that a Store remembers.
const cacheBytes = 8 << 20

// The ways in which a blob is not as it was written.
var (
	ErrMissing = errors.New("is missing")
	ErrEdited  = errors.New("does not match its hash")
)

// ErrTooLarge is the error for a value that its blobs take past limit.File.
var ErrTooLarge = limit.TooLarge("a message with its images", limit.File, "leave some of them out of the run")

// A damage is a blob that is missing or edited.
type damage struct {
	File string
	Err  error
}

func (d *damage) Error() string { return "the blob " + d.File + " " + d.Err.Error() }
func (d *damage) Unwrap() error { return d.Err }

// A Text is a string that may serve as a prompt template.
type Text struct {
	String   string
	Template func() prompt.Template
}

func newText(v jsontext.Value) Text {
	s := jsonx.String(v)
	return Text{s, sync.OnceValue(func() prompt.Template { return prompt.Parse(s) })}
}

type entry struct {
	value jsontext.Value
	text  func() Text
}

// A Store reads the blobs of one corpus. It is safe for concurrent use.
type Store struct {
	dir   string
	mu    sync.Mutex
	cache map[string]entry
	size  int
}

// NewStore does no I/O.
func NewStore(corpus string) *Store {
	return &Store{dir: filepath.Join(corpus, Folder), cache: map[string]entry{}}
}

// Resolve returns compact JSON with its references replaced by what they stand for.
func (s *Store) Resolve(v jsontext.Value) (jsontext.Value, error) {
	if !bytes.Contains(v, []byte(marker)) {
		return slices.Clip(v), nil
	}
	var out []byte
	done := 0
	for start, end := nextString(v, 0); start >= 0; start, end = nextString(v, end) {
		name, ok := reference(v[start:end])
		if !ok || isName(v, end) {
			continue
		}
		e, err := s.get(name)
		if err != nil || end-start == len(v) {
			return e.value, err
		}
		if len(out)+len(e.value) > limit.File {
			return nil, ErrTooLarge
		}
		out, done = append(append(out, v[done:start]...), e.value...), end
	}
	return slices.Clip(append(out, v[done:]...)), nil
}

// Text returns the string that v is, or stands for.
func (s *Store) Text(v jsontext.Value) (Text, error) {
	name, ok := reference(v)
	if !ok {
		return newText(v), nil
	}
	e, err := s.get(name)
	if err != nil {
		return Text{}, err
	}
	return e.text(), nil
}

// reference accepts nothing but a hash and an extension, so it never names another folder.
func reference(quoted []byte) (name string, ok bool) {
	rest, ok := bytes.CutPrefix(quoted, []byte(marker))
	if !ok {
		return "", false
	}
	name = strings.TrimSuffix(string(rest), `"`)
	ext := strings.TrimLeft(name, "0123456789abcdef")
	return name, len(name)-len(ext) == 64 && (ext == textExt || ext == jsonExt)
}

func (s *Store) get(name string) (entry, error) {
	s.mu.Lock()
	e, ok := s.cache[name]
	s.mu.Unlock()
	if ok {
		return e, nil
	}
	value, err := Read(filepath.Join(s.dir, name))
	if err != nil {
		return entry{}, err
	}
	e = entry{slices.Clip(value), sync.OnceValue(func() Text { return newText(value) })}
	if len(value) <= cacheBytes {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.size += len(value)
		if s.size > cacheBytes {
			clear(s.cache)
			s.size = len(value)
		}
		s.cache[name] = e
	}
	return e, nil
}

// Read returns the value in a blob's file, checked against the file's name.
func Read(file string) (jsontext.Value, error) {
	text, err := textfile.ReadUnchecked(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &damage{file, ErrMissing}
	} else if err != nil {
		return nil, err
	}
	hash, isText := strings.CutSuffix(filepath.Base(file), textExt)
	if !isText {
		if value, err := jsonx.Compact(text); err == nil && digest(value)+jsonExt == hash {
			return value, nil
		}
		return nil, &damage{file, ErrEdited}
	}
	// Editors and commit hooks change final newlines too. The hash says which were there.
	text = bytes.ReplaceAll(text, []byte("\r"), nil)
	trimmed := slices.Clip(bytes.TrimRight(text, "\n"))
	for newlines := 0; digest(text) != hash; newlines++ {
		if newlines > 4 {
			return nil, &damage{file, ErrEdited}
		}
		text = append(trimmed, strings.Repeat("\n", newlines)...)
	}
	return jsonx.Quote(string(text)), nil
}

// Home returns the nearest folder at or above dir that holds blobs, or else dir.
func Home(dir string) string {
	at, err := filepath.Abs(dir)
	for ; err == nil; at = filepath.Dir(at) {
		if info, err := os.Stat(filepath.Join(at, Folder)); err == nil && info.IsDir() {
			return at
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	return dir
}
