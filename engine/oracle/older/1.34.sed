# These types had not moved to k8s.io/kube-scheduler.
s/fwk\.(PreEnqueuePlugin|Plugin|NodePluginScores|PreFilterResult|PodNominator|ModeOverride)\b/framework.\1/g
