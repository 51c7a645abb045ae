//go:build e2e

package scheduler

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

type object = map[string]any

func (c *controlPlane) call(method, path string, body object, reply any) error {
	var text []byte
	if body != nil {
		text = lo.Must(json.Marshal(body))
	}
	request := lo.Must(http.NewRequest(method, c.url+path, bytes.NewReader(text)))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err = io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	case reply == nil:
		return nil
	}
	return json.Unmarshal(text, reply)
}

// trial is one attempt to schedule some pods. It has a namespace and nodes of
// its own, so that it need not wait for the scheduler to forget the one before.
type trial struct {
	*controlPlane
	t    *testing.T
	name string
}

// pending creates the nodes with their DaemonSets, then the pods in order, and
// returns how many of them the scheduler finds no node for.
func (c *controlPlane) pending(t *testing.T, nodes []node.Node, daemonSets, pods []node.Pod) int {
	t.Helper()
	c.trials++
	tr := trial{c, t, fmt.Sprint("trial-", c.trials)}
	tr.must(http.MethodPost, "/api/v1/namespaces", object{"metadata": object{"name": tr.name}}, nil)
	for i, n := range nodes {
		name := fmt.Sprint(tr.name, "-", i)
		tr.createNode(name, "workers", n)
		for _, p := range oneByOne(daemonSets) {
			tr.createPod(p, object{"nodeName": name})
		}
	}
	// The scheduler learns of objects in order. Once it has put a last pod on a
	// last node, it knows all of the above.
	tr.createNode(tr.name+"-last", "last", nodes[0])
	tr.createPod(node.Pod{}, tr.selector("last"))
	c.await(t, "the scheduler to see the nodes", func() bool { return len(tr.unbound()) == 0 })

	for _, p := range pods {
		tr.createPod(p, tr.selector("workers"))
	}
	var left []podStatus
	c.await(t, "the scheduler to try every pod", func() bool {
		left = tr.unbound()
		return lo.EveryBy(left, podStatus.unschedulable)
	})
	tr.must(http.MethodDelete, "/api/v1/nodes", nil, nil)
	return len(left)
}

// oneByOne repeats each pod by its count.
func oneByOne(blocks []node.Pod) []node.Pod {
	return lo.FlatMap(blocks, func(p node.Pod, _ int) []node.Pod { return slices.Repeat([]node.Pod{p}, int(p.Count)) })
}

func (tr trial) must(method, path string, body object, reply any) {
	if err := tr.call(method, path, body, reply); err != nil {
		tr.t.Fatal(err)
	}
}

func (tr trial) selector(pool string) object { return object{"nodeSelector": object{tr.name: pool}} }

func (tr trial) podsPath() string { return "/api/v1/namespaces/" + tr.name + "/pods" }

func (tr trial) createNode(name, pool string, n node.Node) {
	tr.must(http.MethodPost, "/api/v1/nodes", object{
		"metadata": object{"name": name, "labels": object{tr.name: pool}},
		"status":   object{"capacity": n.Capacity.Strings(), "allocatable": n.Allocatable.Strings()},
	}, nil)
}

func (tr trial) createPod(p node.Pod, placement object) {
	requests := lo.Assign(p.Extended, node.Resources{
		node.ResourceCPU: p.CPU, node.ResourceMemory: p.Memory, node.ResourceEphemeralStorage: p.EphemeralStorage,
	})
	// Kubernetes wants an extended resource's limit to equal its request.
	resources := object{"requests": requests.Strings(), "limits": p.Extended.Strings()}
	tr.must(http.MethodPost, tr.podsPath(), object{
		"metadata": object{"generateName": "pod-"},
		"spec":     lo.Assign(placement, object{"containers": []object{{"name": "main", "image": "never-pulled", "resources": resources}}}),
	}, nil)
}

type condition struct{ Type, Reason string }

type podStatus struct{ Conditions []condition }

func (s podStatus) unschedulable() bool {
	return slices.Contains(s.Conditions, condition{"PodScheduled", "Unschedulable"})
}

// unbound returns the status of each pod that has no node.
func (tr trial) unbound() (statuses []podStatus) {
	var list struct{ Items []struct{ Status podStatus } }
	tr.must(http.MethodGet, tr.podsPath()+"?fieldSelector=spec.nodeName%3D", nil, &list)
	for _, item := range list.Items {
		statuses = append(statuses, item.Status)
	}
	return statuses
}
