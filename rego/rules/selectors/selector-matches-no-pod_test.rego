package schedtest.rules.selector_matches_no_pod_test

import data.schedtest.rules.selector_matches_no_pod as rule

typical := {"workload": {"unmatched_selectors": []}}

said(change) := {finding.msg | some finding in findings} if {
	findings := rule.warn with input as object.union(typical, change)
}

test_all_match if said({}) == set()

test_typo if {
	change := {"workload": {"unmatched_selectors": [{"use": "pod affinity", "selector": "app=wbe", "field": ""}]}}
	said(change) == {`the selector app=wbe of its pod affinity matches no pod`}
}

test_none if {
	change := {"workload": {"unmatched_selectors": [{"use": "pod affinity", "selector": "", "field": ""}]}}
	said(change) == {`its pod affinity has no labelSelector, so it matches no pod`}
}
