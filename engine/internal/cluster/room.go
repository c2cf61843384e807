package cluster

import "math"

// Room is an amount of the resources that every node has.
type Room struct{ CPU, Memory, Storage, Pods int64 }

// Free is what a node has left. It is negative where the node is overcommitted.
func (n *Node) Free() Room {
	has, taken := &n.Allocatable, &n.Requested
	return Room{has.CPU - taken.CPU, has.Memory - taken.Memory, has.Storage - taken.Storage, n.MaxPods - n.PodCount}
}

// Takes is what a pod takes of its node.
func (t *Template) Takes() Room {
	return Room{t.Requests.CPU, t.Requests.Memory, t.Requests.Storage, 1}
}

// Needs is what must be Free for a pod.
func (t *Template) Needs() Room { return t.Takes().Needed() }

// Needed is what must be Free for a pod that Takes r. A node may be overcommitted in what the pod does not ask for.
func (r Room) Needed() Room {
	wanted := func(amount int64) int64 {
		if amount > 0 {
			return amount
		}
		return math.MinInt64
	}
	return Room{wanted(r.CPU), wanted(r.Memory), wanted(r.Storage), r.Pods}
}

// Covers reports whether r has at least as much of each resource.
func (r *Room) Covers(need *Room) bool {
	return r.CPU >= need.CPU && r.Memory >= need.Memory && r.Storage >= need.Storage && r.Pods >= need.Pods
}

// Plus is the sum.
func (r Room) Plus(o Room) Room {
	return Room{r.CPU + o.CPU, r.Memory + o.Memory, r.Storage + o.Storage, r.Pods + o.Pods}
}

// Minus is the difference.
func (r Room) Minus(o Room) Room {
	return Room{r.CPU - o.CPU, r.Memory - o.Memory, r.Storage - o.Storage, r.Pods - o.Pods}
}

// Min has the lesser amount of each resource.
func (r Room) Min(o Room) Room {
	return Room{min(r.CPU, o.CPU), min(r.Memory, o.Memory), min(r.Storage, o.Storage), min(r.Pods, o.Pods)}
}

// Max has the greater amount of each resource.
func (r Room) Max(o Room) Room {
	return Room{max(r.CPU, o.CPU), max(r.Memory, o.Memory), max(r.Storage, o.Storage), max(r.Pods, o.Pods)}
}
