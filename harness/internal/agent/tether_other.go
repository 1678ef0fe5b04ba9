//go:build !linux

package agent

import (
	"os/exec"
	"syscall"
)

// Only Linux can end a group when goldtape dies. Elsewhere, hooks that fail closed are the guard.
func tether(*exec.Cmd) (release func()) { return func() {} }

func dieWithParent(*syscall.SysProcAttr) {}
