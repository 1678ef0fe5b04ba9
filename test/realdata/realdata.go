// Package realdata finds the public recordings and schemas that some specs read. They are
// others' work, so the repository does not hold them.
package realdata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns a file or folder under $GOLDTAPE_TEST_DATA. It skips the test if that is
// not set, and fails it if the name is not there.
func Path(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("GOLDTAPE_TEST_DATA")
	if folder == "" {
		t.Skip("set GOLDTAPE_TEST_DATA to the folder of real data")
	}
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; make GOLDTAPE_TEST_DATA the absolute path of the real data, or unset it", err)
	}
	return path
}
