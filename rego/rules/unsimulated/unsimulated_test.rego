package schedtest.rules.unsimulated_test

import data.schedtest.rules.unsimulated as rule

typical := {"resource": {"opaque": true, "group": "example.com", "kind": "Widget"}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_harmless_kind if said({}) == set()

test_operator if {
	change := {"resource": {"group": "rabbitmq.com", "kind": "RabbitmqCluster"}}
	said(change) == {`RabbitmqCluster is not simulated: it makes pods`}
}

test_harmless_kind_of_an_operator if {
	change := {"resource": {"group": "monitoring.coreos.com", "kind": "ServiceMonitor"}}
	said(change) == set()
}

test_whole_group if said({"resource": {"group": "eksctl.io"}}) == {`Widget is not simulated: it makes or removes nodes`}

test_kind_before_its_group if {
	change := {"resource": {"group": "karpenter.sh", "kind": "NodeOverlay"}}
	said(change) == {`NodeOverlay is not simulated: it changes instance types`}
}

test_pod_template if {
	change := {"resource": {"spec_fields": {"containers": {"list": true}, "replicas": {"number": true}}}}
	said(change) == {`Widget is not simulated: it holds a pod template`}
}

test_telltale_fields if {
	change := {"resource": {"spec_fields": {"replicas": {"number": true}}}}
	said(change) == {`Widget is not simulated: it sets replicas, so its controller probably makes pods`}
}

test_instances if {
	change := {"resource": {"spec_fields": {"instances": {"number": true}}}}
	said(change) == {`Widget is not simulated: it sets instances, so its controller probably makes pods`}
}

test_requests if {
	change := {"resource": {"spec_fields": {"requests": {}, "memory": {}}}}
	said(change) == {`Widget is not simulated: it requests CPU or memory, so its controller probably makes pods`}
}

test_requests_of_a_rate_limit if said({"resource": {"spec_fields": {"requests": {"number": true}}}}) == set()

test_field_of_another_type if said({"resource": {"spec_fields": {"replicas": {"number": false}}}}) == set()

test_webhook_on_pods if {
	change := {"resource": {"group": "admissionregistration.k8s.io", "object": {"webhooks": [{"rules": [{"apiGroups": [""], "resources": ["pods/eviction"]}]}]}}}
	said(change) == {`Widget is not simulated: it may change or refuse pods or nodes`}
}

test_webhook_on_services if {
	change := {"resource": {"group": "admissionregistration.k8s.io", "object": {"webhooks": [{"rules": [{"apiGroups": [""], "resources": ["services"]}]}]}}}
	said(change) == set()
}

test_feature if {
	change := {"scheduler": {"unsimulated": [{"msg": "an extender is not simulated"}]}}
	said(change) == {`an extender is not simulated`}
}
