//go:build unix && !linux

package agent

import "syscall"

// Only Linux can end a process when its parent dies.
func dieWithParent(*syscall.SysProcAttr) {}
