package scheduler

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// A node scores nothing up to the first size, and in full from the second for each image.
const (
	smallImages = 23 << 20
	largeImage  = 1000 << 20
)

var imageLocalityPlugin = registration{name: "ImageLocality", extends: atScore, factory: factoryFunc(newImageLocality)}

// imageLocality favours nodes that have the pod's images (imagelocality/image_locality.go, Score).
type imageLocality struct {
	f     *framework
	names []string
	// full is the size from which a node scores in full.
	full int64
	// held is by node, or empty if no node scores: the images' sizes, each scaled by the share of nodes that have it.
	held []int64
	// highest is at least the score of any node.
	highest int64
}

func newImageLocality(f *framework) extensions {
	pl, spec := &imageLocality{f: f}, &f.template.Pod.Spec
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			pl.names = append(pl.names, tagged(containers[i].Image))
		}
	}
	pl.full = largeImage * int64(len(pl.names))
	for i := range spec.Volumes {
		if source := spec.Volumes[i].Image; source != nil && f.s.has(kubeversion.ImageVolumeLocality) {
			pl.names = append(pl.names, tagged(source.Reference))
		}
	}
	if f.s.has(kubeversion.ImageVolumeThreshold) {
		pl.full = largeImage * int64(len(pl.names))
	}
	return extensions{score: pl, nodes: pl, reads: onlyTheNode, bound: pl}
}

func tagged(name string) string {
	if strings.LastIndex(name, ":") > strings.LastIndex(name, "/") {
		return name
	}
	return name + ":latest"
}

func (pl *imageLocality) nodesChanged() {
	nodes := pl.f.s.nodes
	index, all := *nodeIndexOf[imageIndex](nodes), int64(0)
	for _, name := range pl.names {
		all += max(0, scaledSize(index[name], nodes.count))
	}
	if pl.held, pl.highest = pl.held[:0], pl.scoreOf(all); pl.highest == 0 {
		return
	}
	pl.held, pl.f.bulky = zeroed(pl.held, len(nodes.specs)), true
	for _, name := range pl.names {
		size := scaledSize(index[name], nodes.count)
		for _, c := range index[name] {
			pl.held[c.node] += size
		}
	}
}

// scaledSize goes by the size that the first node gives.
func scaledSize(copies []imageCopy, nodes int) int64 {
	if len(copies) == 0 {
		return 0
	}
	return int64(float64(copies[0].size) * (float64(len(copies)) / float64(nodes)))
}

func (pl *imageLocality) Score(n *nodeInfo) int64 {
	if len(pl.held) == 0 {
		return 0
	}
	return pl.scoreOf(pl.held[n.id])
}

func (pl *imageLocality) scoreOf(held int64) int64 {
	if held <= smallImages {
		return 0
	}
	return maxScore * (min(held, pl.full) - smallImages) / (pl.full - smallImages)
}

func (pl *imageLocality) highestScore(*sizeRange, *loadRange) int64 { return pl.highest }

func (pl *imageLocality) readsOnlyLoads() bool { return pl.highest == 0 }

// imageIndex has the copies of each image, in the order of their nodes.
type imageIndex map[string][]imageCopy

type imageCopy struct {
	node cluster.NodeID
	size int64
}

func (x *imageIndex) nodeChanged(node cluster.NodeID, was, now *cluster.NodeSpec) {
	if sameImages(was, now) {
		return
	}
	if *x == nil {
		*x = imageIndex{}
	}
	index, byNode := *x, func(c imageCopy, node cluster.NodeID) int { return cmp.Compare(c.node, node) }
	for _, image := range imagesOn(was) {
		for _, name := range image.Names {
			if i, found := slices.BinarySearchFunc(index[name], node, byNode); found {
				index[name] = slices.Delete(index[name], i, i+1)
			}
		}
	}
	for _, image := range imagesOn(now) {
		for _, name := range image.Names {
			if i, found := slices.BinarySearchFunc(index[name], node, byNode); !found {
				index[name] = slices.Insert(index[name], i, imageCopy{node, image.SizeBytes})
			}
		}
	}
}

func imagesOn(spec *cluster.NodeSpec) []corev1.ContainerImage {
	if spec == nil {
		return nil
	}
	return spec.Object.Status.Images
}

func sameImages(a, b *cluster.NodeSpec) bool {
	return slices.EqualFunc(imagesOn(a), imagesOn(b), func(x, y corev1.ContainerImage) bool {
		return x.SizeBytes == y.SizeBytes && slices.Equal(x.Names, y.Names)
	})
}
