//go:build !gc || !(amd64 || arm64)

package goroutine

// No goroutine has the id 0, so ID falls back on printing a stack.
func wordOfCurrent(uintptr) uint64 { return 0 }
