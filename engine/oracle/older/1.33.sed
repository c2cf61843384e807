# Nor had any others, and they were structs.
/fwk "k8s.io/d
s/fwk\.(CycleState|NodeInfo|PodInfo)\b/*framework.\1/g
s/fwk\./framework./g
s/\.GetPods\(\)/.Pods/g
s/\.GetPod\(\)/.Pod/g
