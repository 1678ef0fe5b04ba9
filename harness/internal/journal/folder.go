package journal

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// kept is how many runs' journals a folder holds.
const kept = 20

// A Folder is a project's working folder, which holds the journals of its last runs.
type Folder string

// FolderOf returns the working folder of the project in dir.
func FolderOf(dir string) Folder { return Folder(filepath.Join(dir, ".goldtape")) }

func (f Folder) samples() string { return filepath.Join(string(f), "samples") }

// NewPath names a journal that sorts after all earlier ones.
func (f Folder) NewPath() string {
	name := fmt.Sprintf("run-%s-%04x.jsonl", time.Now().UTC().Format("20060102-150405.000"), rand.N(1<<16))
	return filepath.Join(f.samples(), name)
}

// runs lists the journals that NewPath named, oldest first.
func (f Folder) runs() (paths []string) {
	entries, _ := os.ReadDir(f.samples()) // no folder, no runs
	for _, e := range entries {
		if info, err := e.Info(); err == nil && info.Size() > 0 && strings.HasPrefix(e.Name(), "run-") && strings.HasSuffix(e.Name(), ".jsonl") {
			paths = append(paths, filepath.Join(f.samples(), e.Name()))
		}
	}
	return paths
}

// Latest returns the last run's journal, or "".
func (f Folder) Latest() string {
	if runs := f.runs(); len(runs) > 0 {
		return runs[len(runs)-1]
	}
	return ""
}

// Tidy removes all but the newest journals. That is not worth failing a run for, so
// errors are dropped.
func (f Folder) Tidy() {
	runs := f.runs()
	for _, old := range runs[:max(0, len(runs)-kept)] {
		_ = os.Remove(old)
	}
}

// Ignore keeps a folder out of git. It also mends the empty file that a full disk leaves.
func Ignore(dir string) error {
	path := filepath.Join(dir, ".gitignore")
	if info, err := os.Lstat(path); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(path, []byte("*\n"), 0o644)
}

// elsewhere holds the offers of the last run that had no journal of its own in the folder.
func (f Folder) elsewhere() string { return filepath.Join(string(f), "offers.jsonl") }

// Remember keeps a run's offers as the last ones. It is for a run whose journal lies
// elsewhere, or may not be written to.
func (f Folder) Remember(o Offers) error {
	if o.Empty() && f.LastOffers() == "" {
		return nil
	}
	if err := os.MkdirAll(string(f), 0o755); err != nil {
		return err
	}
	_ = Ignore(string(f))
	start := append(jsonx.Marshal(header{Version: version, Started: time.Now().UTC().Truncate(time.Second)}), '\n')
	return atomic.WriteFile(f.elsewhere(), bytes.NewReader(append(start, o.line()...)))
}

// KeepOffers is for a run that offers nothing itself, such as a bisect. Its journal would
// otherwise hide the last check's offers. Losing them is not worth failing that run for.
func (f Folder) KeepOffers() {
	if last := f.LastOffers(); last != "" && last != f.elsewhere() {
		if offers, err := ReadOffers(last); err == nil && !offers.Empty() {
			_ = f.Remember(offers)
		}
	}
}

// Forget makes the newest journal's offers the last ones again.
func (f Folder) Forget() error {
	if err := os.Remove(f.elsewhere()); !os.IsNotExist(err) {
		return err
	}
	return nil
}

// LastOffers returns the file with the last run's offers, or "".
func (f Folder) LastOffers() string {
	if _, err := os.Stat(f.elsewhere()); err == nil {
		return f.elsewhere()
	}
	return f.Latest()
}
