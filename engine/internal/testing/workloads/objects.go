package workloads

import (
	"bytes"
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

const diskDriver = "disk.example.com"

// manifest is an object that is written with its apiVersion and kind.
type manifest struct{ runtime.Object }

func (m manifest) MarshalJSON() ([]byte, error) {
	kinds, _, err := scheme.Scheme.ObjectKinds(m.Object)
	if err != nil {
		return nil, err
	}
	m.GetObjectKind().SetGroupVersionKind(kinds[0])
	return json.Marshal(m.Object)
}

// writeObjects writes each on a line of its own, as `sched-test snapshot` does.
func writeObjects(path string, objects []runtime.Object) error {
	var text bytes.Buffer
	for _, o := range objects {
		text.WriteString("---\n")
		if err := json.NewEncoder(&text).Encode(manifest{o}); err != nil {
			return err
		}
	}
	return writeFile(path, text.Bytes())
}

func priorityClass(name string, value int32) manifest {
	return manifest{&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}}
}

func storageClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Provisioner: diskDriver, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
}

func podTemplate(app string, millicores int) corev1.PodTemplateSpec {
	requests := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse(fmt.Sprint(millicores, "m")), corev1.ResourceMemory: resource.MustParse(fmt.Sprint(2*millicores, "Mi")),
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selectApp(app).MatchLabels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: app + ":1", Resources: corev1.ResourceRequirements{Requests: requests}}}},
	}
}

// statefulSet has three replicas, each with a claim.
func statefulSet(meta metav1.ObjectMeta, millicores int) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		Replicas: new(int32(3)), ServiceName: meta.Name, Selector: selectApp(meta.Name), Template: podTemplate(meta.Name, millicores),
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, StorageClassName: &storageClass().Name,
			Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("20Gi")}},
		}}},
	}}
}
