package helm

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// IsHook reports whether an object is one of Helm's hooks.
func IsHook(doc *document.Node) bool { return hooksOf(doc) != "" }

func hooksOf(doc *document.Node) string {
	return doc.Get("metadata", "annotations", "helm.sh/hook").Str()
}

func isDroppedHook(doc *document.Node) bool {
	for hook := range strings.SplitSeq(hooksOf(doc), ",") {
		if hook = strings.ToLower(strings.TrimSpace(hook)); !strings.HasPrefix(hook, "test") && !strings.HasSuffix(hook, "-delete") {
			return false
		}
	}
	return true
}

// installRank gives workloads Helm's order: by kind, with other kinds next and hooks last.
func installRank(doc *document.Node) int {
	order := []string{"DaemonSet", "Pod", "ReplicationController", "ReplicaSet", "Deployment", "StatefulSet", "Job", "CronJob"}
	rank := slices.Index(order, doc.Get("kind").Str())
	if rank < 0 {
		rank = len(order)
	}
	if IsHook(doc) {
		rank += len(order) + 1
	}
	return rank
}
