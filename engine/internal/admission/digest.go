package admission

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// digestAnnotation is ORIGINAL-STRIPPED on a template in a snapshot: while the template still hashes
// to STRIPPED, it stands for the one that hashed to ORIGINAL. Snapshots are kept for years, so
// neither this nor the hash may change.
const digestAnnotation = "sched-test/digest"

// generatedLabels are those that controllers and the server add to a template.
var generatedLabels = []string{
	"pod-template-hash", "rollouts-pod-template-hash", "controller-uid", "job-name", batchv1.ControllerUidLabel, batchv1.JobNameLabel,
}

// TemplateDigest identifies a defaulted template. It is the same for a manifest, for the object
// that a server made of it, for that object's ReplicaSet, and for either in a snapshot.
func TemplateDigest(t *corev1.PodTemplateSpec) uint64 {
	content := hashTemplate(t)
	seal, sealed := t.Annotations[digestAnnotation]
	if !sealed {
		return content
	}
	original, stripped, _ := strings.Cut(seal, "-")
	if digest, err := strconv.ParseUint(original, 16, 64); err == nil && stripped == hexadecimal(content) {
		return digest
	}
	return hash(fmt.Append(nil, seal, content))
}

// SameTemplate is a quick way to tell that two templates have one digest. It may miss that they do.
func SameTemplate(a, b *corev1.PodTemplateSpec) bool {
	return hasLabelsOf(a, b) && hasLabelsOf(b, a) && maps.Equal(a.Annotations, b.Annotations) && reflect.DeepEqual(&a.Spec, &b.Spec)
}

func hasLabelsOf(a, b *corev1.PodTemplateSpec) bool {
	for key, want := range b.Labels {
		if got, has := a.Labels[key]; (!has || got != want) && !slices.Contains(generatedLabels, key) {
			return false
		}
	}
	return true
}

// Seal makes a stripped template stand for the original, as far as TemplateDigest goes.
func Seal(stripped, original *corev1.PodTemplateSpec) {
	seal := hexadecimal(TemplateDigest(defaulted(original))) + "-" + hexadecimal(hashTemplate(defaulted(stripped)))
	metav1.SetMetaDataAnnotation(&stripped.ObjectMeta, digestAnnotation, seal)
}

func defaulted(t *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	t = t.DeepCopy()
	defaultPodSpec(&t.Spec)
	return t
}

func hexadecimal(digest uint64) string { return fmt.Sprintf("%016x", digest) }

// templateHasher has the room in which one template after another is brought into a plain form.
type templateHasher struct {
	plain      corev1.PodTemplateSpec
	containers []corev1.Container
	amounts    []corev1.ResourceList
	content    bytes.Buffer
}

var templateHashers = sync.Pool{New: func() any { return new(templateHasher) }}

func hashTemplate(t *corev1.PodTemplateSpec) uint64 {
	h := templateHashers.Get().(*templateHasher)
	defer templateHashers.Put(h)
	h.plain.Labels, h.plain.Annotations = without(t.Labels, generatedLabels...), without(t.Annotations, digestAnnotation)
	h.containers = append(append(h.containers[:0], t.Spec.Containers...), t.Spec.InitContainers...)
	for i := range h.containers {
		r := &h.containers[i].Resources
		r.Requests, r.Limits = h.inDecimal(2*i, r.Requests), h.inDecimal(2*i+1, r.Limits)
	}
	h.plain.Spec = t.Spec
	if count := len(t.Spec.Containers); count > 0 {
		h.plain.Spec.Containers = h.containers[:count]
	}
	h.plain.Spec.InitContainers = h.containers[len(t.Spec.Containers):]
	// JSON leaves out the fields that later versions of the API add, which protobuf does not.
	// It fails on nothing that a template can hold.
	h.content.Reset()
	_ = json.NewEncoder(&h.content).Encode(&h.plain)
	return hash(bytes.TrimSuffix(h.content.Bytes(), []byte("\n")))
}

func without(all map[string]string, keys ...string) map[string]string {
	kept := all
	for _, key := range keys {
		if _, found := kept[key]; found {
			kept = maps.Clone(kept)
			delete(kept, key)
		}
	}
	return kept
}

// inDecimal makes 1Gi and 1073741824 the same text, in the hasher's list of that index.
func (h *templateHasher) inDecimal(index int, list corev1.ResourceList) corev1.ResourceList {
	if index == len(h.amounts) {
		h.amounts = append(h.amounts, corev1.ResourceList{})
	}
	respelt := h.amounts[index]
	clear(respelt)
	for name, amount := range list {
		// Adding to zero forgets the spelling, and takes the format of what is added.
		var sum resource.Quantity
		amount.Format = resource.DecimalSI
		sum.Add(amount)
		respelt[name] = sum
	}
	return respelt
}

// hash is one-way, since templates hold secrets.
func hash(content []byte) uint64 {
	sum := sha256.Sum256(content)
	return binary.BigEndian.Uint64(sum[:])
}
