package hook

import "codeinstances/hook/internal/values"

// Lane calls work, and keeps the values that it reads under name, whichever goroutine runs it and when.
// Use it where goroutines take jobs from a queue or serve requests, with a name that is the same in every run.
// Goroutines that work starts don't inherit the name.
func Lane(name string, work func()) {
	if values.Kept() {
		defer values.EnterLane(name)()
	}
	work()
}
