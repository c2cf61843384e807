package scheduler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const reasonVolumeZone = "node(s) had no available volume zone"

var volumeZonePlugin = registration{name: "VolumeZone", extends: filtering, factory: factoryFunc(newVolumeZone)}

// volumeZone reads the zone and region labels of bound volumes (volumezone/volume_zone.go, Filter).
type volumeZone struct {
	f         *framework
	zones     []zoneRule
	rejection string
}

func newVolumeZone(f *framework) extensions {
	if !hasStorage(f.template.Pod) {
		return extensions{}
	}
	pl := &volumeZone{f: f}
	return extensions{preFilter: pl, filter: pl, reads: onlyItsDistinctions, distinguisher: pl, victims: neitherHasStorage}
}

// zoneLabel is a label of volumes, and the one that stands in for it on a node that lacks it.
type zoneLabel struct{ key, fallback string }

var zoneLabels = []zoneLabel{
	{corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone},
	{corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion},
	{corev1.LabelTopologyZone, corev1.LabelTopologyZone},
	{corev1.LabelTopologyRegion, corev1.LabelTopologyRegion},
}

type zoneRule struct {
	zoneLabel
	values []string
}

func (pl *volumeZone) PreFilter(pod *cluster.Pod) preFilterResult {
	pl.zones, pl.rejection = pl.zones[:0], ""
	for _, use := range claimsOf(pl.f.s.st, pod) {
		if !use.ephemeral && pl.rejection == "" {
			pl.rejection = pl.readZonesOf(use)
		}
	}
	return preFilterResult{rejection: pl.rejection}
}

func (pl *volumeZone) readZonesOf(use claimUse) (rejection string) {
	if use.claim == nil {
		return notFound("persistentvolumeclaim", use.name)
	}
	if use.claim.Spec.VolumeName == "" {
		switch name, class := volume.GetPersistentVolumeClaimClass(use.claim), classOf(pl.f.s.st, use.claim); {
		case name == "":
			return "PersistentVolumeClaim had no pv name and storageClass name"
		case class == nil:
			return notFound("storageclass.storage.k8s.io", name)
		case !waitsForConsumer(class):
			return "PersistentVolume had no name"
		}
		return ""
	}
	pv := volumeNamed(pl.f.s.st, use.claim.Spec.VolumeName)
	if pv == nil {
		return notFound("persistentvolume", use.claim.Spec.VolumeName)
	}
	for _, l := range zoneLabels {
		// A label that is missing or malformed sets no rule.
		if values := strings.Split(pv.Labels[l.key], "__"); !slices.Contains(values, "") {
			pl.zones = append(pl.zones, zoneRule{l, values})
		}
	}
	return ""
}

func (pl *volumeZone) distinguish() bool {
	for _, rule := range pl.zones {
		if slices.ContainsFunc(zoneLabels, func(l zoneLabel) bool { return !pl.f.distinguishByLabel(l.key, rule.values) }) {
			return false
		}
	}
	return true
}

func (pl *volumeZone) Filter(n *nodeInfo) code {
	if pl.rejection != "" {
		return n.reject(unresolvable, pl.rejection)
	}
	labels := n.node.Object.Labels
	if len(pl.zones) == 0 || !slices.ContainsFunc(zoneLabels, func(l zoneLabel) bool { _, has := labels[l.key]; return has }) {
		return success
	}
	for _, rule := range pl.zones {
		value, has := labels[rule.key]
		if !has {
			value = labels[rule.fallback]
		}
		if !slices.Contains(rule.values, value) {
			return n.reject(unresolvable, reasonVolumeZone)
		}
	}
	return success
}
