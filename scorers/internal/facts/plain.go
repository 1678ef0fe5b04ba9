package facts

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Plain gives one spelling to apostrophes, hyphens, wide forms and the digits of all scripts.
func Plain(prose string) string { return strings.Map(plain, norm.NFKC.String(prose)) }

func plain(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r == '’' || r == 'ʼ':
		return '\''
	case r == '−' || r == '–' || r == '‐':
		return '-'
	case r == '٫':
		return '.'
	case r == '٬':
		return ','
	case unicode.IsDigit(r):
		// Unicode keeps digits in runs of ten, from zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}
