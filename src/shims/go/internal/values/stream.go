package values

import (
	"math/rand/v2"
	"time"
)

type stream struct {
	number   int
	key      key
	reads    int
	current  entry
	recorded []entry

	// For random values.
	generator *rand.Rand
	// For the clock: how far this stream has run ahead of one read a tick.
	busyUntil time.Time
	// For the clock: whether the current entry is a recorded one.
	inRecording bool
}

var streamCount int

func streamFor(kind string, callers Callers) *stream {
	lane, id := currentLane(), streamID{kind, siteOf(callers)}
	if lane.streams[id] == nil {
		streamCount++
		opened := &stream{number: streamCount, key: key{kind, id.site.chain, lane.name, lane.lineage}}
		var approximate bool
		if opened.recorded, approximate = claimRecorded(opened.key); approximate {
			opened.note("approximate")
		}
		lane.streams[id] = opened
	}
	return lane.streams[id]
}

// nextRecorded gives the recorded entry that starts at this read, if there is one.
func (s *stream) nextRecorded() (entry, bool) {
	if len(s.recorded) == 0 || s.recorded[0].From > s.reads {
		return entry{}, false
	}
	next := s.recorded[0]
	s.recorded = s.recorded[1:]
	return next, true
}

// covered reports whether the current entry can stand for this read.
func (s *stream) covered() bool {
	return s.reads < s.current.From+s.current.Span
}

// begin makes an entry the current one, from this read on.
func (s *stream) begin(next entry) {
	next.Process, next.Stream, next.From, next.Key = self.ID, s.number, s.reads, nil
	if s.reads == 0 {
		next.Key = &s.key
	}
	s.current = next
	if !replaying {
		write(next)
	}
}

func (s *stream) note(what string) {
	note(what, s.key.Kind, s.key.Chain[0].Where(), s.key.Chain[0].Source())
}
