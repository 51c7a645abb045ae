package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type catalogListings struct {
	types     once[[]*capacity.InstanceType]
	offerings once[map[string][]string]
	zones     once[[]capacity.Zone]
	subnets   once[[]capacity.Subnet]
	images    memo[string, *capacity.Image]
}

var needTypes = Need{What: "instance types"}

// Catalog returns the region's types, zones and offerings.
func (r *Region) Catalog(ctx context.Context) (*capacity.Catalog, error) {
	if r.offline() {
		return r.recordedCatalog()
	}
	catalog := &capacity.Catalog{Region: r.name}
	err := together(ctx, into(&catalog.Types, r.listTypes), into(&catalog.Zones, r.listZones), into(&catalog.Offered, r.listOfferings))
	if err != nil {
		return nil, err
	}
	if len(catalog.Types) == 0 || len(catalog.Zones) == 0 || len(catalog.Offered) == 0 {
		return nil, r.failed(needTypes, errors.New("EC2 returned an empty catalog; check the region and the endpoints"))
	}
	return catalog, nil
}

func (r *Region) recordedCatalog() (*capacity.Catalog, error) {
	recorded, err := r.recorded()
	if err != nil {
		return nil, r.failed(needTypes, err)
	}
	if len(recorded.Catalog.Types) == 0 || len(recorded.Catalog.Zones) == 0 {
		return nil, r.notRecorded(needTypes, fmt.Sprintf("instance types or zones for %s", r.name))
	}
	return recorded.Catalog, nil
}

func (r *Region) listTypes(ctx context.Context) ([]*capacity.InstanceType, error) {
	return listing(ctx, r, &r.types, needTypes, (*awsapi.Client).InstanceTypes)
}

func (r *Region) listZones(ctx context.Context) ([]capacity.Zone, error) {
	return listing(ctx, r, &r.zones, Need{What: "Availability Zones"}, (*awsapi.Client).Zones)
}

func (r *Region) listOfferings(ctx context.Context) (map[string][]string, error) {
	return live(ctx, r, &r.offerings, struct{}{}, Need{What: "instance type offerings"}, func(ctx context.Context) (map[string][]string, error) {
		pools, err := r.client.Offerings(ctx, r.name)
		offered := map[string][]string{}
		for _, pool := range pools {
			offered[pool.InstanceType] = append(offered[pool.InstanceType], pool.ZoneID)
		}
		return offered, err
	})
}

func (r *Region) listSubnets(ctx context.Context, argument string) ([]capacity.Subnet, error) {
	return listing(ctx, r, &r.subnets, Need{"subnets", argument}, (*awsapi.Client).Subnets)
}

// image returns nil for an empty ID.
func (r *Region) image(ctx context.Context, id string) (*capacity.Image, error) {
	if id == "" {
		return nil, nil
	}
	return live(ctx, r, &r.images, id, Need{"the image", "image_id"}, func(ctx context.Context) (*capacity.Image, error) {
		image, err := r.client.Image(ctx, r.name, id)
		if image == nil && err == nil {
			err = fmt.Errorf("this account sees no image %s in %s; AMI IDs differ between regions, and disabled images are hidden", id, r.name)
		}
		return image, err
	})
}

// NotRecordedError is a fact that the snapshot in use does not hold.
type NotRecordedError struct {
	Snapshot, Missing string
}

func (e *NotRecordedError) Error() string { return e.Snapshot + " has no " + e.Missing }

func (r *Region) notRecorded(need Need, missing string) error {
	return r.failed(need, &NotRecordedError{Snapshot: r.snapshotName(), Missing: missing})
}

func (r *Region) snapshotName() string {
	if path := r.inventory.options.SnapshotFile; path != "" {
		return "snapshot " + path
	}
	return "the built-in catalog"
}
