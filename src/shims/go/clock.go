// Package hook is a clock, a random generator and an HTTP client that CodeInstances records and replays.
// Outside a run they are the real ones. Everything here is safe for concurrent use.
package hook

import (
	"time"

	"codeinstances/hook/internal/values"
)

// Now is time.Now. In a run the result has no monotonic reading, which couldn't be given back.
func Now() time.Time {
	if values.Kept() {
		return values.Now(values.Caller())
	}
	return time.Now()
}

// Since is time.Since. It replays if start came from Now.
func Since(start time.Time) time.Duration {
	if values.Kept() {
		return values.Now(values.Caller()).Sub(start)
	}
	return time.Since(start)
}
