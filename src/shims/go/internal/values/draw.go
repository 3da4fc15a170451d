package values

import (
	"encoding/binary"
	"math/rand/v2"
)

// A seed stands for one draw at first, and then for this share of the draws so far. So a hot loop logs little,
// and most draws beyond the recorded ones are still noticed.
const seedShare = 16

// Draw calls take with the generator that decides this read.
func Draw[Value any](callers Callers, take func(*rand.Rand) Value) Value {
	lock.Lock()
	defer lock.Unlock()
	s := streamFor("random", callers)
	if recorded, found := s.nextRecorded(); found {
		s.reseed(recorded)
	} else if !s.covered() {
		if replaying {
			s.note("unrecorded")
		}
		seed := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, rand.Uint64()), rand.Uint64())
		s.reseed(entry{Seed: seed, Span: max(1, s.reads/seedShare)})
	}
	s.reads++
	return take(s.generator)
}

func (s *stream) reseed(next entry) {
	s.begin(next)
	var seed [32]byte
	copy(seed[:], next.Seed)
	s.generator = rand.New(rand.NewChaCha8(seed))
}
