package workloads

import "math/bits"

const (
	twisterSize  = 624
	twisterShift = 397
)

// twister is MT19937, seeded and drawn from as Python's random.Random is, so that a Python
// script can write the same workloads.
type twister struct {
	state [twisterSize]uint32
	next  int
}

func newTwister(seed uint32) *twister {
	t := &twister{}
	s := &t.state
	s[0] = 19650218
	for i := 1; i < twisterSize; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	stir := func(factor, add uint32) {
		s[i] = (s[i] ^ (s[i-1]^s[i-1]>>30)*factor) + add
		if i++; i == twisterSize {
			s[0], i = s[twisterSize-1], 1
		}
	}
	for range twisterSize {
		stir(1664525, seed)
	}
	for range twisterSize - 1 {
		stir(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) uint32() uint32 {
	s, i := &t.state, t.next
	t.next = (i + 1) % twisterSize
	joined := s[i]&(1<<31) | s[t.next]&(1<<31-1)
	s[i] = s[(i+twisterShift)%twisterSize] ^ joined>>1 ^ (joined&1)*0x9908b0df

	y := s[i]
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// between draws from low to high, both included.
func (t *twister) between(low, high int) int {
	n := uint32(high - low + 1)
	for {
		if drawn := t.uint32() >> bits.LeadingZeros32(n); drawn < n {
			return low + int(drawn)
		}
	}
}

func oneOf[T any](t *twister, options ...T) T {
	return options[t.between(0, len(options)-1)]
}
