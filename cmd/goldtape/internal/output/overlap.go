package output

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const mostLinks = 8

// A File is a path with the words that tell a user why the command has it, such as "--junit".
type File struct{ Role, Path string }

func (f File) String() string { return f.Role + " " + f.Path }

// RefuseOverlap returns an error if an output is another output or an input, under any name.
// An input that is a folder stands for the data files under it. Devices and pipes may be shared.
func RefuseOverlap(outputs, inputs []File) error {
	for i, out := range outputs {
		written, missing := os.Stat(out.Path)
		if missing == nil && !written.Mode().IsRegular() {
			continue
		}
		for _, other := range outputs[:i] {
			if is(other.Path, written) || missing != nil && destination(other.Path, mostLinks) == destination(out.Path, mostLinks) {
				return fmt.Errorf("%s and %s are the same file; give each its own", other, out)
			}
		}
		if missing != nil {
			continue
		}
		for _, in := range inputs {
			if path := find(in.Path, written); path != "" {
				return fmt.Errorf("%s would be written over %s, which is read as %s; name another file for %s", out, path, in.Role, out.Role)
			}
		}
	}
	return nil
}

func is(path string, file fs.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

// find returns the name that a file has at or under root, or "".
func find(root string, file fs.FileInfo) (found string) {
	if is(root, file) {
		return root
	}
	// What cannot be listed cannot be read either, and the command will say so.
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, _ error) error {
		if path := filepath.Join(root, name); isData(path) && is(path, file) {
			found = path
		}
		return nil
	})
	return found
}

// isData is true of what goldtape reads from a folder, so that a report may lie beside it.
func isData(path string) bool {
	return filepath.Ext(path) == ".json" || filepath.Base(path) == "signatures.txt" || filepath.Base(filepath.Dir(path)) == "_blobs"
}

// destination is where a file that does not exist yet would be made. It follows at most so
// many links, which ends a cycle.
func destination(path string, links int) string {
	path, _ = filepath.Abs(path)
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	dir = destination(dir, links)
	target, err := os.Readlink(path)
	if err != nil || links == 0 {
		return filepath.Join(dir, filepath.Base(path))
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return destination(target, links-1)
}
