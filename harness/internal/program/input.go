package program

import (
	"io"
	"os"
	"sync"
)

// MaxStdin is how much of a program's input is kept. All of it is passed on.
const MaxStdin = 16 << 20

// An input is a program's stdin, and the copy of it.
type input struct {
	// file is what the program reads: the source itself, or the far end of pipe.
	file, pipe *os.File
	source     io.Reader

	mu   sync.Mutex
	copy []byte
}

func openInput(source io.Reader) (in *input, err error) {
	in = &input{source: source}
	if source == nil {
		return in, nil
	}
	if file, ok := source.(*os.File); ok {
		// Reading the terminal would stop a background job, though the program may never read.
		if inBackground(file) {
			in.file = file
			return in, nil
		}
		// A regular file is handed over itself, since the program may seek in it.
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			at, err := file.Seek(0, io.SeekCurrent)
			if err == nil {
				in.copy, err = io.ReadAll(io.NewSectionReader(file, at, MaxStdin+1))
			}
			in.file = file
			return in, err
		}
	}
	in.file, in.pipe, err = os.Pipe()
	return in, err
}

// feed may outlive the program, blocked on a source that stays open, so nothing waits for it.
func (in *input) feed() {
	if in.pipe != nil {
		_, _ = io.Copy(in, in.source) // to the program, a failed read is the end of its input
		_ = in.pipe.Close()
	}
}

// Write keeps first, so that the copy holds whatever the program has read.
func (in *input) Write(p []byte) (int, error) {
	in.mu.Lock()
	in.copy = append(in.copy, p[:min(len(p), MaxStdin+1-len(in.copy))]...)
	in.mu.Unlock()
	return in.pipe.Write(p)
}

func (in *input) kept() (text []byte, cut bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := min(len(in.copy), MaxStdin)
	return in.copy[:n:n], len(in.copy) > MaxStdin
}

func (in *input) close() {
	if in.pipe != nil {
		_, _ = in.file.Close(), in.pipe.Close()
	}
}
