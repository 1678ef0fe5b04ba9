package harness

import (
	"fmt"
	"strconv"
	"strings"
)

// A part is one of count shards, or, if zero, the whole run.
type part struct{ index, count int }

// parsePart reads --shard, which may be "".
func parsePart(text string) (p part, _ error) {
	if text == "" {
		return p, nil
	}
	index, count, _ := strings.Cut(strings.TrimSpace(text), "/")
	p.index, _ = strconv.Atoi(index)
	p.count, _ = strconv.Atoi(count)
	if p.index < 1 || p.index > p.count || p.count > maxShards {
		return p, fmt.Errorf("--shard %s is not I/N with I from 1 to N, and N at most %d; the first of four is 1/4", text, maxShards)
	}
	return p, nil
}

// has deals the corpus's files out in turn, so that shards are of one size.
func (p part) has(file int) bool { return p.count == 0 || file%p.count == p.index-1 }

// maxShards is four times the jobs that GitHub allows a matrix.
const maxShards = 1024
