package values

import (
	"time"

	"codeinstances/hook/internal/run"
)

// A line for every read of a hot loop would cost too much, and lines held back would be lost at exit.
// So a stream that is more than allowedLead reads ahead of one a tick sees the clock move only once a tick.
const (
	tick        = time.Millisecond
	allowedLead = 1000
	heldSpan    = 1024
)

var (
	// The latest real time that any stream was given. Busy streams share it, so none sees the clock go back.
	latest time.Time
	// On replay, how far the run's clock is from the real one.
	skew = initialSkew()
)

func initialSkew() time.Duration {
	if run.Current == nil || run.Current.Values == nil {
		return 0
	}
	return time.Duration(run.Current.Values.StartedAt-run.Current.Values.LaunchedAt) * time.Millisecond
}

// Now gives the time for this read.
func Now(callers Callers) time.Time {
	lock.Lock()
	defer lock.Unlock()
	s := streamFor("clock", callers)
	if recorded, found := s.nextRecorded(); found {
		s.begin(recorded)
		s.inRecording = true
		skew = max(skew, time.Until(time.Unix(0, recorded.Time)))
	} else if !s.inRecording || !s.covered() {
		s.inRecording = false
		s.readClock()
	}
	s.reads++
	return s.current.moment()
}

func (s *stream) readClock() {
	now := time.Now()
	if replaying {
		s.note("unrecorded")
		s.begin(timeEntry(now.Add(skew), 1))
		return
	}
	if s.busyUntil.Sub(now) < allowedLead*tick {
		if s.busyUntil.Before(now) {
			s.busyUntil = now
		}
		s.busyUntil, latest = s.busyUntil.Add(tick), now
		s.begin(timeEntry(now, 1))
		return
	}
	if now.Sub(latest) >= tick {
		latest = now
	}
	if !s.covered() || s.current.Time != latest.UnixNano() {
		s.begin(timeEntry(latest, heldSpan))
	}
}

func timeEntry(moment time.Time, span int) entry {
	zone, offset := moment.Zone()
	return entry{Time: moment.UnixNano(), Zone: zone, Offset: offset, Span: span}
}

// The local zone is better where it agrees, since it also knows its other offsets.
func (e entry) moment() time.Time {
	moment := time.Unix(0, e.Time)
	if zone, offset := moment.Zone(); zone != e.Zone || offset != e.Offset {
		return moment.In(time.FixedZone(e.Zone, e.Offset))
	}
	return moment
}
