package values

import (
	"codeinstances/hook/internal/goroutine"
	"codeinstances/hook/internal/source"
)

type lane struct {
	name    string
	lineage goroutine.Lineage
	streams map[streamID]*stream
}

type streamID struct {
	kind string
	site *site
}

var (
	lanesByName = map[string]*lane{}
	// By goroutine id.
	enteredLanes = map[uint64]*lane{}
)

// EnterLane puts the calling goroutine in a named lane until it calls leave.
func EnterLane(name string) (leave func()) {
	lock.Lock()
	defer lock.Unlock()
	if lanesByName[name] == nil {
		lanesByName[name] = &lane{name: source.Hash(name), streams: map[streamID]*stream{}}
	}
	id := goroutine.ID()
	outer := enteredLanes[id]
	enteredLanes[id] = lanesByName[name]
	return func() {
		lock.Lock()
		defer lock.Unlock()
		if enteredLanes[id] = outer; outer == nil {
			delete(enteredLanes, id)
		}
	}
}

func currentLane() *lane {
	if entered := enteredLanes[goroutine.ID()]; entered != nil {
		return entered
	}
	current := goroutine.Current()
	if current.State == nil {
		current.State = &lane{lineage: current.Lineage, streams: map[streamID]*stream{}}
	}
	return current.State.(*lane)
}
