//go:build !unix

package tunnel

// Without /dev/fd, a process can't list its sockets.
func isOwnServer(_, _ string) bool { return false }
