package controlplane

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
)

// runKubelets stands in for the kubelets. A pod is Pending while its image is pulled, Running
// but not ready until its probe passes, and stays ready while it stops.
func (c *cluster) runKubelets() {
	w := c.watch(pods, 0, unfinished)
	defer w.Stop()
	started, stopped := map[types.UID]bool{}, map[types.UID]bool{}
	for {
		select {
		case <-c.ctx.Done():
			return
		case event := <-w.ResultChan():
			switch pod := event.Object.(*corev1.Pod); {
			case pod.Spec.NodeName == "":
			case pod.DeletionTimestamp != nil && !stopped[pod.UID]:
				stopped[pod.UID] = true
				time.AfterFunc(c.upTo(c.slowestStop), func() { c.finishPod(pod) })
			case pod.DeletionTimestamp == nil && !started[pod.UID]:
				started[pod.UID] = true
				go c.startPod(pod)
			}
		}
	}
}

func (c *cluster) startPod(pod *corev1.Pod) {
	for _, progress := range []func(*corev1.PodStatus){
		func(s *corev1.PodStatus) { s.StartTime = new(now()) },
		func(s *corev1.PodStatus) { s.Phase = corev1.PodRunning },
		func(s *corev1.PodStatus) { setReady(s, corev1.ConditionTrue) },
	} {
		c.Lock()
		if current := c.current(pod); current != nil && current.DeletionTimestamp == nil {
			progress(&current.Status)
			c.put(pods, current)
		}
		c.Unlock()
		time.Sleep(c.upTo(c.slowestStart / 2))
	}
}

// finishPod reports that the pod's container was killed, and then deletes the pod for good.
func (c *cluster) finishPod(pod *corev1.Pod) {
	c.Lock()
	if current := c.current(pod); current != nil {
		current.Status.Phase = corev1.PodFailed
		setReady(&current.Status, corev1.ConditionFalse)
		c.put(pods, current)
	}
	c.Unlock()
	time.Sleep(c.latency())
	c.Lock()
	defer c.Unlock()
	// It fails only if a controller has been quicker.
	_ = c.delete(pods, pod.Name, *metav1.NewPreconditionDeleteOptions(string(pod.UID)))
}

// current is a copy of the latest version of a pod, or nil if it is gone.
func (c *cluster) current(pod *corev1.Pod) *corev1.Pod {
	if o := c.objects[key{pods, pod.Name}]; o != nil && o.GetUID() == pod.UID {
		return copyOf(o).(*corev1.Pod)
	}
	return nil
}

func setReady(status *corev1.PodStatus, ready corev1.ConditionStatus) {
	podutil.UpdatePodCondition(status, &corev1.PodCondition{Type: corev1.PodReady, Status: ready})
	_, condition := podutil.GetPodCondition(status, corev1.PodReady)
	condition.LastTransitionTime = condition.LastTransitionTime.Rfc3339Copy()
}
