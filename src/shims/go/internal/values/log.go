// Package values keeps clock and random values, and gives them back.
//
// A stream is the reads of one kind that one lane makes through one call chain. Go has no exit hook,
// so whatever decides a value is in the log before the program gets it.
package values

import (
	"encoding/json"
	"os"
	"sync"

	"codeinstances/hook/internal/run"
)

// entry is a line of values. It stands for up to Span reads, unless the stream's next entry starts earlier.
type entry struct {
	Process string `json:"process"`
	Stream  int    `json:"stream"`
	// Key is on a stream's first entry.
	Key  *key   `json:"key,omitempty"`
	From int    `json:"from,omitempty"`
	Span int    `json:"span"`
	Seed []byte `json:"seed,omitempty"`
	// Time is in nanoseconds since the Unix epoch, and Offset in seconds east of UTC.
	Time   int64  `json:"time,omitempty"`
	Zone   string `json:"zone,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

// The recorder knows a note by its first member.
type noteLine struct {
	Note   string `json:"note"`
	Kind   string `json:"kind"`
	Where  string `json:"where"`
	Source string `json:"source"`
}

var (
	// lock guards all state here, and in the packages goroutine and source.
	lock      sync.Mutex
	logFile   *os.File
	logBroken bool
	replaying bool
	noted     = map[[2]string]bool{}
)

func init() {
	if run.Current == nil || run.Current.Values == nil {
		return
	}
	replaying = run.Current.Mode == "replay"
	file, err := os.OpenFile(run.Current.Values.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		logFile = file
		err = joinRun()
	}
	if err != nil {
		logFile = nil
		run.Current.Warn("A Go process uses the real clock and random values: %v", err)
	}
}

// Kept reports whether this process is in a run that keeps values.
func Kept() bool {
	return logFile != nil
}

func write(line any) {
	if logBroken {
		return
	}
	if err := json.NewEncoder(logFile).Encode(line); err != nil {
		logBroken = true
		run.Current.Warn("A Go process has stopped keeping its clock and random values: %v", err)
	}
}

// note tells the report about a place, once.
func note(what, kind, where, source string) {
	if place := [2]string{what, where}; !noted[place] {
		noted[place] = true
		write(noteLine{what, kind, where, source})
	}
}
