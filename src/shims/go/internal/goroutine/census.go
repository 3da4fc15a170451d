package goroutine

import (
	"maps"
	"time"
)

const (
	mainID = 1
	// Each of the scheduler's processors takes this many ids at a time, and hands them out in order.
	idBatch = 16
	// A census stops the world, so all of them together may take this long, and one part in censusShare of the run.
	censusAllowance = 250 * time.Millisecond
	censusShare     = 50
)

// Goroutine is one that a census has seen.
type Goroutine struct {
	Lineage Lineage
	// State is the caller's to use, and goes when the goroutine has ended.
	State any

	children map[statement]int
}

type family struct {
	parent    uint64
	startedBy statement
}

var (
	known      = map[uint64]*Goroutine{mainID: {}}
	lostParent = &Goroutine{Lineage: Lineage{Path: Orphan}}
	started    = time.Now()
	spent      time.Duration
)

// Current describes the calling goroutine. It isn't safe for concurrent use.
//
// The first of several siblings to ask can't tell its rank from its own stack. But its elder siblings exist by then,
// so it ranks every goroutine that is alive.
func Current() *Goroutine {
	id := ID()
	if known[id] == nil {
		begun := time.Now()
		if spent < censusAllowance+begun.Sub(started)/censusShare {
			takeCensus()
			spent += time.Since(begun)
		} else {
			admit(readTraces(false)[0], true)
		}
	}
	return known[id]
}

func takeCensus() {
	traces := readTraces(true)
	alive := map[uint64]bool{}
	families := map[family][]trace{}
	familyOf := map[uint64]family{}
	for _, trace := range traces {
		alive[trace.id] = true
		if known[trace.id] == nil {
			key := family{trace.parent, trace.startedBy}
			families[key], familyOf[trace.id] = append(families[key], trace), key
		}
	}
	var admitFamilyOf func(id uint64)
	admitFamilyOf = func(id uint64) {
		key, isNew := familyOf[id]
		siblings := families[key]
		if !isNew || siblings == nil {
			return
		}
		delete(families, key)
		// A parent's id can be higher than its child's.
		admitFamilyOf(key.parent)
		doubtful := !inCreationOrder(siblings, alive)
		for _, sibling := range siblings {
			admit(sibling, doubtful)
		}
	}
	for _, trace := range traces {
		admitFamilyOf(trace.id)
	}
	maps.DeleteFunc(known, func(id uint64, _ *Goroutine) bool { return !alive[id] })
}

// A gap in the ids means that a sibling may have ended unseen, or that the parent moved to another processor,
// whose ids may be lower. Only a jump from the end of one batch to the start of another is to be expected.
func inCreationOrder(siblings []trace, alive map[uint64]bool) bool {
	for index := 1; index < len(siblings); index++ {
		next, id := siblings[index-1].id+1, siblings[index].id
		for next < id && next%idBatch != 1 && alive[next] {
			next++
		}
		if next != id && (next%idBatch != 1 || id%idBatch != 1) {
			return false
		}
	}
	return true
}

func admit(trace trace, doubtful bool) {
	parent := known[trace.parent]
	if parent == nil {
		parent = lostParent
	}
	if parent.children == nil {
		parent.children = map[statement]int{}
	}
	known[trace.id] = &Goroutine{Lineage: parent.Lineage.child(trace.startedBy, parent.children[trace.startedBy], doubtful)}
	parent.children[trace.startedBy]++
}
