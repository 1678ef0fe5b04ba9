package history

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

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
	// copied means that the new file began as a copy of the old, which is still there.
	copied bool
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
	// For a removal it is the line that follows, or the last if none does.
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

func (r *Repo) changes(ctx context.Context, from, to string, options ...string) (files []file, err error) {
	out, err := r.git(ctx, nil, slices.Concat([]string{"diff-tree", "-r", "-z", "--find-renames"}, options, []string{from, to, "--"})...)
	for fields := strings.Split(out, "\x00"); len(fields) > 2; {
		// :oldmode newmode oldblob newblob status, then a path, or two for a rename or copy.
		head, paths := strings.Fields(fields[0][1:]), 1
		copied := strings.HasPrefix(head[4], "C")
		if copied || strings.HasPrefix(head[4], "R") {
			paths = 2
		}
		files = append(files, file{old: side{fields[1], head[0], head[2]}, new: side{fields[paths], head[1], head[3]}, copied: copied})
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
// is no edit, and neither is a change of encoding or line ends. A new file that is much
// like an old one has the edits that tell it from that.
func (r *Repo) Diff(ctx context.Context, from, to string, wanted func(path string) bool) (*Patch, error) {
	files, err := r.changes(ctx, from, to, "--find-copies-harder")
	if err != nil {
		return nil, err
	}
	p := &Patch{}
	for _, f := range files {
		if !wanted(f.new.path) || f.old.mode == submodule || f.new.mode == submodule {
			continue
		}
		var after string
		f.content, err = r.read(ctx, f.old)
		if err == nil {
			after, err = r.read(ctx, f.new)
		}
		if err != nil {
			return nil, err
		}
		f.first = len(p.Edits)
		was, now := linesOf(f.content), linesOf(after)
		if f.copied && slices.Equal(was, now) {
			was = nil
		}
		if f.old.regular() && f.new.regular() && was != nil && now != nil {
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

// read returns a file as Export writes it: after filters such as Git LFS.
func (r *Repo) read(ctx context.Context, s side) (string, error) {
	switch {
	case s.mode == absent:
		return "", nil
	case s.regular():
		return r.git(ctx, nil, "cat-file", "--filters", "--path="+s.path, s.blob)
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

// Joined returns the given edits, which are in order, with each run of lines that were
// added together, or removed together, as one.
func (p *Patch) Joined(edits []int) (joined []Edit) {
	for i, n := range edits {
		e := p.Edits[n]
		if i > 0 && edits[i-1] == n-1 {
			last := &joined[len(joined)-1]
			if last.File == e.File && last.at+len(last.Removed) == e.at && (len(last.Removed)+len(e.Removed) == 0 || len(last.Added)+len(e.Added) == 0) {
				last.Removed, last.Added = slices.Concat(last.Removed, e.Removed), slices.Concat(last.Added, e.Added)
				continue
			}
		}
		joined = append(joined, e)
	}
	return joined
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
		if f.copied && !slices.Contains(kept[f.first:f.end], true) {
			mode = absent
		}
		if undone {
			err = errors.Join(err, put(root, f.new.path, mode, content))
		}
		if f.old.path != f.new.path && !f.copied {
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
	end := "\n"
	if strings.Contains(f.content, "\r\n") {
		end = "\r\n"
	}
	text := strings.Join(append(lines, f.lines[next:]...), end)
	if strings.HasSuffix(strings.TrimRight(f.content, "\x00"), "\n") {
		text += end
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
