package values

import (
	"fmt"
	"runtime"

	"codeinstances/hook/internal/source"
)

// Callers holds the nearest frames of a read: enough to see past a wrapper and a logging helper.
type Callers [3]uintptr

type site struct {
	chain []source.Frame
}

var (
	sitesByCallers = map[Callers]*site{}
	// Inlining gives one chain of lines several addresses.
	sitesByLines = map[string]*site{}
)

// Caller must be called by the function that the program called.
func Caller() (callers Callers) {
	runtime.Callers(3, callers[:])
	return callers
}

func siteOf(callers Callers) *site {
	if sitesByCallers[callers] == nil {
		sitesByCallers[callers] = resolve(callers)
	}
	return sitesByCallers[callers]
}

func resolve(callers Callers) *site {
	resolved, lines := &site{}, ""
	frames := runtime.CallersFrames(callers[:])
	for range callers {
		frame, _ := frames.Next()
		// The runtime's own frames change with its release, and say nothing.
		atBottom := frame.Function == "" || frame.Function == "runtime.main" || frame.Function == "runtime.goexit"
		if atBottom && lines != "" {
			break
		}
		resolved.chain = append(resolved.chain, source.At(frame.Function, frame.File, frame.Line))
		lines += fmt.Sprintln(frame.File, frame.Line)
	}
	if sitesByLines[lines] == nil {
		sitesByLines[lines] = resolved
	}
	return sitesByLines[lines]
}
