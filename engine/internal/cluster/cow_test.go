package cluster

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestClonesOfANameIndexAreIndependent(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	indexes, wanted := []*nameIndex[int, int]{{}}, []map[int]int{{}}
	for key := range 2000 {
		i := r.IntN(len(indexes))
		if r.IntN(100) == 0 {
			indexes[i].share()
			indexes, wanted = append(indexes, new(*indexes[i])), append(wanted, maps.Clone(wanted[i]))
		}
		indexes[i].add(key, i+1)
		wanted[i][key] = i + 1
	}
	for i, index := range indexes {
		for key := range 2000 {
			if got, found := index.get(key); got != wanted[i][key] || found != (got > 0) {
				t.Fatalf("clone %d has %d for %d, want %d", i, got, key, wanted[i][key])
			}
		}
	}
}
