package expect

import (
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

var insufficient = regexp.MustCompile(`Insufficient (\S+)[,.]( |$)`)

// shortages sets what a pending pod asks for against the most that a node which admits it has left.
func (v *evaluator) shortages(pod cluster.PodID, message string) []string {
	var why []string
	p := &v.Pods[pod]
	admitting := admits(p.Template.Pod)
	for _, found := range insufficient.FindAllStringSubmatch(message, -1) {
		name := corev1.ResourceName(found[1])
		var roomiest *cluster.Node
		free := func(n *cluster.Node) int64 { return max(0, n.Allocatable.Of(name)-n.Requested.Of(name)) }
		for id, n := range v.AllNodes() {
			if (p.Pinned == cluster.NoNode || p.Pinned == id) && (roomiest == nil || free(n) > free(roomiest)) && admitting(n) {
				roomiest = n
			}
		}
		if asked := p.Template.Requests.Of(name); roomiest != nil && free(roomiest) < asked {
			why = append(why, fmt.Sprintf("%s asks for %s of %s; the most that is free is %s, of %s on %s", v.podName(pod),
				cluster.Quantity(name, asked), name, cluster.Quantity(name, free(roomiest)), cluster.Quantity(name, roomiest.Allocatable.Of(name)), roomiest.Name))
		}
	}
	return why
}
