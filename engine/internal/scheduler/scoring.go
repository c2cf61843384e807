package scheduler

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

// maxScore is the highest score that a plugin gives, before its weight.
const maxScore = 100

// scaleToHighest makes the highest score maxScore (helper/normalize_score.go, DefaultNormalizeScore).
func scaleToHighest(scores []int64) {
	if highest := slices.Max(scores); highest > 0 {
		for i, score := range scores {
			scores[i] = maxScore * score / highest
		}
	}
}

// shape maps utilization to a score, along straight lines between its points (helper/shape_score.go, BuildBrokenLinearFunction).
type shape []shapePoint

type shapePoint struct{ utilization, score int64 }

func (s shape) score(requested, capacity int64) int64 {
	utilization := int64(100)
	if capacity != 0 && requested <= capacity {
		utilization = requested * 100 / capacity
	}
	if utilization <= s[0].utilization {
		return s[0].score
	}
	for i, to := range s[1:] {
		if from := s[i]; utilization <= to.utilization {
			return from.score + (to.score-from.score)*(utilization-from.utilization)/(to.utilization-from.utilization)
		}
	}
	return s[len(s)-1].score
}

func (r *configReader) readShape(at *field.Path, written []configv1.UtilizationShapePoint) shape {
	const highestScore = 10
	if len(written) == 0 {
		r.failf(at, "needs at least one point")
	}
	var s shape
	for i, point := range written {
		r.checkRange(at.Index(i).Child("utilization"), int64(point.Utilization), 0, 100)
		r.checkRange(at.Index(i).Child("score"), int64(point.Score), 0, highestScore)
		if i > 0 && point.Utilization <= written[i-1].Utilization {
			r.failf(at.Index(i).Child("utilization"), "must be greater than that of the point before")
		}
		s = append(s, shapePoint{int64(point.Utilization), int64(point.Score) * maxScore / highestScore})
	}
	return s
}
