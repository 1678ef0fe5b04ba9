package jsonx

import (
	"bytes"

	"github.com/goldtape/goldtape/internal/limit"
)

// ErrTooDeep is the error for JSON that nests past limit.Depth.
var ErrTooDeep = limit.Errorf("lists and objects nest past the limit of %d levels; flatten the value, or leave it out", limit.Depth)

// CheckDepth returns ErrTooDeep or nil. v need not be valid.
func CheckDepth(v []byte) error {
	if len(v) <= limit.Depth || bytes.Count(v, []byte("{"))+bytes.Count(v, []byte("[")) <= limit.Depth {
		return nil
	}
	if deepest, _ := Measure(v); deepest > limit.Depth {
		return ErrTooDeep
	}
	return nil
}

// Measure returns how deep v nests, and no fewer than the bytes that it gains when it is
// laid out a value a line, two spaces a level.
func Measure(v []byte) (deepest int, indentation int64) {
	depth := 0
	for i := 0; i < len(v); i++ {
		switch v[i] {
		case '"':
			i = closingQuote(v, i)
			continue
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		case ':':
			indentation++
			continue
		case ',':
		default:
			continue
		}
		indentation += int64(1 + 2*depth)
	}
	return deepest, indentation
}

// closingQuote returns len(v) for a string that does not end.
func closingQuote(v []byte, opening int) int {
	for at := opening + 1; ; at++ {
		n := bytes.IndexByte(v[at:], '"')
		if n < 0 {
			return len(v)
		}
		at += n
		backslashes := 0
		for v[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}
