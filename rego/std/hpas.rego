package schedtest.std.hpas

# resource_metrics gives the sources of an HPA's metrics that read a resource, of the pod or of one container.
resource_metrics(metrics) := [metric[source] |
	some metric in metrics
	some source in ["resource", "containerResource"]
]
