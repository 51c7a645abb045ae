package question

import "github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"

var (
	resourceMap = via(textMap, node.Resources.Strings)
	nodeFields  = []field[node.Node]{
		fieldOf("max_pods", integer, "How many pods it can run.", func(n node.Node) int64 { return n.MaxPods }),
		fieldOf("capacity", resourceMap, "Its resources, as Kubernetes quantities such as `7577Mi`. Memory is an estimate unless observed.",
			func(n node.Node) node.Resources { return n.Capacity }),
		fieldOf("allocatable", resourceMap, "What pods can use of them.", func(n node.Node) node.Resources { return n.Allocatable }),
		fieldOf("labels", textMap, "Its well-known labels. Karpenter's own are only in `details`.", func(n node.Node) map[string]string { return n.Labels }),
	}
)

// groupNode is a whole group as one node.
type groupNode struct {
	node.Node
	eksAMIType string
}

func groupNodeField[T any](whenNull string, get func(T) (*node.Node, string)) field[T] {
	fields := append(within(nodeFields, func(g groupNode) node.Node { return g.Node }),
		fieldOf("eks_ami_type", text, "The node group's `ami_type`. Null unless one is known to run every type.", func(g groupNode) string { return g.eksAMIType }))
	return fieldOf("node", orNull(objectOf(fields...)),
		"The group as one node: the least of each resource, and the labels that all types share. Null "+whenNull+".",
		func(answer T) *groupNode {
			if modelled, amiType := get(answer); modelled != nil {
				return &groupNode{*modelled, amiType}
			}
			return nil
		})
}
