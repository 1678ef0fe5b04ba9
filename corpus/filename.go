package corpus

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

func idFromName(file string) string {
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

var (
	plainID  = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
	reserved = lazy.Regexp(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
	unfit    = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// fileName returns a name for a new trace that every file system takes, and adds it to
// taken, which holds names in lower case because some of them ignore case.
func fileName(id string, taken map[string]bool) string {
	name := id + traceExt
	for salt := ""; salt == "" && (!plainID().MatchString(id) || reserved().MatchString(id)) || taken[strings.ToLower(name)]; salt += "+" {
		slug := strings.Trim(unfit.ReplaceAllString(id, "-"), "-")
		sum := sha256.Sum256([]byte(id + salt))
		name = fmt.Sprintf("%s~%x%s", cmp.Or(slug[:min(len(slug), 60)], "trace"), sum[:6], traceExt)
	}
	taken[strings.ToLower(name)] = true
	return name
}
