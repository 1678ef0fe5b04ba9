// Package sandbox runs a program so that its writes are thrown away, it reaches only its caller,
// and no process outlives it. It guards against accidents, not against hostile code. Of this
// module it imports only program.
package sandbox

import (
	"net"
	"os/exec"
	"slices"

	"github.com/goldtape/goldtape/harness/internal/program"
)

// A Kind is a way to confine a program. Reports show its text.
type Kind string

// The kinds, the strongest first.
const (
	Namespaces Kind = "namespaces"
	Landlock   Kind = "landlock"
	Seatbelt   Kind = "sandbox-exec"
	// Off only ends the program's processes.
	Off Kind = "off"
)

// A Spec is one run of a program.
type Spec struct {
	Kind Kind
	// Cmd has not been started. Its Env is completed by Env, given the address at which the
	// program reaches the listener.
	Cmd *exec.Cmd
	Env func(address string) []string
	// Mark is an entry of that environment which no other run has.
	Mark string
	// Ports lists the loopback ports of this machine that the program may reach too.
	Ports []int
	// Shown, if set, is a folder whose files appear in place of those in Hidden, where the kind can do that.
	Shown, Hidden string
}

// A Box is a program that has been started.
type Box struct {
	// Listener accepts the program's connections to Address.
	Listener net.Listener
	Address  string
	spec     Spec
	cleanUps []func()
}

// Start runs the program. The caller waits for Cmd, and then calls Close.
func Start(s Spec) (_ *Box, err error) {
	b := &Box{spec: s}
	b.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b.Address = "http://" + b.Listener.Addr().String()
	s.Cmd.Env = s.Env(b.Address)
	isolate(s.Cmd)
	switch {
	case s.Cmd.Err != nil:
		err = s.Cmd.Err
	case s.Kind == Off:
		err = s.Cmd.Start()
	default:
		err = b.confine()
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	b.atClose(tether(s.Cmd))
	return b, nil
}

func (b *Box) port() int { return b.Listener.Addr().(*net.TCPAddr).Port }

func (b *Box) atClose(f func()) { b.cleanUps = append(b.cleanUps, f) }

// Kill ends the program and all that it started, and lets none of them act on that.
func (b *Box) Kill() {
	if b.spec.Kind == Namespaces {
		_ = b.spec.Cmd.Process.Kill() // the first process of a namespace takes the others with it
		return
	}
	program.KillAll(b.spec.Cmd.Process.Pid, b.spec.Mark)
}

// Close throws away what the program wrote.
func (b *Box) Close() {
	_ = b.Listener.Close()
	for _, cleanUp := range slices.Backward(b.cleanUps) {
		cleanUp()
	}
}
