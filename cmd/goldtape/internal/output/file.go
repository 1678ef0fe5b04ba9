package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write makes a report's file and its folder, unless the path is "".
func Write(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // Create says what is wrong
	file, err := os.Create(path)
	if err == nil {
		out := bufio.NewWriter(file)
		err = errors.Join(write(out), out.Flush(), file.Close())
	}
	if err != nil {
		empty(path) // half of one could pass for the whole
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// empty leaves alone a link such as /dev/stdout, which may lead to a job's log.
func empty(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		_ = os.Truncate(path, 0)
	}
}

// WriteNew never overwrites, and leaves no half of a file.
func WriteNew(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Relative spells a path so that it still holds in another checkout.
func Relative(dir, path string) string {
	from, _ := filepath.Abs(dir)
	to, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(from, to); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
