package hook

import (
	"encoding/binary"
	"math/rand/v2"

	"codeinstances/hook/internal/values"
)

// Intn returns a number in [0, n). It panics if n <= 0.
func Intn(n int) int {
	if values.Kept() {
		return values.Draw(values.Caller(), func(generator *rand.Rand) int { return generator.IntN(n) })
	}
	return rand.IntN(n)
}

// Int63 returns a non-negative 63-bit number.
func Int63() int64 {
	if values.Kept() {
		return values.Draw(values.Caller(), (*rand.Rand).Int64)
	}
	return rand.Int64()
}

// Uint64 returns a 64-bit number.
func Uint64() uint64 {
	if values.Kept() {
		return values.Draw(values.Caller(), (*rand.Rand).Uint64)
	}
	return rand.Uint64()
}

// Float64 returns a number in [0, 1).
func Float64() float64 {
	if values.Kept() {
		return values.Draw(values.Caller(), (*rand.Rand).Float64)
	}
	return rand.Float64()
}

// Read fills p with random bytes, and always returns len(p) and nil.
//
// It isn't for key material: whoever has the recording has the bytes, with or without --keep-entropy.
// Use crypto/rand for secrets.
func Read(p []byte) (int, error) {
	if values.Kept() {
		return values.Draw(values.Caller(), func(generator *rand.Rand) int { return fill(p, generator.Uint64) }), nil
	}
	return fill(p, rand.Uint64), nil
}

func fill(p []byte, next func() uint64) int {
	var word [8]byte
	for at := 0; at < len(p); at += len(word) {
		binary.LittleEndian.PutUint64(word[:], next())
		copy(p[at:], word[:])
	}
	return len(p)
}
