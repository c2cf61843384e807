# Nor had any others, and they were structs.
/pkg\/scheduler\/framework"/d
s#fwk "k8s.io/.*#"k8s.io/kubernetes/pkg/scheduler/framework"#
s/fwk\.(CycleState|NodeInfo|PodInfo)\b/*framework.\1/g
s/fwk\./framework./g
s/\.GetPods\(\)/.Pods/g
s/\.GetPod\(\)/.Pod/g
