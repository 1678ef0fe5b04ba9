package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/goldtape/goldtape/harness/internal/proxy"
)

// grace is how long a server has to end by itself.
const grace = 2 * time.Second

// A process is a link to a server's standard input and output.
type process struct {
	relay *relay
	cmd   *exec.Cmd
	out   *io.PipeReader
	done  chan struct{}
	err   error

	mu sync.Mutex
	in io.WriteCloser
}

// newProcess leaves the server in the proxy's process group, which the end of a replay kills.
func newProcess(ctx context.Context, r *relay) (*process, error) {
	cmd := exec.CommandContext(ctx, r.Command[0], r.Command[1:]...)
	out, w := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w, r.Stderr, grace
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if r.Under.Replay {
		cmd.Env = append(cmd.Environ(), proxy.ReplayVariable+"=1")
	}
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	p := &process{relay: r, cmd: cmd, in: in, out: out, done: make(chan struct{})}
	go func() {
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		_ = w.Close()
	}()
	return p, nil
}

func (p *process) read() {
	defer close(p.done)
	eachLine(p.out, func(line []byte) { p.relay.fromServer(parse(line)) })
	p.relay.gone(fmt.Errorf("it ended with %s", p.cmd.ProcessState))
}

func (p *process) send(m message) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return writeLine(p.in, m.raw)
}

func (p *process) close() error {
	_ = p.in.Close()
	<-p.done
	return p.err
}
