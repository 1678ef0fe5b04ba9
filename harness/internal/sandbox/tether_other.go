//go:build !linux

package sandbox

import (
	"os/exec"
	"syscall"
)

// Only Linux can end a group when goldtape dies.
func tether(*exec.Cmd) (release func()) { return func() {} }

func dieWithParent(*syscall.SysProcAttr) {}
