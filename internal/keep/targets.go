package keep

// Target is a kind of object whose choice can be held.
type Target struct {
	// Argument names such an object in the keep block, and Description documents it.
	Argument, Description string
	// Noun is what messages call such an object.
	Noun string
	// LookedUp is false where the configuration itself says what is deployed.
	LookedUp bool
	// OneOffering is set for an object that holds one offering, and not a list of types.
	OneOffering bool
	// InCluster is set for a node group, which has a cluster, one capacity type and an AMI type.
	InCluster bool
	// Weighted is set for an object whose types can have weights.
	Weighted bool
	// SpacesMatter is set where AWS lets a name start or end with one.
	SpacesMatter bool
	// YieldsToReservations is set where a move into a reservation replaces nothing that runs.
	YieldsToReservations bool
}

// The kinds of object.
var (
	AutoScalingGroup = &Target{
		Argument: "autoscaling_group_name", Noun: "Auto Scaling group", LookedUp: true, Weighted: true, SpacesMatter: true,
		Description: "Hold this Auto Scaling group's types, their order and their weights, or the type of the launch template version that it names.",
	}
	NodeGroup = &Target{
		Argument: "node_group_name", Noun: "node group", LookedUp: true, InCluster: true,
		Description: "Hold this EKS node group's types, their order, its capacity type and its AMI type. Needs `cluster_name`.",
	}
	List = &Target{
		Argument: "instance_types", Noun: "list",
		Description: "Hold these types, in this order. Nothing is looked up.",
	}
	LaunchTemplate = &Target{
		Argument: "launch_template_name", Noun: "launch template", LookedUp: true, OneOffering: true, YieldsToReservations: true,
		Description: "Hold `selected` to this launch template at `$Latest`: its type and, where it fixes them, its zone, subnet, capacity type and reservation.",
	}
	Instance = &Target{
		Argument: "instance_name", Noun: "instance", LookedUp: true, OneOffering: true, SpacesMatter: true,
		Description: "Hold `selected` to the one instance that has this Name tag.",
	}

	// Targets lists them all. The provider turns each row into an argument.
	Targets = []*Target{AutoScalingGroup, NodeGroup, List, LaunchTemplate, Instance}
)
