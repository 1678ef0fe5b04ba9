package plain

import (
	"regexp"
	"strings"
)

var bareWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Shell quotes words for a POSIX shell. It escapes nothing for a terminal.
func Shell(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !bareWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
