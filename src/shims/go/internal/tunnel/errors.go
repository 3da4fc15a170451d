package tunnel

import (
	"net"
	"net/netip"
	"os"
	"syscall"
)

// nativeError is Go's own error for a failure that the proxy names.
func nativeError(failure, address string) error {
	errno := syscall.ECONNREFUSED
	switch failure {
	case "unresolved":
		host, _, _ := net.SplitHostPort(address)
		return &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	case "unreachable":
		errno = syscall.ENETUNREACH
	case "timeout":
		errno = syscall.ETIMEDOUT
	case "closed", "reset":
		errno = syscall.ECONNRESET
	}
	return os.NewSyscallError("connect", errno)
}

func dialError(network, address string, cause error) error {
	failure := &net.OpError{Op: "dial", Net: network, Err: cause}
	if literal, err := netip.ParseAddrPort(address); err == nil {
		failure.Addr = net.TCPAddrFromAddrPort(literal)
	}
	return failure
}
