//go:build linux

package bench_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

const floorRole = "as-bare-client"

// TestMain lets a benchmark start this binary as the bare client.
func TestMain(m *testing.M) {
	if len(os.Args) < 4 || os.Args[1] != floorRole {
		os.Exit(m.Run())
	}
	traces, _ := strconv.Atoi(os.Args[3])
	if err := bareClient(os.Args[2], traces); err != nil {
		log.Fatal(err)
	}
}

// bareClient only encodes each step's request, sends it and decodes the reply.
func bareClient(url string, traces int) error {
	const workers = 16
	client, offered := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}}, tools()
	ask := func(messages []object) error {
		body, _ := json.Marshal(object{"model": "stand-in", "tools": offered, "messages": messages})
		reply, err := client.Post(url+"/v1/chat/completions", "application/json", bytes.NewReader(body))
		if err != nil {
			return err
		}
		return errors.Join(json.NewDecoder(reply.Body).Decode(new(object)), reply.Body.Close())
	}
	var group errgroup.Group
	group.SetLimit(workers)
	for order := range traces {
		group.Go(func() (err error) {
			messages := conversation(order, stepsATrace)
			for step := 0; step < stepsATrace && err == nil; step++ {
				err = ask(messages[:2+2*step])
			}
			return err
		})
	}
	return group.Wait()
}

// report leaves out the time of a whole benchmark, which is mostly its set-up.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, n := range figures {
		b.ReportMetric(n, unit)
	}
}

func BenchmarkCPU(b *testing.B) {
	for _, traces := range []int{2000, 20000} {
		b.Run(fmt.Sprint(traces*stepsATrace, "-steps"), func(b *testing.B) {
			p, s := newProject(b), new(standIn).start(b)
			p.fill(s, traces, stepsATrace, 16)
			check := p.check(0)
			self, _ := os.Executable()
			floor := p.run(0, self, floorRole, s.URL, strconv.Itoa(traces))
			report(b, map[string]float64{"x-bare-client": check.cpu / floor.cpu, "peak-MB": check.peakMB})
		})
	}
}

func BenchmarkLatency(b *testing.B) {
	const latency = 500 * time.Millisecond
	for _, c := range []struct {
		noisy       bool
		concurrency int
	}{{false, 16}, {false, 64}, {true, 16}} {
		b.Run(fmt.Sprintf("noisy=%t,concurrency=%d", c.noisy, c.concurrency), func(b *testing.B) {
			p, s := newProject(b), (&standIn{latency: latency, noisy: c.noisy, broken: true}).start(b)
			p.fill(s, 400, stepsATrace, c.concurrency)
			check, calls := p.check(1), float64(s.answered.Load())
			report(b, map[string]float64{"x-least-wall": check.wall / (calls * latency.Seconds() / float64(c.concurrency)), "calls": calls})
		})
	}
}

// The provider takes 4 calls at once until it has answered 300, and then all 32.
func BenchmarkRateLimit(b *testing.B) {
	const latency, narrow, wide, until = 200 * time.Millisecond, 4, 32, 300
	p, s := newProject(b), (&standIn{latency: latency, room: func(answered int64) int64 {
		if answered < until {
			return narrow
		}
		return 2 * wide
	}}).start(b)
	p.fill(s, 800, stepsATrace, wide)
	check, calls := p.check(0), float64(s.answered.Load())
	least := latency.Seconds() * (until/narrow + (calls-until)/wide)
	report(b, map[string]float64{"x-least-wall": check.wall / least, "refusals": float64(s.refused.Load())})
}

func BenchmarkStartUp(b *testing.B) {
	p := newProject(b)
	p.write("empty.go", "package main\n\nfunc main() {}\n")
	p.build("empty", filepath.Join(p.dir, "empty.go"))
	median := func(command ...string) float64 {
		times := make([]float64, 51)
		for i := range times {
			times[i] = p.run(0, command...).wall
		}
		slices.Sort(times)
		return times[len(times)/2]
	}
	ours := median("./goldtape", "--help")
	report(b, map[string]float64{"x-empty-program": ours / median("./empty"), "ms": 1000 * ours})
}

// Each figure is of a 2,000-step trace over that of a 500-step one, so 4 is in proportion.
// The check changes no request: sending them all is quadratic, since each holds its history.
func BenchmarkLongTrace(b *testing.B) {
	measure := func(steps int) (imported, checked, disk float64) {
		p := newProject(b)
		imported = p.fill(new(standIn).start(b), 10, steps, 16).cpu
		return imported, p.run(0, "./goldtape", "check").cpu, p.corpusBytes()
	}
	shortImport, shortCheck, shortDisk := measure(500)
	longImport, longCheck, longDisk := measure(2000)
	report(b, map[string]float64{"x-import": longImport / shortImport, "x-check": longCheck / shortCheck, "x-disk": longDisk / shortDisk})
}
