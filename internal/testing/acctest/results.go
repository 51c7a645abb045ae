package acctest

import "encoding/json"

// The types here mirror results as state holds them. A null decodes as the zero
// value, and a number keeps its exact text.

// TypeList is what both selecting data sources return.
type TypeList struct {
	InstanceTypes []string                              `json:"instance_types"`
	Details       map[string]map[string]json.RawMessage `json:"details"`
	Rejected      []struct {
		Reason   string
		Count    int
		Examples []string
	} `json:"rejected"`
	Explanations map[string]string `json:"explanations"`
	Node         *Node             `json:"node"`
}

// Node is a type, or a group, as Kubernetes sees it.
type Node struct {
	MaxPods                       int `json:"max_pods"`
	Capacity, Allocatable, Labels map[string]string
	EKSAMIType                    string `json:"eks_ami_type"`
}

// Row is an offering, an override or a share of an allocation; each has some of the fields.
type Row struct {
	InstanceType    string      `json:"instance_type"`
	Architecture    string      `json:"architecture"`
	Zone            string      `json:"availability_zone"`
	ZoneID          string      `json:"availability_zone_id"`
	SubnetID        string      `json:"subnet_id"`
	CapacityType    string      `json:"capacity_type"`
	Price           json.Number `json:"price_per_hour"`
	EffectivePrice  json.Number `json:"effective_price_per_hour"`
	PricePerUnit    json.Number `json:"price_per_unit"`
	ReservationID   string      `json:"capacity_reservation_id"`
	Room            json.Number `json:"available_instance_count"`
	EndDate         string      `json:"end_date"`
	MarketType      string      `json:"market_type"`
	EKSCapacityType string      `json:"eks_capacity_type"`
	Weight          json.Number `json:"weighted_capacity"`
	Priority        int         `json:"priority"`
	Count           int         `json:"instance_count"`
}

// Offerings is the result of ec2capacity_offerings.
type Offerings struct {
	TypeList
	Offerings       []Row       `json:"offerings"`
	Selected        *Row        `json:"selected"`
	Overrides       []Row       `json:"overrides"`
	FleetOverrides  []Row       `json:"fleet_overrides"`
	UsableZones     []string    `json:"usable_availability_zones"`
	UsableZoneIDs   []string    `json:"usable_availability_zone_ids"`
	UsableSubnetIDs []string    `json:"usable_subnet_ids"`
	Allocation      []Row       `json:"allocation"`
	CostPerHour     json.Number `json:"cost_per_hour"`
	Currency        string      `json:"currency"`
	PriceSource     string      `json:"on_demand_price_source"`
	SnapshotDate    string      `json:"snapshot_date"`
	Summary         string      `json:"summary"`
	KeepStatus      string      `json:"keep_status"`
	SavingsPercent  json.Number `json:"potential_savings_percent"`
}

// InstanceTypes returns the result of the ec2capacity_instance_types of that name.
func (r *Run) InstanceTypes(name string) TypeList {
	r.tb.Helper()
	return Data[TypeList](r, "ec2capacity_instance_types."+name)
}

// Offerings returns the result of the ec2capacity_offerings of that name.
func (r *Run) Offerings(name string) Offerings {
	r.tb.Helper()
	return Data[Offerings](r, "ec2capacity_offerings."+name)
}
