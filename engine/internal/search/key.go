package search

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/daemonset"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// digest stands for some content. A sum of digests stands for a multiset.
type digest = xxh3.Uint128

func plus(a, b digest) digest { return digest{Hi: a.Hi + b.Hi, Lo: a.Lo + b.Lo} }

func minus(a, b digest) digest { return digest{Hi: a.Hi - b.Hi, Lo: a.Lo - b.Lo} }

// keyer digests a world so that two which differ only by a renaming of symmetric nodes, pods and
// zones, and so have the same futures, get the same key.
type keyer struct {
	*symmetry
	// userPolicies is set if Rego of the user's may read any field of a node.
	userPolicies bool
	world        *sim.World
	// spoilNode lets tests spoil a node's digest, to show that they would notice.
	spoilNode func(n *cluster.Node, d digest) digest

	classes map[*cluster.NodeSpec]nodeClass
	objects map[*api.Object]storageDigest
	buffer  []byte
	// ignoresNodes leaves out where pods are, but for a DaemonSet's.
	ignoresNodes bool
	last         records
	// nodes and pods are the digests in the world as it was last read, by ID.
	nodes, pods []digest
	// zones has the digest of each of zoneNames, and zoneOf each node's index in both.
	zones     []digest
	zoneNames []string
	zoneOf    []int
	// rest covers what is tied to no node.
	rest digest
}

func newKeyer(p *sim.Program, options Options) *keyer {
	return &keyer{symmetry: newSymmetry(p, options), userPolicies: options.LabelsMatter, classes: map[*cluster.NodeSpec]nodeClass{}, objects: map[*api.Object]storageDigest{}}
}

func (k *keyer) numbers(all ...uint64) {
	for _, n := range all {
		k.buffer = binary.LittleEndian.AppendUint64(k.buffer, n)
	}
}

func (k *keyer) texts(all ...string) {
	for _, text := range all {
		k.buffer = append(append(k.buffer, text...), 0)
	}
}

// sum digests what was written since the last call.
func (k *keyer) sum() digest {
	d := xxh3.Hash128(k.buffer)
	k.buffer = k.buffer[:0]
	return d
}

// tagged is a digest that differs from d, and for each tag.
func (k *keyer) tagged(d digest, tag uint64) digest {
	k.numbers(d.Hi, d.Lo, tag)
	return k.sum()
}

func (k *keyer) pod(p *cluster.Pod) digest {
	flags := bit(p.Ready) | bit(p.Terminating)<<1 | bit(p.Listed)<<2 | bit(p.Origin != nil)<<3 | bit(p.Preempted)<<4 | bit(p.Pending())<<5 | uint64(p.Blocked)<<6
	template := p.Template
	if !k.symmetry.zones.all || k.ignoresNodes {
		// No step changes a node's zone, so the labels that binding added follow from the node.
		template = template.Unbound
	}
	k.numbers(uint64(template.ID)<<32|uint64(uint32(p.Owner)), uint64(p.Revision), uint64(p.Ordinal)<<8|flags,
		uint64(p.Created), uint64(p.Started), uint64(p.ReadySince), uint64(p.EvictAt), uint64(p.Due))
	if p.Devices != nil {
		k.numbers(p.Devices.Digest.Hi, p.Devices.Digest.Lo)
	}
	if p.Template.NamesClaims() || dra.HasShownClaims(p) {
		k.texts(p.Name)
	} else {
		k.buffer = k.symmetry.pods.appendReading(k.buffer, p.Name)
	}
	return k.sum()
}

// workload leaves out the rest of the spec, which depends on the step alone.
func (k *keyer) workload(id int, w *cluster.Workload) digest {
	k.numbers(uint64(id))
	s := &w.Status
	k.texts(w.Name, w.Refusal)
	k.numbers(uint64(w.Revision), uint64(w.Replicas)<<32|uint64(uint32(w.Parent)), uint64(s.Desired)<<32|uint64(s.Max), uint64(s.Since), uint64(s.Succeeded),
		uint64(s.Failed)<<4|bit(w.Gone)<<3|bit(s.Done)<<2|bit(s.Rolling)<<1|bit(s.Rejected))
	k.numbers(uint64(s.CurrentReplicas)<<32|uint64(s.Runs), uint64(s.Step)<<2|bit(s.Stable)<<1|bit(s.Aborted), uint64(s.Until))
	if s.Current != nil {
		k.numbers(uint64(s.Current.Revision))
	}
	for _, child := range w.Children {
		k.numbers(uint64(child))
	}
	return k.sum()
}

// The roles in which something is added to a node's digest.
const (
	pinnedThere = iota + 1
	nominatedThere
	amongOptions
)

// read digests every pod and node. The options of d, if any, are marked as such.
func (k *keyer) read(d *decision) {
	w, st := k.world, k.world.State
	k.followPods(st)
	k.nodes, k.pods, k.rest = append(k.nodes[:0], k.last.onNode[:len(st.Nodes)]...), append(k.pods[:0], k.last.podDigests...), k.last.anywhere
	// Equal neighbours in the queue have the same place in it, so that they stay symmetric.
	var previous digest
	place := uint64(0)
	for id, list := range w.Queue() {
		if w.Racing() {
			// A race may take them in any order.
			k.pods[id] = k.tagged(k.pods[id], uint64(list))
			continue
		}
		p := &st.Pods[id]
		apart := p.Nominated != cluster.NoNode || p.Pinned != cluster.NoNode && daemonset.Contends(st, &st.Workloads[p.Owner], p.Template, p.Pinned)
		if own := k.tagged(k.pods[id], uint64(list)); own != previous || apart {
			previous = own
			place++
		}
		k.pods[id] = k.tagged(previous, place)
	}
	if d != nil {
		for _, id := range d.pods {
			was := k.pods[id]
			if k.pods[id] = k.tagged(was, amongOptions); !st.Pods[id].Pending() {
				sum := k.sumFor(&st.Pods[id], k.nodes, &k.rest)
				*sum = plus(minus(*sum, was), k.pods[id])
			}
		}
	}
	for _, id := range k.last.offNode {
		p := &st.Pods[id]
		if p.Node != cluster.NoNode {
			k.link(p.Node, p.Pinned, k.pods[id])
			continue
		}
		k.rest = plus(k.rest, k.pods[id])
		if p.Pinned != cluster.NoNode {
			k.nodes[p.Pinned] = plus(k.nodes[p.Pinned], k.tagged(k.pods[id], pinnedThere))
		}
		if p.Nominated != cluster.NoNode {
			k.nodes[p.Nominated] = plus(k.nodes[p.Nominated], k.tagged(k.pods[id], nominatedThere))
		}
	}
	k.readStorage(st)
	k.readDevices(st)
	for id := range st.Nodes {
		n := &st.Nodes[id]
		class := k.class(n.NodeSpec)
		_, picked := slices.BinarySearch(w.Picked, n.Name)
		k.numbers(class.Hi, class.Lo, k.nodes[id].Hi, k.nodes[id].Lo, uint64(n.UnneededSince), uint64(n.Upgrade)<<2|bit(n.Gone)<<1|bit(picked && k.picked))
		k.buffer = n.Claim.AppendKey(k.buffer)
		if k.nodes[id] = k.sum(); k.spoilNode != nil {
			k.nodes[id] = k.spoilNode(n, k.nodes[id])
		}
		k.zoneOf = append(k.zoneOf[:id], class.zone)
	}
	k.readZones(len(st.Objects(cluster.Volumes)) > 0 || w.RemembersZones())
}

// link ties a pod's node to the other one that it was made for. The pod's affinity shows that one
// to Rego, even to a rule that is blind to names. The pinned node is then symmetric to no other.
func (k *keyer) link(node, pinned cluster.NodeID, pod digest) {
	k.texts(k.world.State.Nodes[pinned].Name)
	pin := k.tagged(pod, pinnedThere)
	k.nodes[node], k.nodes[pinned] = plus(k.nodes[node], k.tagged(pin, 0)), plus(k.nodes[pinned], pin)
}

// readZones digests each zone's nodes, and its name if something in the world holds such names.
func (k *keyer) readZones(named bool) {
	k.zones = append(k.zones[:0], make([]digest, len(k.zoneNames))...)
	for id, n := range k.nodes {
		k.zones[k.zoneOf[id]] = plus(k.zones[k.zoneOf[id]], n)
	}
	for i, nodes := range k.zones {
		if nodes == (digest{}) {
			continue
		}
		if k.numbers(nodes.Hi, nodes.Lo); named {
			k.texts(k.zoneNames[i])
		}
		k.zones[i] = k.sum()
	}
}

// placed is a node's digest together with its zone's.
func (k *keyer) placed(id cluster.NodeID) digest { return plus(k.nodes[id], k.zones[k.zoneOf[id]]) }

// placedPod is a pod's digest together with those of the nodes that it is tied to.
func (k *keyer) placedPod(id cluster.PodID) digest {
	p, d := &k.world.State.Pods[id], k.pods[id]
	if k.ignoresNodes && p.Pinned == cluster.NoNode {
		return d
	}
	for role, node := range []cluster.NodeID{p.Home(), p.Nominated} {
		if node != cluster.NoNode {
			d = plus(k.tagged(d, uint64(role)), k.placed(node))
		}
	}
	return d
}

// state is the key of the world between two transitions or, with d, at that decision.
func (k *keyer) state(d *decision) digest {
	k.read(d)
	var nodes digest
	for _, n := range k.zones {
		nodes = plus(nodes, n)
	}
	k.followWorkloads(k.world.State)
	k.numbers(nodes.Hi, nodes.Lo, k.rest.Hi, k.rest.Lo, k.last.allWorkloads.Hi, k.last.allWorkloads.Lo)
	if d != nil {
		k.texts(d.What)
		k.numbers(uint64(d.series), uint64(d.Kind), uint64(d.Left))
	}
	k.buffer = k.world.AppendKey(k.buffer, k.counters)
	return k.sum()
}

// representatives lists the ranks of those sorted options that are symmetric to no earlier one.
func (k *keyer) representatives(d *decision) (ranks []int) {
	symmetric := d.st == k.world.State
	if symmetric {
		k.read(d)
	}
	seen := map[digest]bool{}
	for rank := range d.count() {
		kind := digest{Lo: uint64(rank)}
		if symmetric && d.nodes != nil {
			kind = k.placed(d.nodes[rank])
		} else if symmetric {
			kind = k.placedPod(d.pods[rank])
		}
		if !seen[kind] {
			seen[kind], ranks = true, append(ranks, rank)
		}
	}
	return ranks
}

// representativeMoves keeps those of some ranks whose move is symmetric to no earlier one. The
// state's key must have just been made.
func (k *keyer) representativeMoves(moves []sim.Move, ranks []int) []int {
	seen := map[digest]bool{}
	return slices.DeleteFunc(ranks, func(rank int) bool {
		m := moves[rank]
		if m.Pod == cluster.NoPod {
			return false
		}
		kind := k.tagged(k.placedPod(m.Pod), uint64(m.Kind))
		symmetric := seen[kind]
		seen[kind] = true
		return symmetric
	})
}

// blindToPodNames is a keyer that is unsound, since it takes no rule to read the names of pods.
func (k *keyer) blindToPodNames() *keyer {
	blind := *k.symmetry
	blind.pods.all, blind.counters = false, false
	return &keyer{symmetry: &blind, userPolicies: k.userPolicies, classes: map[*cluster.NodeSpec]nodeClass{}, objects: k.objects}
}
