package oracle

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/oracle/apiserver"
	"github.com/schedtest/sched-test/engine/oracle/kube"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

var submissions = flag.Int("submissions", 3000, "compare the admission of this many pods")

// copies is how often each pod is created, so that quotas fill.
const copies = 3

func TestAdmissionAgrees(t *testing.T) {
	unmade, disagreements := script.Mistakes(), 0
	for i := range uint64(*submissions) {
		s := script.GenerateSubmission(*firstSeed + i)
		unmade = slices.DeleteFunc(unmade, func(mistake string) bool { return mistake == s.Mistake })
		if err := compareAdmission(t, s); err != nil {
			t.Errorf("seed %d (mistake: %q): %v\npod: %s\nobjects: %s", *firstSeed+i, s.Mistake, err, encode(s.Pod), encode(s.Objects))
			if disagreements++; disagreements == *tolerance {
				t.FailNow()
			}
		}
	}
	if len(unmade) > 0 {
		t.Errorf("never exercised: %q", unmade)
	}
}

func compareAdmission(t *testing.T, s script.Submission) error {
	server, err := apiserver.New()
	if err != nil {
		t.Fatal(err)
	}
	st := cluster.New()
	for _, object := range s.Objects {
		prepared, err := prepare(object)
		if err := errors.Join(err, server.Put(object)); err != nil {
			return err
		}
		st.PutObject(prepared)
	}
	for n := range copies {
		s.Pod.Name = fmt.Sprintf("web-%d", n)
		theirs, theirRefusal := server.Create(t.Context(), s.Pod)
		ours, ourRefusal := create(st, s.Pod)
		if theirRefusal != nil || ourRefusal != nil {
			return compareRefusals(theirRefusal, ourRefusal, apiserver.Validate(t.Context(), s.Pod))
		}
		if diff := cmp.Diff(schedulingFields(theirs), schedulingFields(ours), cmpopts.EquateEmpty()); diff != "" {
			return fmt.Errorf("the stored pod differs (-kube-apiserver +sched-test):\n%s", diff)
		}
	}
	return nil
}

func prepare(object kube.Object) (*api.Object, error) {
	decoded, problems := manifest.Decode(encode(script.WithKind(object)), diag.Pos{}, false)
	if len(problems) == 0 {
		decoded, problems = admission.Prepare(decoded, nil)
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("%v", problems)
	}
	return decoded, nil
}

func create(st *cluster.State, written *corev1.Pod) (*corev1.Pod, error) {
	object, err := prepare(written)
	if err != nil {
		return nil, err
	}
	pod, err := admission.AdmitPod(st, object.Typed.(*corev1.Pod).DeepCopy(), nil)
	if err != nil {
		return nil, err
	}
	template := st.Intern(pod)
	if err := admission.CheckPodQuota(st, template); err != nil {
		return nil, err
	}
	owner := st.PutWorkload(&cluster.WorkloadSpec{Object: object, ControllerKind: cluster.BarePod}, cluster.NoWorkload)
	st.AddPod(st.NewPod(written.Name, template, owner))
	return pod, nil
}

var forbiddenPrefix = regexp.MustCompile(`^pods "[^"]*" is forbidden: `)

// compareRefusals wants admission's refusals word for word, and those of validation to share an error. Ours
// validates a manifest before it admits a pod, so of a refusal and an error as written it may give either.
func compareRefusals(theirs, ours, asWritten error) error {
	if theirs != nil && ours != nil {
		if slices.Equal(clauses(theirs), clauses(ours)) || sharesError(theirs, ours) || sharesError(asWritten, ours) {
			return nil
		}
	}
	return errors.New(fmt.Sprint("refusals differ\n  kube-apiserver: ", theirs, "\n  sched-test:     ", ours))
}

// clauses are sorted, since LimitRanger lists its objections in map order.
func clauses(refusal error) []string {
	text := strings.Trim(forbiddenPrefix.ReplaceAllString(refusal.Error(), ""), "[]")
	return slices.Sorted(strings.SplitSeq(text, ", "))
}

// sharesError goes by an error's field or by its words, since some of kube-apiserver's paths name no real field.
func sharesError(theirs, ours error) bool {
	var status *apierrors.StatusError
	return apierrors.IsInvalid(theirs) && errors.As(theirs, &status) && slices.ContainsFunc(status.ErrStatus.Details.Causes, func(c metav1.StatusCause) bool {
		return strings.Contains(ours.Error(), c.Field) || strings.Contains(ours.Error(), c.Message)
	})
}

// schedulingFields leaves out the fields that have defaults with no bearing on placement.
func schedulingFields(pod *corev1.Pod) corev1.PodTemplateSpec {
	containers := func(all []corev1.Container) (kept []corev1.Container) {
		for _, c := range all {
			kept = append(kept, corev1.Container{Name: c.Name, Resources: c.Resources, Ports: c.Ports, RestartPolicy: c.RestartPolicy})
		}
		return kept
	}
	s := pod.Spec
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: corev1.PodSpec{
		Containers: containers(s.Containers), InitContainers: containers(s.InitContainers), Resources: s.Resources, Overhead: s.Overhead,
		NodeSelector: s.NodeSelector, Affinity: s.Affinity, Tolerations: s.Tolerations, TopologySpreadConstraints: s.TopologySpreadConstraints,
		Priority: s.Priority, PriorityClassName: s.PriorityClassName, PreemptionPolicy: s.PreemptionPolicy, SchedulerName: s.SchedulerName,
	}}
}
