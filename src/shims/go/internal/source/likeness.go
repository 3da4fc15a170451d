package source

// Likeness says how sure it is that a chain of frames is a recorded one. More is surer.
type Likeness int

const (
	// Different chains never share values.
	Different Likeness = iota
	// SameFunction is all that can be said without source.
	SameFunction
	// Edited means that the recorded line's text is gone, or is now in another function.
	Edited
	// Probable means the same line number without source, or the same text where the function now has
	// that text more or less often.
	Probable
	// Same is the only likeness that isn't approximate.
	Same
)

// Compare judges two chains, innermost frame first.
// In the same build only line numbers count, since the source may have changed or gone since.
func Compare(live, recorded []Frame, sameBuild bool) Likeness {
	likeness := Same
	for index := range min(len(live), len(recorded)) {
		if !sameBuild && live[index].movedFrom(recorded[index]) {
			// Its callers are bound to differ.
			return min(likeness, Edited)
		}
		likeness = min(likeness, live[index].compare(recorded[index], sameBuild))
	}
	if len(live) != len(recorded) {
		return Different
	}
	return likeness
}

func (f Frame) movedFrom(recorded Frame) bool {
	return f.Function != recorded.Function && f.Text != "" && f.Text == recorded.Text && f.file.counts[f.Text] == 1
}

func (f Frame) compare(recorded Frame, sameBuild bool) Likeness {
	switch {
	case f.Function != recorded.Function, sameBuild && f.Line != recorded.Line:
		return Different
	case sameBuild:
		return Same
	case f.Text == "" || recorded.Text == "":
		if f.Line == recorded.Line {
			return Probable
		}
		return SameFunction
	case f.Text != recorded.Text:
		// While the recorded line still stands, this one was added and must leave its values alone.
		if f.file.counts[recorded.Text] > 0 {
			return Different
		}
		return Edited
	case f.Occurrences != recorded.Occurrences:
		return Probable
	case f.Occurrence != recorded.Occurrence:
		return Different
	}
	return Same
}
