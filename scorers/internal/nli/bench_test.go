//go:build unix

package nli

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func cpuTime(b *testing.B) time.Duration {
	var u syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &u); err != nil {
		b.Fatal(err)
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// measure also reports CPU time, which other work on the machine disturbs less.
func measure(b *testing.B, unit string, each int, run func() error) {
	start := cpuTime(b)
	for b.Loop() {
		if err := run(); err != nil {
			b.Fatal(err)
		}
	}
	count := float64(b.N * each)
	b.ReportMetric((cpuTime(b)-start).Seconds()*1000/count, "cpu-ms/"+unit)
	b.ReportMetric(count/b.Elapsed().Seconds(), unit+"s/s")
}

func BenchmarkLoad(b *testing.B) {
	dir := defaultDir(b)
	measure(b, "load", 1, func() error { _, err := Load(ctx, dir); return err })
}

func BenchmarkRead(b *testing.B) {
	m, err := Load(ctx, defaultDir(b))
	if err != nil {
		b.Fatal(err)
	}
	words := strings.Fields("we have moved your flight to the next morning and sent a new ticket")
	run := func(name string, read ReadFunc, tokens, count int) {
		text := slices.Repeat(words, tokens)[:tokens-markers] // a token a word
		claim := Claim{strings.Join(text[:len(text)/2], " "), " " + strings.Join(text[len(text)/2:], " ")}
		claims := slices.Repeat([]Claim{claim}, count)
		if _, err := read(ctx, claims); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprintf("%s/tokens=%d/claims=%d", name, tokens, count), func(b *testing.B) {
			measure(b, "claim", count, func() error { _, err := read(ctx, claims); return err })
		})
	}
	run("new", m.Read, 30, 16)
	run("new", m.Read, 65, 2)
	run("new", m.Read, 65, 16)
	run("new", m.Read, 512, 2)
	run("repeated", Cached(m.Read, 1), 65, 16)
}
