s/EventRecorderLogger/EventRecorder/
s/&framework.QueuedPodInfo\{PodInfo: podInfo\(pod\)\}/pod/
