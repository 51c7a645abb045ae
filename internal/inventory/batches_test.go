package inventory

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestBatches_manyReadsFetchEachNameOnceInFewRequests(t *testing.T) {
	const names, perRequest = 200, 50
	all := lo.Times(names, strconv.Itoa)
	var (
		b        batches[string]
		mutex    sync.Mutex
		requests [][]string
		reads    sync.WaitGroup
	)
	how := batching[string]{group: groupsOf(perRequest), rest: all, fetch: func(_ context.Context, names []string) (map[string]string, error) {
		mutex.Lock()
		defer mutex.Unlock()
		requests = append(requests, names)
		return lo.SliceToMap(names, func(name string) (string, string) { return name, "of " + name }), nil
	}}
	for _, name := range all {
		reads.Go(func() {
			if got, err := b.get(t.Context(), []string{name, name}, how); err != nil || len(got) != 1 || got[name] != "of "+name {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		})
	}
	reads.Wait()
	if fetched := slices.Concat(requests...); !lo.ElementsMatch(fetched, all) || len(requests) != mostNarrowBatches+names/perRequest {
		t.Errorf("%d names in %d requests", len(fetched), len(requests))
	}
}

func TestOnDemandPrices_byNameUnlessThatFindsNothing(t *testing.T) {
	t.Parallel()
	linux := Product{capacity.Linux, capacity.DefaultTenancy}
	for name, test := range map[string]struct {
		asked        []string
		ignored      bool
		wantPriced   []string
		wantRequests int
	}{
		"one type has no price":               {[]string{"m5.large", "zz9.nano"}, false, []string{"m5.large"}, 1},
		"the only type has no price":          {[]string{"zz9.nano"}, false, nil, 2},
		"the endpoint takes no list of names": {[]string{"c5.large", "m5.large"}, true, []string{"c5.large", "m5.large"}, 2},
	} {
		fake, run := twinRegions(t)
		fake.Update("us-east-1", func(r *awsfake.Region) { r.PriceListTakesOneName = test.ignored })
		got, err := run.Region("us-east-1").OnDemandPrices(t.Context(), linux, "", test.asked)
		priced := lo.Intersect(lo.Keys(got.Prices.ByType), test.asked)
		if err != nil || !lo.ElementsMatch(priced, test.wantPriced) || got.Prices.Currency != "USD" || fake.Count() != test.wantRequests {
			t.Errorf("%s: got %v and %v in %d requests", name, got.Prices, err, fake.Count())
		}
	}
}

// Each version has an image of its own, so that a wrong one shows.
func TestTemplateVersion_listingAgreesWithLookUps(t *testing.T) {
	t.Parallel()
	image := func(template, version int) string { return fmt.Sprintf("ami-%d-%d", template, version) }
	// The larger account does not fit into the pages that are read.
	for templates, mostRequests := range map[int]int{10: mostVersionsAlone + 2, 600: 46} {
		fake, run := twinRegions(t)
		fake.Update("us-east-1", func(r *awsfake.Region) {
			r.Templates = lo.Times(templates, func(i int) awsfake.LaunchTemplate {
				return awsfake.LaunchTemplate{ID: fmt.Sprint("lt-", i), Name: fmt.Sprint("web-", i), DefaultVersion: 2, Versions: lo.Times(3, func(v int) capacity.TemplateVersion {
					return capacity.TemplateVersion{ImageID: image(i, v+1)}
				})}
			})
		})
		var got, want []string
		ask := func(ref capacity.TemplateRef, template, version int) {
			got, want = append(got, lo.Must(run.Region("us-east-1").TemplateVersion(t.Context(), ref, "")).ImageID), append(want, image(template, version))
		}
		for i := range 10 {
			id, name := fmt.Sprint("lt-", i), fmt.Sprint("web-", i)
			ask(capacity.TemplateRef{ID: id, Name: name, Version: "3"}, i, 3)
			ask(capacity.TemplateRef{ID: id, Version: "$Latest"}, i, 3)
			ask(capacity.TemplateRef{Name: name, Version: "$Default"}, i, 2)
			ask(capacity.TemplateRef{Name: name}, i, 2)
		}
		ask(capacity.TemplateRef{ID: "lt-0", Version: "1"}, 0, 1)
		if diff := cmp.Diff(want, got); diff != "" || fake.Count() > mostRequests {
			t.Errorf("%d templates took %d requests (-want +got):\n%s", templates, fake.Count(), diff)
		}
		if _, err := run.Region("us-east-1").TemplateVersion(t.Context(), capacity.TemplateRef{Name: "gone"}, ""); !IsDeletedTemplate(err) {
			t.Errorf("a missing template gave %v", err)
		}
	}
}

func TestFindImage_ofManyTemplatesInFewRequests(t *testing.T) {
	t.Parallel()
	const templates, gone = 30, 20
	fake, run := twinRegions(t)
	fake.Update("us-east-1", func(r *awsfake.Region) {
		for i := range templates {
			image := fmt.Sprint("ami-", i)
			r.Templates = append(r.Templates, awsfake.LaunchTemplate{ID: fmt.Sprint("lt-", i), Name: fmt.Sprint("web-", i), Versions: []capacity.TemplateVersion{{ImageID: image}}})
			if i != gone {
				r.Images = append(r.Images, awsfake.Image{ID: image, Architecture: capacity.ARM64, Deprecated: i%2 == 0})
			}
		}
	})
	region := run.Region("us-east-1")
	for i := range templates {
		version := lo.Must(region.TemplateVersion(t.Context(), capacity.TemplateRef{ID: fmt.Sprint("lt-", i)}, ""))
		if image := lo.Must(region.FindImage(t.Context(), version.ImageID, "")); lo.FromPtr(image).ID != lo.Ternary(i == gone, "", version.ImageID) {
			t.Errorf("%s: got %v", version.ImageID, image)
		}
	}
	if got := fake.Count("DescribeImages"); got != mostNarrowBatches+1 {
		t.Errorf("%d requests for images", got)
	}
}
