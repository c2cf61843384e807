package advice

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/words"
)

// refusals pair the words of the API server and the kubelet with what to try. The first that matches counts.
var refusals = []struct {
	pattern *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile(`failed quota: (\S+): must specify (.*)`), "set what the ResourceQuota $1 counts ($2), or add a LimitRange with defaults"},
	{regexp.MustCompile(`no PriorityClass with name (\S+)`), "add the PriorityClass $1 to the manifests or the cluster"},
	{regexp.MustCompile(`RuntimeClass "([^"]+)" not found`), "add the RuntimeClass $1 to the manifests or the cluster"},
	{regexp.MustCompile(`maximum (\S+) usage per (\w+) is (\S+), but (\w+) is ([\w.]+)`), "lower the $1 $4 from $5 to $3, which is the LimitRange's maximum per $2"},
	{regexp.MustCompile(`minimum (\S+) usage per (\w+) is (\S+), but (\w+) is ([\w.]+)`), "raise the $1 $4 from $5 to $3, which is the LimitRange's minimum per $2"},
	{regexp.MustCompile(`(\w+) (\S+) usage per (\w+) is (\S+)\. +No (\w+) is specified`), "set a $2 $5 within the LimitRange's $1 of $4 per $3"},
	{regexp.MustCompile(`(\S+) max limit to request ratio per \w+ is ([\w.]+)`), "set a $1 limit of at most $2 times the request, as the LimitRange demands"},
	{regexp.MustCompile(`violates PodSecurity "([^":]+)`), "change what the refusal lists, or relax the namespace's label pod-security.kubernetes.io/enforce from $1"},
	{regexp.MustCompile(`kubelet of (\S+): PodOSNotSupported`), "add a nodeSelector on kubernetes.io/os that agrees with spec.os"},
	{regexp.MustCompile(`kubelet of (\S+):|its nodeName is "([^"]+)"`), "remove nodeName: $1$2, so that the scheduler picks a node"},
}

var exceededQuota = regexp.MustCompile(`exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)`)

// ForRefusal says what to try against the refusal of a pod, of which some number are missing. It may be empty.
func ForRefusal(refusal string, missing int) string {
	if found := exceededQuota.FindStringSubmatch(refusal); found != nil {
		return raiseQuota(found[1], amounts(found[2]), amounts(found[3]), amounts(found[4]), missing)
	}
	for _, r := range refusals {
		if found := r.pattern.FindStringSubmatchIndex(refusal); found != nil {
			return string(r.pattern.ExpandString(nil, r.fix, refusal, found))
		}
	}
	return ""
}

// amounts reads a list as the quota plugin writes it: "pods=3,requests.cpu=2".
func amounts(list string) map[string]resource.Quantity {
	all := map[string]resource.Quantity{}
	for entry := range strings.SplitSeq(list, ",") {
		name, text, _ := strings.Cut(entry, "=")
		if amount, err := resource.ParseQuantity(text); err == nil {
			all[name] = amount
		}
	}
	return all
}

func raiseQuota(quota string, requested, used, hard map[string]resource.Quantity, missing int) string {
	var raises []string
	for _, name := range slices.Sorted(maps.Keys(hard)) {
		needed, limit := requested[name], hard[name]
		needed.Mul(int64(missing))
		needed.Add(used[name])
		raises = append(raises, fmt.Sprintf("%s from %s to %s", name, &limit, &needed))
	}
	return fmt.Sprintf("for %s, raise %s in the ResourceQuota %s", words.Count(missing, "more pod"), strings.Join(raises, " and "), quota)
}
