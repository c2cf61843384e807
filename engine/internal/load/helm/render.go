package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// rendering makes one revision of a release.
type rendering struct {
	Release
	chart            *chart
	cluster          Cluster
	defaults, values map[string]any
	previous         *revision
	digest           uint64

	// lookupMissed says that a template looked for an object that is not known.
	lookupMissed bool
	// askedAPIs has the custom APIs that the template which failed asks about.
	askedAPIs []string
	missing   []chartstore.Ref
}

func (j *rendering) isUpgrade() bool {
	return !j.Template && (j.previous != nil || j.cluster.releases[j.id()])
}

// run gives nil if it reports an error, or lacks charts.
func (j *rendering) run(r *disk.Reader) (*revision, []chartstore.Ref) {
	next := &revision{number: 1, chart: j.chart.name, digest: j.digest}
	if j.previous != nil {
		next.number = j.previous.number + 1
	} else if j.isUpgrade() {
		next.number = 2
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var texts map[string]string
	var failure error
	err := limits.Guard(func() { texts, failure = j.renderDespiteGaps(ctx, next.number) })
	switch {
	case err != nil:
		r.Errs.Addf(j.Chart.Pos, "rendering the chart %s %v", j.chart.shown, err)
		return nil, nil
	case failure != nil:
		r.Errs = append(r.Errs, j.locate(failure))
		return nil, nil
	case len(j.missing) > 0:
		return nil, j.missing
	}
	errCount := len(r.Errs)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if _, relative, _ := strings.Cut(name, "/"); !strings.HasSuffix(name, "NOTES.txt") {
			docs, errs := document.ParseRendered([]byte(gluedSeparator.ReplaceAllString(texts[name], "---\n$1")), j.chart.start(relative, j.Chart.Pos))
			r.Errs, next.templates = append(r.Errs, errs...), append(next.templates, renderedTemplate{relative, docs})
		}
	}
	if len(r.Errs) > errCount {
		return nil, nil
	}
	return next, nil
}

// renderDespiteGaps tries again where a chart fails for want of something that only the real cluster may have.
func (j *rendering) renderDespiteGaps(ctx context.Context, number int) (map[string]string, error) {
	upgrade := j.isUpgrade()
	texts, failure := j.render(ctx, number, upgrade)
	if failure != nil && upgrade && j.previous == nil && j.lookupMissed {
		// Many charts refuse an upgrade unless they find their Secret.
		upgrade = false
		texts, failure = j.render(ctx, number, upgrade)
	}
	if failure == nil {
		return texts, nil
	}
	given := j.APIVersions
	for _, api := range j.askedAPIs {
		j.APIVersions = append(slices.Clone(given), api)
		if texts, err := j.render(ctx, number, upgrade); err == nil && j.AssumeAPI {
			return texts, nil
		} else if err == nil {
			return nil, fmt.Errorf("%w; if the cluster serves %s, say so with --api-versions or apiVersions", failure, api)
		}
	}
	return nil, failure
}

// gluedSeparator is what {{- leaves when it trims the line break after ---. Helm splits there too.
var gluedSeparator = regexp.MustCompile(`(?m)^--- *([a-zA-Z#])`)

// render follows renderResources in Helm's pkg/action.
func (j *rendering) render(ctx context.Context, number int, upgrade bool) (map[string]string, error) {
	absent := map[*helmchart.Dependency]absentDependency{}
	loaded, err := j.chart.load(absent)
	if err != nil {
		return nil, err
	}
	if len(j.Defaults) > 0 {
		loaded.Values = j.defaults
	}
	capabilities, err := j.capabilities()
	if err != nil {
		return nil, err
	}
	if needed := loaded.Metadata.KubeVersion; needed != "" && !chartutil.IsCompatibleRange(needed, capabilities.KubeVersion.String()) {
		return nil, fmt.Errorf("it needs Kubernetes %s, not %s; set kubeVersion", needed, capabilities.KubeVersion.Version)
	}
	if err := chartutil.ProcessDependencies(loaded, j.values); err != nil {
		return nil, err
	}
	if err := j.findMissing(loaded, absent); err != nil || len(j.missing) > 0 {
		return nil, err
	}
	release := common.ReleaseOptions{Name: cmp.Or(j.Name, "release"), Namespace: cmp.Or(j.Namespace, "default"), Revision: 1, IsInstall: !upgrade, IsUpgrade: upgrade}
	if upgrade {
		release.Revision = number
	}
	if err := chartutil.ValidateReleaseName(release.Name); err != nil {
		return nil, fmt.Errorf("%q cannot name a release: it takes at most 53 lower-case letters, digits, '-' and '.'", document.Shorten(release.Name))
	}
	const skipSchema = true // Helm would fetch what the schema refers to
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, j.values, release, capabilities, skipSchema)
	if err != nil {
		return nil, err
	}
	if merged, _ := scope.Table("Values"); !j.SkipSchema {
		if err := j.chart.checkValues(loaded, merged); err != nil {
			return nil, err
		}
	}
	j.chart.meter(loaded)
	funcs := boundedFuncs(ctx)
	maps.Copy(funcs, repeatableFuncs(xxh3.HashStringSeed(j.id()+" "+j.chart.name, uint64(number))))
	funcs["lookup"] = j.lookup
	texts, err := engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(ctx, loaded, scope)
	if err != nil && j.askedAPIs == nil {
		j.askedAPIs = askedAPIs(loaded, err.Error())
	}
	return texts, err
}

// findMissing looks for absent dependencies among those that the values have left enabled.
func (j *rendering) findMissing(loaded *helmchart.Chart, absent map[*helmchart.Dependency]absentDependency) error {
	for _, enabled := range loaded.Metadata.Dependencies {
		if dependency, is := absent[enabled]; dependency.err != nil {
			return dependency.err
		} else if is {
			j.missing = append(j.missing, dependency.remote)
		}
	}
	for _, dependency := range loaded.Dependencies() {
		if err := j.findMissing(dependency, absent); err != nil {
			return err
		}
	}
	return nil
}

var templatePlace = regexp.MustCompile(`[^\s(/]+/((?:[^\s(]+/)?templates/[^\s:]+):(\d+)(?::(\d+))?`)

// locate points an error of Helm's at the template that it names, or else at what names the chart.
func (j *rendering) locate(err error) *diag.Error {
	pos := j.Chart.Pos
	if m := templatePlace.FindStringSubmatch(err.Error()); m != nil && j.chart.loose[m[1]] != nil {
		pos.File = filepath.Join(j.chart.path, m[1])
		pos.Line, _ = strconv.Atoi(m[2])
		pos.Column, _ = strconv.Atoi(m[3])
	}
	return diag.Errorf(pos, "cannot render the chart %s: %s", j.chart.shown, diag.OneLine(err))
}
