package cluster

import (
	"encoding/binary"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds that Karpenter reads.
var (
	NodePools      = schema.GroupKind{Group: "karpenter.sh", Kind: "NodePool"}
	EC2NodeClasses = schema.GroupKind{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"}
)

// NodeClaim is what Karpenter remembers of a node that it owns. It is replaced, never changed in
// place. A timer that is not set is Never.
type NodeClaim struct {
	// TemplateHash and ClassHash are those of its NodePool and node class when it was made. A
	// class that was not known then is zero.
	TemplateHash, ClassHash int64 `state:"keyed"`
	// LaunchHash covers the rest of the node class, or is zero while that is not known.
	LaunchHash int64 `state:"keyed"`
	// Launched means that Karpenter made it in this run.
	Launched bool `state:"keyed"`
	// Proposed marks a candidate of the command that awaits its validation.
	Proposed bool `state:"keyed"`

	ExpiresAt, LastPodEvent, NominatedUntil, DriftedSince time.Duration `state:"keyed"`
	// DrainAt is set once the node is marked for deletion. GracePeriod bounds that drain.
	DrainAt, GracePeriod time.Duration `state:"keyed"`
}

// AppendKey adds the claim, if there is one, to a key of the search.
func (c *NodeClaim) AppendKey(key []byte) []byte {
	if c == nil {
		return key
	}
	for _, flag := range []bool{c.Launched, c.Proposed} {
		key = strconv.AppendBool(key, flag)
	}
	key = binary.AppendVarint(binary.AppendVarint(key, c.TemplateHash), c.ClassHash)
	key = binary.AppendVarint(key, c.LaunchHash)
	for _, timer := range []time.Duration{c.ExpiresAt, c.LastPodEvent, c.NominatedUntil, c.DriftedSince, c.DrainAt, c.GracePeriod} {
		key = binary.AppendVarint(key, int64(timer))
	}
	return key
}
