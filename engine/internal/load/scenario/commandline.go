package scenario

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/gitops"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// ReadCluster reads the sources that a command line names for a cluster, and takes in the Cluster files among them.
func ReadCluster(sources []string, stdin io.Reader, settings Settings) (*Scenario, diag.List) {
	l := &loader{Settings: settings}
	var first *Scenario
	s := l.withVersion(func(*kubeversion.Version) *Scenario {
		if first == nil || !slices.ContainsFunc(sources, isStream) {
			first = &Scenario{}
			l.readNamed(first, sources, stdin, manifest.Options{Live: true})
		}
		return first
	}, ".")
	return s, l.finish(s)
}

// Change is the manifests that a command line names, and those of their base.
type Change struct {
	Settings
	Namespace string
	// Release and Set are for each chart that is named by its path.
	Release string
	Set     []string
	// APIVersions are for every chart.
	APIVersions []string
	// Stdin is read for the source "-".
	Stdin io.Reader
	Head  Manifests
	// Base is nil if there is none.
	Base *Manifests
}

// Manifests are those of one side of a change.
type Manifests struct {
	Sources []string
	// Values are files for each chart that is named by its path.
	Values []string
	// Cluster is what they are applied to, or nil.
	Cluster *Scenario
	// Root is the folder of a base's whole repository, if that is known.
	Root string
}

// Side has all that could be read of some Manifests, in its Start.
type Side struct {
	*Scenario
	Errs diag.List
}

// Read reads the base first, since a release that it has is upgraded, or else not rendered again.
func (c Change) Read() (head, base Side) {
	l := &loader{Settings: c.Settings}
	renderers := l.begin(nil, c.Head.Sources...)
	if c.Base != nil {
		before := renderers
		renderers = before.Next()
		before.Repositories = before.Repositories.AtBase(c.Base.Root, c.Base.Sources)
		base = c.readSide(&loader{Settings: c.Settings}, before, *c.Base)
	}
	renderers.MayLackDestination = false
	head = c.readSide(l, renderers, c.Head)
	if len(head.Errs) == 0 && l.Charts == 0 && len(c.Head.Sources) > 0 {
		head.Errs = c.unusedFlags()
	}
	if c.Base != nil {
		head.Unchecked = append(head.Unchecked, unknownUpgrades(head, base)...)
	}
	return head, base
}

func (c Change) readSide(l *loader, renderers *gitops.Expander, m Manifests) Side {
	s := &Scenario{}
	if m.Cluster != nil {
		s.Kubernetes, l.objects = m.Cluster.Kubernetes, Objects(m.Cluster.Start)
	}
	renderers.Helm.Cluster = helm.Cluster{Kubernetes: s.Kubernetes, APIVersions: c.APIVersions}.With(l.objects)
	l.Use(renderers)
	l.Defaults = helm.Release{Name: c.Release, OnlyIfChanged: true}
	for _, file := range m.Values {
		l.Defaults.Values = append(l.Defaults.Values, helm.File(Path{Path: file}))
	}
	for _, assignment := range c.Set {
		key, text, assigns := strings.Cut(assignment, "=")
		if l.Defaults.Values = append(l.Defaults.Values, helm.Set(key, text, nil)); !assigns {
			l.Errs.Addf(diag.Pos{}, "--set takes KEY=VALUE, not %q", document.Shorten(assignment))
		}
	}
	l.readNamed(s, m.Sources, c.Stdin, manifest.Options{Namespace: c.Namespace})
	l.follow(s)
	s.Unchecked = l.Unchecked
	return Side{s, l.finish(s)}
}

// unusedFlags is for manifests that have no chart. The base may have none: the change may add it.
func (c Change) unusedFlags() (errs diag.List) {
	switch named := strings.Join(c.Head.Sources, ", "); {
	case len(c.Head.Values) > 0:
		errs.Addf(diag.Pos{}, "values files are for Helm charts, and there is none in %s", named)
	case len(c.Set) > 0:
		errs.Addf(diag.Pos{}, "--set is for Helm charts, and there is none in %s", named)
	case c.Release != "":
		errs.Addf(diag.Pos{}, "a release is of a Helm chart, and there is none in %s", named)
	}
	return errs
}

// unknownUpgrades lists what could be read only after the change. It looks new, so no rollout is simulated.
func unknownUpgrades(head, base Side) (unchecked []api.Unchecked) {
	objects := Objects(head.Start)
	for _, before := range base.Unchecked {
		about := func(u api.Unchecked) bool { return u.Key == before.Key }
		i := slices.IndexFunc(objects, func(o *api.Object) bool { return o.Key == before.Key })
		if i < 0 || slices.ContainsFunc(head.Unchecked, about) || slices.ContainsFunc(unchecked, about) {
			continue
		}
		if before.Remedy == chartstore.PullRemedy {
			before.Remedy = "run `sched-test pull --base-ref REV` on the same paths"
		}
		unchecked = append(unchecked, api.Unchecked{
			Key: before.Key, Pos: objects[i].Pos, Remedy: before.Remedy, Digest: "upgrade",
			Reason: "how it rolls out from the base is not known, since there " + before.Reason,
		})
	}
	return unchecked
}

// isStream reports a source that can be read only once.
func isStream(source string) bool {
	info, err := os.Stat(source)
	return source == "-" || err == nil && info.Mode().Type() == fs.ModeNamedPipe
}

func (l *loader) readNamed(s *Scenario, sources []string, stdin io.Reader, o manifest.Options) {
	for _, source := range sources {
		l.addSource(s, diag.Pos{}, source, o, func() []manifest.Entry {
			switch {
			case source == "-" && stdin != nil:
				return l.Stdin(stdin, o)
			case source != "-" && isStream(source):
				return l.Pipe(Path{Path: source}, o)
			}
			return l.Read(Path{Path: filepath.Clean(source)}, o)
		})
	}
}
