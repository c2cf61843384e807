package gitops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// kind says how to follow the objects of one kind.
type kind struct {
	tool api.Tool
	// fields are those of the spec, to tell typos by.
	fields string
	follow func(*deployer)
	// references lists the objects that follow will look up.
	references func(*deployer) []api.Key
	// last marks a kind that is a leaf, as a rule, and so waits for the others.
	last bool
	// generates marks a kind that makes deployers for any destination.
	generates bool
}

func kindOf(key api.Key) *kind {
	switch key.Kind + "." + key.Group {
	case "Kustomization." + fluxKustomizeGroup:
		return &kind{tool: api.Flux, fields: kustomizationFields, follow: followKustomization, references: kustomizationReferences}
	case "HelmRelease.helm.toolkit.fluxcd.io":
		return &kind{tool: api.Helm, fields: helmReleaseFields, follow: followHelmRelease, references: helmReleaseReferences, last: true}
	case "Application." + argoGroup:
		return &kind{tool: api.ArgoCD, fields: applicationFields, follow: followApplication}
	case "ApplicationSet." + argoGroup:
		return &kind{tool: api.ArgoCD, fields: applicationSetFields, follow: followApplicationSet, generates: true}
	}
	return nil
}

// IsDeployer reports whether an object is of a kind that Expand follows.
func IsDeployer(key api.Key) bool { return kindOf(key) != nil }

// deployer is a Kustomization, a HelmRelease, an Application or an ApplicationSet. While it is
// followed, it writes only to itself.
type deployer struct {
	x      *expansion
	kind   *kind
	object *api.Object
	spec   *document.Node
	// parent deployed it. It is nil for an object that was given.
	parent      *deployer
	destination string
	origin      *api.Origin

	disk.Reader
	objects   []*api.Object
	unchecked []api.Unchecked
	// consulted is a digest of what it depends on beside its Inputs.
	consulted uint64
	// isTrial marks one that is followed only to learn what it reads.
	isTrial          bool
	hasUnknownSource bool
}

type deployerID struct {
	api.Key
	destination string
}

func (x *expansion) newDeployer(o *api.Object, kind *kind, parent *deployer) *deployer {
	d := &deployer{x: x, kind: kind, object: o, parent: parent, origin: &api.Origin{Tool: kind.tool, Name: o.Namespace + "/" + o.Name}}
	tree := manifest.Tree(o).Clone()
	x.unknowns.hideEncrypted(tree)
	d.spec, d.consulted = cmp.Or(tree.Get("spec"), document.At(o.Pos)), xxh3.Hash(o.Raw)
	if d.destination = destinationOf(d.spec); d.destination == inCluster && parent != nil {
		d.destination = parent.destination
	}
	return d
}

func (d *deployer) id() deployerID { return deployerID{d.object.Key, d.destination} }

func (d *deployer) String() string { return describe(d.object.Key) }

func describe(key api.Key) string {
	return key.Kind + " " + document.Shorten(strings.TrimPrefix(key.Namespace+"/"+key.Name, "/"))
}

// owner names the deployer on both sides of a change.
func (d *deployer) owner() string { return fmt.Sprint(d.id(), d.isTrial) }

// chain lists the deployers from the outermost to this one.
func (d *deployer) chain() []*deployer {
	if d == nil {
		return nil
	}
	return append(d.parent.chain(), d)
}

func describeChain(chain []*deployer) string {
	names := make([]string, len(chain))
	for i, d := range chain {
		names[i] = d.String()
	}
	return strings.Join(names, " → ")
}

// deploysItself guesses, by names alone, whether the deployer's file is in the folder that it deploys.
func (d *deployer) deploysItself() bool {
	folder := cmp.Or(d.spec.Get("path"), d.spec.Get("source", "path"))
	if folder == nil {
		return false
	}
	return strings.Contains(filepath.ToSlash(disk.RealPath(d.object.Pos.File)), strings.TrimSuffix(path.Clean("/"+folder.Text), "/")+"/")
}

// lacking counts the objects that the deployer refers to and that are not known yet.
func (d *deployer) lacking() (count int) {
	if d.kind.references != nil {
		for _, key := range d.kind.references(d) {
			if d.x.known[key] == nil {
				count++
			}
		}
	}
	return count
}

func (d *deployer) follow() {
	defer func() {
		// A panic on this goroutine would end the whole run.
		if cause := recover(); cause != nil {
			d.errorf(d.object.Pos, "internal error: %v; this is a fault in sched-test, please report it", cause)
		}
	}()
	d.checkFields(manifest.Tree(d.object), "apiVersion kind metadata operation sops spec status")
	if d.checkFields(d.spec, d.kind.fields); len(d.Errs) == 0 {
		d.kind.follow(d)
	}
	for i := range d.unchecked {
		if d.unchecked[i].Digest == "" {
			d.unchecked[i].Digest = d.digest()
		}
	}
}

// need gives a field that must be written, or reports it and gives nil.
func (d *deployer) need(n *document.Node, key string) *document.Node {
	if field := n.Get(key); field != nil && field.Kind != document.Null {
		return field
	}
	d.errorf(cmp.Or(n, d.spec).KeyPos(), "%s is missing", key)
	return nil
}

// decode fills a Go value from a field, unless that is absent.
func (d *deployer) decode(field *document.Node, into any) {
	if field == nil {
		return
	}
	if err := json.Unmarshal(field.JSON(), into); err != nil {
		d.errorf(field.KeyPos(), "%s does not have the form that it must: %v", field.Key, err)
	}
}

func (d *deployer) errorf(pos diag.Pos, format string, args ...any) {
	d.Errs.Addf(pos, "%s: %s", d, fmt.Sprintf(format, args...))
}

// skip lists something as not checked.
func (d *deployer) skip(pos diag.Pos, reason, remedy string) {
	d.unchecked = append(d.unchecked, api.Unchecked{Key: d.object.Key, Pos: pos, Reason: reason, Remedy: remedy})
}

// digest covers all that the deployer has read, so that a change to any of it counts as touching what is not checked.
func (d *deployer) digest() string { return Digest(d.consulted, d.Inputs) }

// Digest adds to a digest the content of some files, but for pulled charts.
func Digest(digest uint64, files []string) string {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(files))) {
		if text, err := disk.ReadBytes(path); err == nil && !strings.Contains(path, chartstore.FolderName) {
			digest += xxh3.Hash(text) // the order of paths may differ between the sides
		}
	}
	return strconv.FormatUint(digest, 16)
}

func (d *deployer) consult(text []byte) { d.consulted = xxh3.HashSeed(text, d.consulted) }

// lookUp gives an object that the deployer refers to, or nil.
func (d *deployer) lookUp(key api.Key) *document.Node {
	o := d.x.known[key]
	if o == nil {
		return nil
	}
	d.consult(o.Raw)
	return manifest.Tree(o)
}

// add takes in objects that the deployer applies.
func (d *deployer) add(docs []*document.Node, namespace string) {
	for _, doc := range docs {
		d.x.unknowns.hideEncrypted(doc)
		if d.skipIfUnknown(doc) {
			continue
		}
		entries, errs := manifest.DecodeTree(doc, manifest.Options{Namespace: namespace})
		// A placeholder is text, where any field may want a number.
		if i := slices.IndexFunc(errs, func(e *diag.Error) bool { return d.x.unknowns.in(e.Message) != "" }); i >= 0 {
			d.skip(errs[i].Pos, d.x.unknowns.in(errs[i].Message)+" is needed to read "+describeDoc(doc)+", which is left out", unknownRemedy)
			errs = slices.DeleteFunc(errs, func(e *diag.Error) bool { return d.x.unknowns.in(e.Message) != "" })
		}
		d.Errs = append(d.Errs, errs...)
		for _, e := range entries {
			if e.Object != nil {
				e.Object.Origin = d.origin
				d.objects = append(d.objects, e.Object)
			}
		}
	}
}

// build builds a kustomization, less the parts that cannot be had.
func (d *deployer) build(target kustomize.Target) []*document.Node {
	target.Partial = true
	docs, skipped := d.x.Kustomize.Build(&d.Reader, target)
	for _, s := range skipped {
		d.skip(s.Pos, s.Reason, s.Remedy)
	}
	return docs
}

// useRemoteChart points a release at a chart of a Helm repository, or at the copy that --repo names.
func (d *deployer) useRemoteChart(release *helm.Release, ref chartstore.Ref) {
	if folder, named := d.x.Repositories.named(ref.Repository+"/"+ref.Chart, ref.Version); named {
		release.Chart.Path = folder
	} else if folder, named := d.x.Repositories.named(ref.Repository, ""); named && helm.IsChart(filepath.Join(folder, ref.Chart)) {
		release.Chart.Path = filepath.Join(folder, ref.Chart)
	} else {
		release.Remote = ref
	}
}

func (d *deployer) skipMissing(release helm.Release, result helm.Result) {
	for _, ref := range result.Missing {
		d.skip(release.Chart.Pos, chartstore.NotPulled(ref), chartstore.PullRemedy)
	}
}

// checkout gives the folder of a repository, or lists it as not checked. Pinned says that the
// revision is a tag or a commit, which the work tree need not be at.
func (d *deployer) checkout(url *document.Node, revision string, pinned bool) (folder string, found bool) {
	if folder, found = d.x.Repositories.named(url.Text, revision); found {
		return folder, true
	}
	shown := document.Shorten(withoutPassword(url.Text))
	switch {
	case d.isTrial && !pinned && !d.x.Repositories.isRemote(url.Text):
		return d.unknownSource()
	case !d.x.Repositories.isRemote(url.Text):
		d.skip(url.Pos(), "its source "+shown+" is not a remote of this repository", "name a copy of it with --repo "+shown+"=DIR; if it is this repository, DIR is its root")
		d.hasUnknownSource = d.hasUnknownSource || !pinned
	case pinned:
		d.skip(url.Pos(), "its source is pinned to "+document.Shorten(revision)+", which the work tree may differ from", "name a checkout of that revision with --repo '"+shown+"#"+document.Shorten(revision)+"=DIR'")
	default:
		return d.workTree(url.Pos())
	}
	return "", false
}

func (d *deployer) workTree(pos diag.Pos) (folder string, found bool) {
	if folder = d.x.Repositories.root(); folder == "" {
		d.skip(pos, "the base is not in a checkout of its own", "compare with --base-ref, or name a --base in a copy of the whole repository")
	}
	return folder, folder != ""
}

// inside joins a path to a checkout. As for both tools, it cannot lead out of it.
func inside(root, written string) string {
	return filepath.Join(root, filepath.FromSlash(path.Clean("/"+written)))
}
