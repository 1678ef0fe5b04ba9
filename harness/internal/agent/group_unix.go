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

type process struct {
	pid, parent int
	marked      bool
}

// killAll ends the program's group, and the descendants that left it, as under timeout(1).
// Those that were orphaned are known by an entry of their environment that only this run has.
// All are stopped first, so that none sees another die and acts on it, and SIGKILL lets no
// handler or clean-up code run.
func killAll(cmd *exec.Cmd, entry string) {
	root := cmd.Process.Pid
	_ = syscall.Kill(-root, syscall.SIGSTOP)
	ours := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range processes(entry) {
			if !ours[p.pid] && (p.marked || p.parent == root || ours[p.parent]) {
				_ = syscall.Kill(p.pid, syscall.SIGSTOP)
				ours[p.pid], grew = true, true
			}
		}
	}
	for pid := range ours {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	_ = syscall.Kill(-root, syscall.SIGKILL)
}
