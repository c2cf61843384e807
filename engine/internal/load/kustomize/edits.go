package kustomize

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Transform applies the edits of a kustomization to objects that are in no file, as a post-renderer does.
func (b *Builder) Transform(r *disk.Reader, id string, docs []*document.Node, edit func(*types.Kustomization), edits *document.Node) []*document.Node {
	if len(docs) == 0 {
		return nil
	}
	transformed, _ := b.Build(r, Target{Folder: disk.Path{Pos: edits.Pos(), Path: "/"}, ID: id, Artifact: map[string]string{}, Docs: docs, Edit: edit, Edits: edits})
	return transformed
}

// SetImage overrides the parts of an image that it names.
func SetImage(k *types.Kustomization, image types.Image) {
	i := slices.IndexFunc(k.Images, func(other types.Image) bool { return other.Name == image.Name })
	if i < 0 {
		k.Images = append(k.Images, image)
		return
	}
	k.Images[i].NewName = cmp.Or(image.NewName, k.Images[i].NewName)
	if image.NewTag != "" || image.Digest != "" {
		k.Images[i].NewTag, k.Images[i].Digest = image.NewTag, image.Digest
	}
}
