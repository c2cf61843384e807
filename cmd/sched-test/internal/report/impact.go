package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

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
