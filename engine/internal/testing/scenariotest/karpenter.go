package scenariotest

// writeKarpenter ends the manifests with a NodePool, and lists its instance types.
func (w *writer) writeKarpenter() {
	w.linef("  - {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: extra}, spec: {limits: {cpu: %d}, disruption: {consolidateAfter: %s, budgets: [{nodes: '%s'}]}, "+
		"template: {spec: {expireAfter: %s, requirements: [%s], nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}}}}",
		2+w.IntN(6), w.oneOf("0s", "0s", "2m"), w.oneOf("1", "100%"), w.oneOf("720h", "720h", "10m"), w.oneOf("", "{key: "+zoneLabel+", operator: In, values: [a, b]}"))
	w.linef("instanceTypes:\n  - {name: small, cpu: %d, price: 0.1, zones: %s}", 1+w.IntN(2), w.oneOf("[a]", "[a, b]"))
	if w.oneIn(2) {
		w.linef("  - {name: large, cpu: 4, price: %s, zones: [b]}", w.oneOf("0.15", "0.3"))
	}
}
