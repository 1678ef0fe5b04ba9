package proxy

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ServesItself reports whether the program called a server of its own. That is part of it, and
// must run in a replay too, so those calls are not taped.
func (s *Server) ServesItself() bool { return s.servesItself.Load() }

// isProgram reports whether a loopback port is one that a process of this recording listens on, or may
// be about to. Where that cannot be told, any is.
func (s *Server) isProgram(port string) bool {
	sockets := listeners(port)
	processes, _ := filepath.Glob("/proc/[0-9]*")
	return len(sockets) == 0 || slices.ContainsFunc(processes, func(process string) bool {
		if environment, _ := os.ReadFile(process + "/environ"); !bytes.Contains(environment, []byte(HooksVariable+"="+s.Address()+"\x00")) {
			return false
		}
		files, _ := filepath.Glob(process + "/fd/*")
		return slices.ContainsFunc(files, func(file string) bool {
			target, _ := os.Readlink(file)
			return slices.Contains(sockets, target)
		})
	})
}

// listeners returns the sockets that listen on a port, as /proc names them.
func listeners(port string) (sockets []string) {
	number, _ := strconv.Atoi(port)
	v4, _ := os.ReadFile("/proc/net/tcp")
	v6, _ := os.ReadFile("/proc/net/tcp6")
	for line := range strings.Lines(string(v4) + string(v6)) {
		const local, state, inode, listening = 1, 3, 9, "0A"
		if f := strings.Fields(line); len(f) > inode && f[state] == listening && strings.HasSuffix(f[local], fmt.Sprintf(":%04X", number)) {
			sockets = append(sockets, "socket:["+f[inode]+"]")
		}
	}
	return sockets
}
