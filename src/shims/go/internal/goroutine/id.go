// Package goroutine tells goroutines apart in a way that is the same in every run.
package goroutine

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The runtime's record of a goroutine is longer than this, and has the id within it.
const searchedBytes = 256

// ID is the calling goroutine's number in this run.
func ID() uint64 {
	if offsets := idOffsets(); len(offsets) == 1 {
		return wordOfCurrent(offsets[0])
	}
	return printedID()
}

// Printing a stack is too slow for every read. The layout of the runtime's record changes between releases,
// so the id is found as the one word that agrees with the printed id in several goroutines.
var idOffsets = sync.OnceValue(func() []uintptr {
	var offsets []uintptr
	for offset := uintptr(0); offset < searchedBytes; offset += 8 {
		offsets = append(offsets, offset)
	}
	for range 3 {
		done := make(chan struct{})
		go func() {
			defer close(done)
			id := printedID()
			offsets = slices.DeleteFunc(offsets, func(offset uintptr) bool { return wordOfCurrent(offset) != id })
		}()
		<-done
	}
	return offsets
})

func printedID() uint64 {
	var buffer [64]byte
	return leadingNumber(strings.TrimPrefix(string(buffer[:runtime.Stack(buffer[:], false)]), "goroutine "))
}

func leadingNumber(text string) uint64 {
	digits, _, _ := strings.Cut(text, " ")
	number, _ := strconv.ParseUint(digits, 10, 64)
	return number
}
