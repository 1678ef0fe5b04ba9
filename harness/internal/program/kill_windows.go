package program

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// KillAll ends a program and its descendants.
func KillAll(root int, _ string) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(root)).Run()
	if process, err := os.FindProcess(root); err == nil {
		_ = process.Kill()
	}
}

// detached keeps a process from the console's Ctrl-C.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
