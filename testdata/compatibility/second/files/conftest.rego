package main

warn contains sprintf("%s names no team", [input.metadata.name]) if {
	input.kind == "Broker"
	not input.metadata.labels.team
}
