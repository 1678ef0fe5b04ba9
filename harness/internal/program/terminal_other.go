//go:build !unix

package program

import "os"

// fromTerminal relies on a console sending Ctrl-C to every process that is attached to it.
func fromTerminal(signal os.Signal) bool { return signal == os.Interrupt }

func inBackground(*os.File) bool { return false }
