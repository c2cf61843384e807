package search

import (
	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// checkQuotas requires that a namespace's quotas admit all its new pods at once.
func (s *stepProof) checkQuotas(namespace string) {
	trial := s.room.trial
	for _, o := range s.st.ObjectsIn(cluster.Quotas, namespace) {
		if trial.Object(o.Key) != o {
			trial.PutObject(o)
		}
	}
	if len(trial.ObjectsIn(cluster.Quotas, namespace)) == 0 {
		return
	}
	// What this run was refused is missing from the demand.
	s.work += int64(len(s.st.Workloads)+len(s.batches)) / 8
	for _, workload := range s.st.AllWorkloads() {
		s.meets(quotaTight, workload.Refusal != "" && workload.Namespace == namespace)
	}
	var added []cluster.PodID
	for i := range s.batches {
		b := &s.batches[i]
		if b.pod.Template.Namespace != namespace {
			continue
		}
		// A pod that is made again counts twice, until the first is gone.
		for left := b.count << bit(b.remade); left > 0; left-- {
			if s.work++; left == 1 {
				s.work += int64(len(added))
				s.meets(quotaTight, admission.CheckPodQuota(trial, b.pod.Template) != nil)
			}
			added = append(added, addTrialPod(trial, b.pod.Template, s.st.Workloads[b.top].WorkloadSpec, cluster.NoNode))
		}
	}
	for _, pod := range added {
		trial.RemovePod(pod, cluster.Deleted)
	}
}
