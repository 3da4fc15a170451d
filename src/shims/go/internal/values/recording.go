package values

import (
	"strings"

	"codeinstances/hook/internal/goroutine"
	"codeinstances/hook/internal/source"
)

// key says whose reads a stream holds.
type key struct {
	Kind  string         `json:"kind"`
	Chain []source.Frame `json:"chain"`
	// Lane is a hash of the name given to hook.Lane. Without one, the lineage counts.
	Lane string `json:"lane,omitempty"`
	goroutine.Lineage
}

type recordedStream struct {
	key     key
	entries []entry
}

var (
	unclaimed = map[[3]string][]*recordedStream{}
	sameBuild bool
)

// Only streams on one shelf can match.
func (k key) shelf() [3]string {
	return [3]string{k.Kind, k.Lane, k.Rank()}
}

func loadRecording(counterpart process) {
	sameBuild = self.Build != "" && self.Build == counterpart.Build
	streams := map[int]*recordedStream{}
	for _, line := range readRecorded[entry](counterpart.ID) {
		if line.Key != nil {
			streams[line.Stream] = &recordedStream{key: *line.Key}
			unclaimed[line.Key.shelf()] = append(unclaimed[line.Key.shelf()], streams[line.Stream])
		}
		if stream := streams[line.Stream]; stream != nil {
			stream.entries = append(stream.entries, line)
		}
	}
}

// claimRecorded takes the entries of the recorded stream that is most like a live one, the earliest among equals.
func claimRecorded(live key) (entries []entry, approximate bool) {
	shelf := unclaimed[live.shelf()]
	best, bestLikeness, tied := 0, source.Different, false
	for index, candidate := range shelf {
		if likeness := live.compare(candidate.key); likeness > bestLikeness {
			best, bestLikeness, tied = index, likeness, false
		} else if likeness == bestLikeness {
			tied = true
		}
	}
	if bestLikeness == source.Different {
		return nil, false
	}
	match := shelf[best]
	unclaimed[live.shelf()] = append(shelf[:best], shelf[best+1:]...)
	return match.entries, bestLikeness != source.Same || tied || live.Doubtful || match.key.Doubtful
}

func (k key) compare(recorded key) source.Likeness {
	lineage := source.Different
	if k.Path == recorded.Path {
		lineage = source.Compare(k.Origins, recorded.Origins, sameBuild)
	} else if (k.isOrphan() || recorded.isOrphan()) && len(k.Origins) > 0 && len(recorded.Origins) > 0 {
		// Whether a short-lived parent is seen is a matter of timing.
		lineage = min(source.Edited, source.Compare(k.Origins[:1], recorded.Origins[:1], sameBuild))
	}
	if lineage == source.Different {
		return lineage
	}
	return min(lineage, source.Compare(k.Chain, recorded.Chain, sameBuild))
}

func (k key) isOrphan() bool {
	return strings.HasPrefix(k.Path, goroutine.Orphan)
}
