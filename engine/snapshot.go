package engine

import (
	"context"
	"io"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/snapshot"
)

// SnapshotSource is a kubectl dump or, without one, the cluster of a kubeconfig.
type SnapshotSource struct {
	// Dump is what `kubectl get -o yaml|json` wrote. DumpName names it in errors.
	Dump     io.Reader
	DumpName string
	// Kubeconfig and Context default as they do for kubectl.
	Kubeconfig, Context string
}

// Snapshot writes what scheduling needs of a cluster, in a form that is safe to commit. The notes
// say what it lacks, such as kinds that it may not list. With any problem, it is not to be kept.
func Snapshot(ctx context.Context, source SnapshotSource, out io.Writer) (notes []string, problems []Finding) {
	var s snapshot.Snapshot
	var errs diag.List
	crash := runner.Guard(source.DumpName, func() {
		if source.Dump != nil {
			errs = s.ReadDump(ctx, source.DumpName, source.Dump)
		} else if err := s.ReadCluster(ctx, source.Kubeconfig, source.Context); err != nil {
			errs.Addf(diag.Pos{}, "%v", err)
		}
	})
	if errs = append(errs, crash...); len(errs) == 0 && s.Empty() {
		errs.Addf(diag.Pos{File: source.DumpName}, "there is no node, pod or workload here; try `kubectl get nodes,all --all-namespaces -o json`")
	}
	if len(errs) > 0 {
		return nil, inputErrors(errs)
	}
	if err := s.Write(out); err != nil {
		return nil, []Finding{{Message: "cannot write the snapshot: " + err.Error()}}
	}
	return s.Notes(), nil
}
