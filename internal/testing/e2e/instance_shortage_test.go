//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

var instance = example{
	folder: "instance",
	required: func(a account) variables {
		return variables{"image_id": image, "subnet_ids": literal(a.subnetIDs)}
	},
	// The cheapest is slower than m6i.xlarge, and so does not stand in for it.
	types: []string{"m5a.xlarge", "m6i.xlarge", "m7i.xlarge", "m7a.xlarge"}, address: "aws_instance.this",
	refusals: []refusal{badSwitch, {"like", `"m6i.huge"`, "m6i.huge is"}, badName, badImage, badSubnet},
}

// runOutOf makes every launch of a type fail as it does in EC2, with an event in CloudTrail.
func (d *deployment) runOutOf(a account, instanceType string) {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		form, _ := url.ParseQuery(string(body))
		if form.Get("Action") != "RunInstances" || form.Get("InstanceType") != instanceType {
			r.Body = io.NopCloser(bytes.NewReader(body))
			d.fake.ServeHTTP(w, r)
			return
		}
		subnetID := form.Get("SubnetId")
		message := fmt.Sprintf("We currently do not have sufficient %s capacity in the Availability Zone you requested (%s).", instanceType, zones[slices.Index(a.subnetIDs, subnetID)])
		d.fake.Update(acctest.Region, func(r *awsfake.Region) {
			r.Events = append(r.Events, awsfake.Event{Name: "RunInstances", Time: time.Now().Add(-time.Second), Record: fmt.Sprintf(
				`{"errorCode": "Server.InsufficientInstanceCapacity", "errorMessage": %q, "requestParameters": {"instanceType": %q, "subnetId": %q}}`, message, instanceType, subnetID)})
		})
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprintf(w, "<Response><Errors><Error><Code>InsufficientInstanceCapacity</Code><Message>%s</Message></Error></Errors></Response>", message)
	}))
	d.t.Cleanup(front.Close)
	d.Env = append(d.Env, "AWS_ENDPOINT_URL_EC2="+front.URL)
}

func testInstanceShortage(t *testing.T, a account) {
	d := deploy(t, a, instance)
	d.rank(instance.types)
	d.runOutOf(a, "m6i.xlarge")
	launch := func(wantType string) (subnetID string, apply *acctest.Run) {
		d.plan()
		planned := decode[acctest.Row](d.planned(), instance.address)
		acctest.Equal(t, "the planned type", planned.InstanceType, wantType)
		return planned.SubnetID, d.Run("apply", "-json", "-input=false", "tfplan")
	}

	tried := lo.Times(len(zones), func(int) string {
		subnetID, apply := launch("m6i.xlarge")
		apply.FailedWith("InsufficientInstanceCapacity")
		return subnetID
	})
	acctest.Equal(t, "the subnets that were tried", slices.Sorted(slices.Values(tried)), slices.Sorted(slices.Values(a.subnetIDs)))
	_, apply := launch("m7i.xlarge")
	apply.Succeeded()

	// The first shortage lapses, and another strikes where the instance runs. Neither moves it.
	d.fake.Update(acctest.Region, func(r *awsfake.Region) {
		for i, event := range r.Events {
			r.Events[i].Record = strings.ReplaceAll(event.Record, "m6i.", "m7i.")
		}
	})
	d.planIsEmpty()
}
