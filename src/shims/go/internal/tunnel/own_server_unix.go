//go:build unix

package tunnel

import (
	"net"
	"os"
	"strconv"
	"syscall"
)

// isOwnServer reports whether this process listens on a loopback address.
func isOwnServer(host, port string) bool {
	if ip := net.ParseIP(host); host != "" && host != "localhost" && !ip.IsLoopback() && !ip.IsUnspecified() {
		return false
	}
	descriptors, _ := os.ReadDir("/dev/fd")
	for _, entry := range descriptors {
		if descriptor, err := strconv.Atoi(entry.Name()); err == nil && listeningPort(descriptor) == port {
			return true
		}
	}
	return false
}

// macOS has no SO_ACCEPTCONN to ask, so a listener is a bound stream socket without a peer.
func listeningPort(descriptor int) string {
	kind, _ := syscall.GetsockoptInt(descriptor, syscall.SOL_SOCKET, syscall.SO_TYPE)
	if _, err := syscall.Getpeername(descriptor); err == nil || kind != syscall.SOCK_STREAM {
		return "none"
	}
	switch address, _ := syscall.Getsockname(descriptor); address := address.(type) {
	case *syscall.SockaddrInet4:
		return strconv.Itoa(address.Port)
	case *syscall.SockaddrInet6:
		return strconv.Itoa(address.Port)
	}
	return "none"
}
