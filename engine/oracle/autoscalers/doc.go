// Package autoscalers holds the models of the VPA and the cluster autoscaler to the real code, on
// seeded random scenarios. It is a module of its own, with only tests.
package autoscalers
