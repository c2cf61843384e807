package scheduler

import configv1 "k8s.io/kube-scheduler/config/v1"

// points is a set of extension points.
type points uint16

const (
	atPreEnqueue points = 1 << iota
	atQueueSort
	atPreFilter
	atFilter
	atPostFilter
	atPreScore
	atScore
	atReserve
	atPermit
	atPreBind
	atBind
	atPostBind
	atPlacementGenerate
	atPlacementScore
	atPodGroupPostFilter

	filtering = atPreFilter | atFilter
	scoring   = atPreScore | atScore
)

type extensionPoint struct {
	point points
	field string
	set   configv1.PluginSet
}

func extensionPoints(p *configv1.Plugins) []extensionPoint {
	return []extensionPoint{
		{atPreEnqueue, "preEnqueue", p.PreEnqueue},
		{atQueueSort, "queueSort", p.QueueSort},
		{atPreFilter, "preFilter", p.PreFilter},
		{atFilter, "filter", p.Filter},
		{atPostFilter, "postFilter", p.PostFilter},
		{atPreScore, "preScore", p.PreScore},
		{atScore, "score", p.Score},
		{atReserve, "reserve", p.Reserve},
		{atPermit, "permit", p.Permit},
		{atPreBind, "preBind", p.PreBind},
		{atBind, "bind", p.Bind},
		{atPostBind, "postBind", p.PostBind},
		{atPlacementGenerate, "placementGenerate", p.PlacementGenerate},
		{atPlacementScore, "placementScore", p.PlacementScore},
		{atPodGroupPostFilter, "podGroupPostFilter", p.PodGroupPostFilter},
	}
}
