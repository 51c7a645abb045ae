// Package scheduler checks node counts against the real kube-scheduler.
//
// The tests have the build tag e2e, and `make e2e` runs them. They start etcd,
// kube-apiserver and kube-scheduler on loopback. There is no kubelet: a node is
// an object with this provider's allocatable figures, and no pod ever runs.
package scheduler
