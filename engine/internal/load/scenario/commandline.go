package scenario

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// SourceOptions say how to read sources that a command line names.
type SourceOptions struct {
	Live      bool
	Namespace string
	// Release and Values are for each chart among the sources.
	Release string
	Values  []string
	// MayLackCharts lets them go unused.
	MayLackCharts bool
	// Kubernetes, unless it is nil, overrides the version that the sources tell.
	Kubernetes *kubeversion.Version
	// Stdin is read for the source "-".
	Stdin io.Reader
}

// ReadSources reads sources into a Scenario's Start, and takes in the Cluster files among live ones.
func ReadSources(sources []string, o SourceOptions) (*Scenario, diag.List) {
	l, s := &loader{override: o.Kubernetes}, &Scenario{}
	if o.Kubernetes != nil {
		l.Kubernetes = *o.Kubernetes
	}
	l.Release = o.Release
	for _, file := range o.Values {
		l.Values = append(l.Values, Path{Path: file})
	}
	options := manifest.Options{Live: o.Live, Namespace: o.Namespace}
	for _, source := range sources {
		l.addSource(s, diag.Pos{}, source, options, func() []manifest.Entry {
			if source == "-" && o.Stdin != nil {
				return l.Stdin(o.Stdin, options)
			}
			if info, err := os.Stat(source); err == nil && info.Mode().Type() == fs.ModeNamedPipe {
				return l.Pipe(Path{Path: source}, options)
			}
			return l.Read(Path{Path: filepath.Clean(source)}, options)
		})
	}
	switch named := strings.Join(sources, ", "); {
	case o.MayLackCharts || len(sources) == 0 || l.Charts > 0 || len(l.Errs) > 0:
	case len(o.Values) > 0:
		l.Errs.Addf(diag.Pos{}, "values files are for Helm charts, and there is none in %s", named)
	case o.Release != "":
		l.Errs.Addf(diag.Pos{}, "a release is of a Helm chart, and there is none in %s", named)
	}
	return s, l.finish(s)
}
