package capacity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Catalog is what one region sells, and where. It is shared between reads, so
// nothing may change it.
type Catalog struct {
	Region string
	// Types is sorted by name, and holds HVM types only.
	Types []*InstanceType
	// Zones is sorted by ID.
	Zones []Zone
	// Offered maps the name of a type to the sorted IDs of the zones that offer it.
	Offered map[string][]string
}

// Type returns the type of that name, or nil.
func (c *Catalog) Type(name string) *InstanceType {
	i, found := slices.BinarySearchFunc(c.Types, name, func(t *InstanceType, name string) int {
		return strings.Compare(t.Name, name)
	})
	if !found {
		return nil
	}
	return c.Types[i]
}

// Zone finds a zone by its name or its ID.
func (c *Catalog) Zone(nameOrID string) (Zone, bool) {
	i := slices.IndexFunc(c.Zones, func(z Zone) bool { return z.Is(nameOrID) })
	if i < 0 {
		return Zone{}, false
	}
	return c.Zones[i], true
}

// Offers reports whether a zone offers a type.
func (c *Catalog) Offers(name, zoneID string) bool { return slices.Contains(c.Offered[name], zoneID) }

// OrdinaryZone is the zone type of everything but Local and Wavelength Zones.
const OrdinaryZone = "availability-zone"

// Zone is an Availability Zone, a Local Zone or a Wavelength Zone. A name can
// mean different zones in different accounts, so joins use the ID.
//
// The JSON names belong to the snapshot format.
type Zone struct {
	ID string `json:"id"`
	// Name is empty in the built-in catalog.
	Name string `json:"name,omitzero"`
	Type string `json:"type"`
	// Impaired passes too quickly to belong in a snapshot.
	Impaired bool `json:"-"`
}

// Is reports whether text is the zone's name or ID.
func (z Zone) Is(text string) bool { return text != "" && (text == z.ID || text == z.Name) }

// Ordinary reports whether the zone is a plain Availability Zone.
func (z Zone) Ordinary() bool { return z.Type == OrdinaryZone }

func (z Zone) String() string {
	if z.Name == "" {
		return z.ID
	}
	return z.Name + " (" + z.ID + ")"
}

// Subnet is a VPC subnet.
type Subnet struct {
	ID     string
	VPCID  string
	ZoneID string
	Tags   map[string]string
	// Outpost marks a subnet whose capacity is not the region's.
	Outpost bool
	// IPv6Only subnets have no IPv4 addresses, so FreeAddresses says nothing of their room.
	IPv6Only      bool
	FreeAddresses int64
	// Unusable says why nothing can launch there just now, or is empty.
	Unusable string
}

// Image is what an AMI demands of the type that boots it.
type Image struct {
	ID           string
	Architecture Architecture
	// BootMode is legacy-bios, uefi or uefi-preferred.
	BootMode       string
	ENA            bool
	Paravirtual    bool
	RootDeviceType string
	Platform       Platform
	TPM            bool
	// Marketplace is set by a product code, whose seller decides which types may run it.
	Marketplace bool
	// RootDevice is a key of Volumes, which maps the devices that have an EBS volume to sizes in GiB.
	RootDevice string
	Volumes    map[string]int64
	// SupportedTypes and UnsupportedTypes are the publisher's own rules, if any.
	SupportedTypes   []Pattern
	UnsupportedTypes []Pattern
}

// HasTags reports whether tags holds every wanted pair. A wanted value of *
// asks only for the key.
func HasTags(tags, wanted map[string]string) bool {
	for key, want := range wanted {
		if value, ok := tags[key]; !ok || (want != "*" && value != want) {
			return false
		}
	}
	return true
}

// JoinZones lists zones for a message.
func JoinZones[Z fmt.Stringer](zones []Z) string {
	return strings.Join(lo.Map(zones, func(z Z, _ int) string { return z.String() }), ", ")
}
