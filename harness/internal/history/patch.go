package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/goldtape/goldtape/internal/textfile"
)

// Git's modes.
const (
	absent     = "000000"
	executable = "100755"
	link       = "120000"
	submodule  = "160000"
)

// A side is a file before a change, or after it.
type side struct{ path, mode, blob string }

func (s side) regular() bool { return strings.HasPrefix(s.mode, "100") }

type file struct {
	old, new side
	// content is the old bytes. lines is the old text, and nil for a file that is one edit.
	content string
	lines   []string
	// The file's edits are Edits[first:end].
	first, end int
}

// An Edit is one line that was changed, added or removed, or else a whole file that was
// added or removed, or is not text.
type Edit struct {
	// File is the path from the repository's root, and Line the place in the new text, from 1.
	File           string
	Line           int
	Removed, Added []string
	// at is the index in the old text.
	at int
}

// A Patch is the difference between two commits, cut into edits.
type Patch struct {
	Edits []Edit
	files []file
}

func (r *Repo) changes(ctx context.Context, from, to string) (files []file, err error) {
	out, err := r.git(ctx, nil, "diff-tree", "-r", "-z", "--find-renames", from, to, "--")
	for fields := strings.Split(out, "\x00"); len(fields) > 2; {
		// :oldmode newmode oldblob newblob status, then a path, or two for a rename.
		head, paths := strings.Fields(fields[0][1:]), 1
		if strings.HasPrefix(head[4], "R") {
			paths = 2
		}
		files = append(files, file{old: side{fields[1], head[0], head[2]}, new: side{fields[paths], head[1], head[3]}})
		fields = fields[1+paths:]
	}
	return files, err
}

// FormerPath returns where a file of the later commit was in the earlier one.
func (r *Repo) FormerPath(ctx context.Context, earlier, later, name string) (string, error) {
	files, err := r.changes(ctx, earlier, later)
	if i := slices.IndexFunc(files, func(f file) bool { return f.new.path == name }); i >= 0 {
		return files[i].old.path, nil
	}
	return name, err
}

// Diff returns the edits between two commits, in the files that wanted picks. A rename
// is no edit, and neither is a change of encoding or line ends.
func (r *Repo) Diff(ctx context.Context, from, to string, wanted func(path string) bool) (*Patch, error) {
	files, err := r.changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	p := &Patch{}
	for _, f := range files {
		if !wanted(f.new.path) || f.old.mode == submodule || f.new.mode == submodule {
			continue
		}
		var after string
		if f.content, err = r.read(ctx, f.old); err == nil {
			after, err = r.read(ctx, f.new)
		}
		if err != nil {
			return nil, err
		}
		f.first = len(p.Edits)
		if was, now := linesOf(f.content), linesOf(after); f.old.regular() && f.new.regular() && was != nil && now != nil {
			f.lines = was
			p.Edits = append(p.Edits, cut(f.new.path, was, now)...)
		} else {
			p.Edits = append(p.Edits, Edit{File: f.new.path, Line: 1, Removed: was, Added: now})
		}
		f.end = len(p.Edits)
		p.files = append(p.files, f)
	}
	return p, nil
}

func (r *Repo) read(ctx context.Context, s side) (string, error) {
	if s.mode == absent {
		return "", nil
	}
	return r.git(ctx, nil, "cat-file", "blob", s.blob)
}

// linesOf returns nil for what is not text.
func linesOf(content string) []string {
	text, err := textfile.Decode([]byte(content))
	if err != nil || slices.Contains(text, 0) {
		return nil
	}
	lines := []string{}
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// cut pairs the lines of each changed block in order, so that neighbours are separate edits.
func cut(name string, was, now []string) (edits []Edit) {
	for _, d := range lcs.DiffLines(was, now) {
		for i := range max(d.End-d.Start, d.ReplEnd-d.ReplStart) {
			from, to := min(d.Start+i, d.End), min(d.ReplStart+i, d.ReplEnd)
			edits = append(edits, Edit{File: name, Line: to + 1, at: from, Removed: was[from:min(from+1, d.End)], Added: now[to:min(to+1, d.ReplEnd)]})
		}
	}
	return edits
}

// Keep undoes all but the given edits, in an export of the later commit. A renamed file
// is put under both of its names, since what refers to it may have either.
func (p *Patch) Keep(dir string, edits []int) error {
	root, err := os.OpenRoot(dir) // so that no link in a commit leads a write elsewhere
	if err != nil {
		return err
	}
	defer root.Close()
	kept := make([]bool, len(p.Edits))
	for _, n := range edits {
		kept[n] = true
	}
	for _, f := range p.files {
		undone := slices.Contains(kept[f.first:f.end], false)
		content, mode := f.content, f.old.mode
		if f.lines != nil {
			content, mode = p.text(f, kept), f.new.mode
		}
		if undone {
			err = errors.Join(err, put(root, f.new.path, mode, content))
		}
		if f.old.path != f.new.path {
			err = errors.Join(err, put(root, f.old.path, mode, content))
		}
	}
	return err
}

func (p *Patch) text(f file, kept []bool) string {
	var lines []string
	next := 0
	for n := f.first; n < f.end; n++ {
		if e := p.Edits[n]; kept[n] {
			lines = append(append(lines, f.lines[next:e.at]...), e.Added...)
			next = e.at + len(e.Removed)
		}
	}
	text := strings.Join(append(lines, f.lines[next:]...), "\n")
	if strings.HasSuffix(strings.TrimRight(f.content, "\x00"), "\n") {
		text += "\n"
	}
	return text
}

func put(root *os.Root, name, mode, content string) error {
	if err := root.RemoveAll(name); err != nil || mode == absent {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	permissions := fs.FileMode(0o644)
	switch mode {
	case link:
		return root.Symlink(content, name)
	case executable:
		permissions = 0o755
	}
	return root.WriteFile(name, []byte(content), permissions)
}
