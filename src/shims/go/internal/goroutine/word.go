//go:build gc && (amd64 || arm64)

package goroutine

// wordOfCurrent reads from the runtime's record of the calling goroutine.
func wordOfCurrent(offset uintptr) uint64
