package program

import (
	"fmt"
	"io"
	"os"
	"os/exec"
)

// watchdogName, as its only argument, has a copy of this executable act as a watchdog.
const watchdogName = "goldtape-watchdog"

// A program shares goldtape's process group, so that it has the terminal, and the kernel can then end
// only its first process along with goldtape. This is in init since the executable may be any that
// imports harness.
func init() {
	if len(os.Args) != 1 || os.Args[0] != watchdogName {
		return
	}
	var pid int
	var entry string
	// Only goldtape holds the other end of the pipe.
	told, _ := io.ReadAll(os.Stdin)
	if _, err := fmt.Sscanf(string(told), "%d %q", &pid, &entry); err == nil && pid > 1 && entry != "" {
		KillAll(pid, entry)
	}
	os.Exit(0)
}

// A watchdog ends one program, and all that it started, if goldtape dies first.
type watchdog struct {
	cmd  *exec.Cmd
	pipe io.Writer
}

func startWatchdog() (*watchdog, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: self, Args: []string{watchdogName}, SysProcAttr: detached()}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &watchdog{cmd, pipe}, cmd.Start()
}

func (w *watchdog) watch(pid int, entry string) { _, _ = fmt.Fprintf(w.pipe, "%d %q", pid, entry) }

func (w *watchdog) dismiss() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
}
