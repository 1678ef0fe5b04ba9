//go:build unix

package program

import "syscall"

type process struct {
	pid, parent int
	marked      bool
}

// KillAll ends a program, the group that it leads if any, and its descendants, those under timeout(1)
// too. Those that were orphaned are known by an entry of their environment that only this run has.
// All are stopped first, so that none sees another die and acts on it, and SIGKILL lets no
// handler or clean-up code run.
func KillAll(root int, entry string) {
	_ = syscall.Kill(-root, syscall.SIGSTOP)
	ours := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range processes(entry) {
			if !ours[p.pid] && (p.marked || p.pid == root || p.parent == root || ours[p.parent]) {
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

// detached keeps a process from the signals of goldtape's terminal and group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
