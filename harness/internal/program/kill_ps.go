//go:build unix && !linux

package program

import (
	"fmt"
	"os/exec"
	"strings"
)

// processes lists those that ps shows. It cannot tell which are marked.
func processes(string) (all []process) {
	listing, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	for line := range strings.Lines(string(listing)) {
		var p process
		if _, err := fmt.Sscan(line, &p.pid, &p.parent); err == nil {
			all = append(all, p)
		}
	}
	return all
}
