//go:build unix

package program

import (
	"os"

	"golang.org/x/sys/unix"
)

// fromTerminal reports whether a signal is one that a key sends, while this process group
// has the terminal.
func fromTerminal(signal os.Signal) bool {
	if signal != unix.SIGINT && signal != unix.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	return !inBackground(terminal)
}

// inBackground reports whether a file is a terminal that another process group has.
func inBackground(file *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground != own
}
