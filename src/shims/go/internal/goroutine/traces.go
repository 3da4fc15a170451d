package goroutine

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
)

// statement is a `go` statement.
type statement struct {
	function, file string
	line           int
}

type trace struct {
	id, parent uint64
	startedBy  statement
}

var traceBuffer = make([]byte, 64<<10)

// readTraces describes the calling goroutine or all of them, in the order of their ids.
func readTraces(all bool) []trace {
	size := runtime.Stack(traceBuffer, all)
	for size == len(traceBuffer) {
		traceBuffer = make([]byte, 2*size)
		size = runtime.Stack(traceBuffer, all)
	}
	var traces []trace
	for _, text := range strings.Split(string(traceBuffer[:size]), "\n\n") {
		traces = append(traces, parseTrace(text))
	}
	slices.SortFunc(traces, func(a, b trace) int { return cmp.Compare(a.id, b.id) })
	return traces
}

// A trace starts with "goroutine 7 [", and ends with "created by main.run in goroutine 1\n\t/main.go:12 +0x1f".
func parseTrace(text string) trace {
	parsed := trace{id: leadingNumber(strings.TrimPrefix(text, "goroutine "))}
	_, creation, _ := strings.Cut(text, "\ncreated by ")
	creator, place, _ := strings.Cut(creation, "\n\t")
	function, parent, _ := strings.Cut(creator, " in goroutine ")
	place, _, _ = strings.Cut(place, "\n")
	if colon := strings.LastIndex(place, ":"); colon >= 0 {
		parsed.parent = leadingNumber(parent)
		// Copies, so as not to hold on to the text of every trace.
		parsed.startedBy = statement{strings.Clone(function), strings.Clone(place[:colon]), int(leadingNumber(place[colon+1:]))}
	}
	return parsed
}
