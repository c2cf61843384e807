// Package pull downloads the remote charts that some files name.
package pull

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/chartrepo"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
)

// Request is engine.PullOptions, which documents its fields.
type Request struct {
	Paths        []string
	BaseRef      string
	Repositories []string
	Destination  string
	Update       bool
	PlainHTTP    bool
	OnChart      func(Chart)
}

// Chart is engine.PulledChart.
type Chart struct {
	Repository, Name, Version string
	Downloaded                bool
	Problem                   string
	File                      string
	Line                      int
}

// atOnce is the number of downloads that run side by side.
const atOnce = 4

// Run gives the charts in a fixed order, and the errors that kept it from looking for any.
func Run(ctx context.Context, request Request) (charts []Chart, errs diag.List) {
	finder := finder{Request: request, store: &chartstore.Store{}}
	defer finder.close()
	if errs := finder.open(ctx); len(errs) > 0 {
		return nil, errs
	}
	p := puller{Request: request, store: finder.store, downloader: chartrepo.NewDownloader(request.PlainHTTP)}
	// A chart may deploy objects that name more charts.
	for handled := map[chartstore.Ref]bool{}; ctx.Err() == nil; {
		errs = finder.read()
		wanted := slices.DeleteFunc(p.store.Wanted(), func(w chartstore.Wanted) bool { return handled[w.Ref] })
		round := p.pullAll(ctx, wanted)
		for i, w := range wanted {
			handled[w.Ref], round[i].File = true, finder.shown(round[i].File)
		}
		if charts = append(charts, round...); !slices.ContainsFunc(round, func(c Chart) bool { return c.Downloaded }) {
			break
		}
	}
	// Other errors are for run and check to report, which may be given values that mend them.
	if len(charts) > 0 {
		return charts, nil
	}
	return nil, errs
}

type puller struct {
	Request
	store      *chartstore.Store
	downloader *chartrepo.Downloader
	reporting  sync.Mutex
}

func (p *puller) pullAll(ctx context.Context, wanted []chartstore.Wanted) []Chart {
	charts := make([]Chart, len(wanted))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, w := range wanted {
		group.Go(func() error {
			charts[i] = Chart{Repository: w.Repository, Name: w.Chart, Version: w.Version, File: w.Pos.File, Line: w.Pos.Line}
			err := ctx.Err()
			if err == nil {
				err = p.pull(w.Ref, &charts[i])
			}
			if err != nil {
				charts[i].Problem = diag.OneLine(err)
			}
			if p.OnChart != nil {
				p.reporting.Lock()
				defer p.reporting.Unlock()
				p.OnChart(charts[i])
			}
			return nil
		})
	}
	_ = group.Wait() // problems are in the charts
	return charts
}

func (p *puller) pull(ref chartstore.Ref, chart *Chart) error {
	locked, intact := p.store.Lock(ref)
	pinned, exact := locked.Digest != "" && !p.Update, ref
	if pinned {
		if chart.Version, exact.Version = locked.Resolved, locked.Resolved; intact {
			return nil
		}
	}
	archive, version, err := p.downloader.Download(exact)
	switch {
	case err != nil:
		return err
	case pinned && chartstore.Digest(archive) != locked.Digest:
		return errors.New("its archive does not have the digest in the lock file; if it was meant to change, pull with --update")
	}
	if err := p.store.Put(ref, version, archive); err != nil {
		return err
	}
	chart.Version, chart.Downloaded = version, !intact || chartstore.Digest(archive) != locked.Digest
	return nil
}
