package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

// impactLines has one line, or one for each version of Kubernetes if they differ.
func (r *Report) impactLines() []string {
	var lines, named []string
	for _, result := range r.Results {
		if line := impactLine(result.Impact); line != "" {
			lines, named = append(lines, line), append(named, line+" [Kubernetes "+result.Kubernetes+"]")
		}
	}
	if len(lines) == len(r.Results) && len(slices.Compact(lines)) == 1 {
		return lines[:1]
	}
	return named
}

// impactLine is what a check's change adds to the cluster, or empty.
func impactLine(impact *engine.Impact) string {
	if impact == nil {
		return ""
	}
	line := fmt.Sprintf("impact: pods %+d, requested CPU %s, requested memory %s, nodes %+d",
		impact.Pods, signed(float64(impact.MilliCPU)/1000, 3), signedBytes(impact.Memory), impact.Nodes)
	if impact.CostPerMonth != nil {
		if line += fmt.Sprintf(", cost %+.2f a month", *impact.CostPerMonth); impact.Estimated {
			line += " (estimated)"
		}
	}
	return line
}

func signedBytes(bytes int64) string {
	switch size := max(bytes, -bytes); {
	case size == 0:
		return "+0"
	case size >= 1<<30:
		return signed(float64(bytes)/(1<<30), 2) + "Gi"
	default:
		return signed(float64(bytes)/(1<<20), 2) + "Mi"
	}
}

// signed has at most so many decimals, and no zeros at their end.
func signed(amount float64, decimals int) string {
	text := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(amount, 'f', decimals, 64), "0"), ".")
	if amount >= 0 {
		return "+" + text
	}
	return text
}
