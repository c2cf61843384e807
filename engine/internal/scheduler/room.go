package scheduler

import (
	"math"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// room is the resources that every node has.
type room struct{ cpu, memory, storage, pods int64 }

func roomOn(n *cluster.Node) room {
	has, taken := &n.Allocatable, &n.Requested
	return room{has.CPU - taken.CPU, has.Memory - taken.Memory, has.Storage - taken.Storage, n.MaxPods - n.PodCount}
}

func (r *room) covers(need *room) bool {
	return r.cpu >= need.cpu && r.memory >= need.memory && r.storage >= need.storage && r.pods >= need.pods
}

func (r room) plus(o room) room {
	return room{r.cpu + o.cpu, r.memory + o.memory, r.storage + o.storage, r.pods + o.pods}
}

func (r room) least(o room) room {
	return room{min(r.cpu, o.cpu), min(r.memory, o.memory), min(r.storage, o.storage), min(r.pods, o.pods)}
}

func (r room) most(o room) room {
	return room{max(r.cpu, o.cpu), max(r.memory, o.memory), max(r.storage, o.storage), max(r.pods, o.pods)}
}

// roomNeeded is what a Filter wants free on a node. It is sufficient if the Filter wants nothing else.
type roomNeeded struct {
	room
	sufficient bool
}

func newRoomNeeded(requests *cluster.Resources) roomNeeded {
	// A node may be overcommitted in what the pod does not ask for.
	wanted := func(amount int64) int64 {
		if amount > 0 {
			return amount
		}
		return math.MinInt64
	}
	return roomNeeded{room{wanted(requests.CPU), wanted(requests.Memory), wanted(requests.Storage), 1}, len(requests.Other) == 0}
}
