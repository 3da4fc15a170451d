package goroutine

import (
	"strconv"
	"strings"

	"codeinstances/hook/internal/source"
)

// Goroutines that each start the next would otherwise have ever longer lineages.
const maxGenerations = 8

// Orphan starts the path of a goroutine whose ancestor ended unseen.
const Orphan = "?"

// Lineage says how a goroutine came to be. The main goroutine's is empty.
type Lineage struct {
	// Path has, for each generation, the goroutine's rank among those that its parent started from one line: "/2/0".
	Path string `json:"path,omitempty"`
	// Origins has those lines, the latest first.
	Origins []source.Frame `json:"origins,omitempty"`
	// Doubtful means that a rank may not be the order of creation.
	Doubtful bool `json:"doubtful,omitempty"`
}

// Rank is the last step of the path.
func (l Lineage) Rank() string {
	return l.Path[strings.LastIndex(l.Path, "/")+1:]
}

func (l Lineage) child(startedBy statement, rank int, doubtful bool) Lineage {
	origins := append([]source.Frame{source.At(startedBy.function, startedBy.file, startedBy.line)}, l.Origins...)
	path := l.Path + "/" + strconv.Itoa(rank)
	if len(origins) > maxGenerations {
		origins, path = origins[:1], Orphan+"/"+strconv.Itoa(rank)
	}
	return Lineage{path, origins, l.Doubtful || doubtful || strings.HasPrefix(path, Orphan)}
}
