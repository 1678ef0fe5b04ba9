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
			i = StringEnd(v, i) - 1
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

// StringEnd returns the offset past the string that opens at start, or len(v) if it does not end.
func StringEnd(v []byte, start int) int {
	for at := start + 1; ; at++ {
		n := bytes.IndexByte(v[at:], '"')
		if n < 0 {
			return len(v)
		}
		at += n
		if backslashes := at - len(bytes.TrimRight(v[:at], `\`)); backslashes%2 == 0 {
			return at + 1
		}
	}
}
