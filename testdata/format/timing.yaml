apiVersion: sched-test/v1
kind: Scenario
races: deny
# error: deny => maybe | races
nodes: {name: node, cpu: 4}
pods: {name: web, replicas: 1, requests: {cpu: 2}}
timing:
  - {pods: "*", start: 1h}
    # error: , start: 1h =>  | timing needs a start, a stop or a run
  - pods: web
    # error: web => wbe | did you mean "web"?
    start: 2m
    # fails: 2m => 121s | still starting: web-1
    # error: 2m => soon | duration
    stop: 30s
    # fails: 30s => 31s | expected 0 pending, found 1
  - {pods: work, start: 0s, run: 1m}
    # fails: 1m => 61s | expected 0 in total
expect: {pods: web, running: 1}
steps:
  - scale: {deployment/web: 2}
    expect: {pods: web, running: 1, pending: 0, total: 2}
  - wait: 2m
    expect: {pods: web, running: 2}
  - name: a deleted pod holds its room
    delete: pod/web-0
    expect: {pods: web, running: 1, pending: 1}
  - wait: 30s
    expect: {pods: web, pending: 0, total: 2}
  - pods: {name: work, kind: Job}
    expect: {pods: work, running: 1}
  - wait: 1m
    expect: {pods: work, total: 0}
