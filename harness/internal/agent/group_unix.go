//go:build unix

package agent

import (
	"os/exec"
	"syscall"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

// killGroup uses SIGKILL, so that no handler or clean-up code of the program runs. The
// group is stopped first, so that no member sees another die and acts on it.
func killGroup(cmd *exec.Cmd) {
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGSTOP)
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
}
