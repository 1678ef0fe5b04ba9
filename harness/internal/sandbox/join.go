package sandbox

import (
	"io"
	"net"
	"sync"
)

// Join copies between two connections until both have ended, and closes them.
func Join(a, b net.Conn) {
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}
	var both sync.WaitGroup
	both.Go(func() { pour(a, b) })
	pour(b, a)
	both.Wait()
	_, _ = a.Close(), b.Close()
}
