package plain

import "al.essio.dev/pkg/shellescape"

// Shell quotes words for a POSIX shell. It escapes nothing for a terminal.
func Shell(words ...string) string { return shellescape.QuoteCommand(words) }
