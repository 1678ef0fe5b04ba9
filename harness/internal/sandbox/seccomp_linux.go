package sandbox

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// filterSockets refuses the sockets that neither a namespace nor Landlock holds back, such as Docker's
// or a database's. Under Landlock only TCP is left. A pair of sockets, which event loops use, is allowed.
func filterSockets(kind Kind) error {
	const number, arch, family, sort, protocol = 0, 4, 16, 24, 32 // offsets in seccomp_data
	own, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("sockets cannot be filtered on %s", runtime.GOARCH)
	}
	allow, refuse := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	load := func(offset uint32) []bpf.Instruction {
		return []bpf.Instruction{bpf.LoadAbsolute{Off: offset, Size: 4}}
	}
	when := func(test bpf.JumpTest, value uint32, then bpf.RetConstant) []bpf.Instruction {
		return []bpf.Instruction{bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}, then}
	}
	program := slices.Concat(
		load(arch), when(bpf.JumpNotEqual, own, refuse),
		// io_uring can open sockets with no call to socket.
		load(number), when(bpf.JumpEqual, unix.SYS_IO_URING_SETUP, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}),
		when(bpf.JumpNotEqual, unix.SYS_SOCKET, allow),
		load(family), when(bpf.JumpEqual, unix.AF_NETLINK, allow),
		[]bpf.Instruction{bpf.JumpIf{Cond: bpf.JumpEqual, Val: unix.AF_INET, SkipTrue: 2}}, when(bpf.JumpNotEqual, unix.AF_INET6, refuse),
	)
	if kind == Landlock {
		program = slices.Concat(program,
			load(sort), []bpf.Instruction{bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: 0xf}}, when(bpf.JumpNotEqual, unix.SOCK_STREAM, refuse),
			load(protocol), when(bpf.JumpEqual, 0, allow), when(bpf.JumpNotEqual, unix.IPPROTO_TCP, refuse),
		)
	}
	raw, err := bpf.Assemble(append(program, allow))
	if err != nil {
		return err
	}
	filter := make([]unix.SockFilter, len(raw))
	for i, r := range raw {
		filter[i] = unix.SockFilter{Code: r.Op, Jt: r.Jt, Jf: r.Jf, K: r.K}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}))); errno != 0 {
		return fmt.Errorf("filtering sockets: %w", errno)
	}
	return nil
}
