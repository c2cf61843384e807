package admission

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func has(list corev1.ResourceList, name corev1.ResourceName) bool {
	_, found := list[name]
	return found
}

func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	names := make([]corev1.ResourceName, 0, len(list))
	for name := range list {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func only(list corev1.ResourceList, keep func(corev1.ResourceName) bool) corev1.ResourceList {
	kept := maps.Clone(list)
	maps.DeleteFunc(kept, func(name corev1.ResourceName, _ resource.Quantity) bool { return !keep(name) })
	return kept
}

// fillIn copies the amounts that a list lacks. It makes a new list for that, since objects share theirs.
func fillIn(list *corev1.ResourceList, from corev1.ResourceList) {
	for name, amount := range from {
		if !has(*list, name) {
			longer := corev1.ResourceList{name: amount.DeepCopy()}
			maps.Copy(longer, *list)
			*list = longer
		}
	}
}

// roundUp rounds to thousandths, the finest amount that the API stores. Like fillIn, it makes a new list.
func roundUp(list *corev1.ResourceList) {
	for name, amount := range *list {
		if !amount.RoundUp(resource.Milli) {
			*list = maps.Clone(*list)
			(*list)[name] = amount
		}
	}
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isNative(name corev1.ResourceName) bool {
	return !strings.Contains(string(name), "/") || strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func isExtended(name corev1.ResourceName) bool {
	return !isNative(name) && !strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix)
}

func allowsOvercommit(name corev1.ResourceName) bool { return isNative(name) && !isHugePages(name) }
