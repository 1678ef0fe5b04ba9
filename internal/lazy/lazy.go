// Package lazy keeps costly work out of the start of every command. It imports nothing
// from this module.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles an expression at its first use. It is for those with counted repeats,
// Unicode classes or many choices, which take up to a millisecond each.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
