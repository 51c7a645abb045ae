package awsapi_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// behind returns a client whose requests go to the fake, but for those that the handler reports it has answered. They are numbered from 1.
func behind(t *testing.T, config query.Connection, handle func(w http.ResponseWriter, r *http.Request, number int64) bool) (*awsapi.Client, *atomic.Int64) {
	t.Helper()
	emptyMachine(t)
	fake, requests := awsfake.New(t), new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !handle(w, r, requests.Add(1)) {
			fake.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	config.Endpoints.SpotAdvisor = server.URL + "/spot-advisor-data.json"
	config.Region, config.AccessKey, config.SecretKey, config.MaxBackoff = signInRegion, "made-up", "made-up", time.Millisecond
	client, err := awsapi.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return client, requests
}

func refuse(w http.ResponseWriter, status int, code string) bool {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>no</Message></Error></ErrorResponse>", code)
	return true
}

func expectNoCredentials(t *testing.T, err error, want string) {
	t.Helper()
	failed, ok := errors.AsType[*awsapi.Error](err)
	if !ok || failed.Failure != awsapi.NoCredentials || failed.TimedOut || !strings.Contains(failed.Message, signInRole) || !strings.Contains(failed.Message, want) {
		t.Errorf("got %v; want no credentials, with the role and %q", err, want)
	}
}

func TestSignIn_refusedTokenStopsAtMaxRetries(t *testing.T) {
	identity := &query.WebIdentity{Role: query.Role{ARN: signInRole}, Token: "made-up-token"}
	client, requests := behind(t, query.Connection{WebIdentity: identity, MaxRetries: new(int64(2))}, func(w http.ResponseWriter, _ *http.Request, number int64) bool {
		return number < 10 && refuse(w, http.StatusBadRequest, "InvalidIdentityToken")
	})
	_, err := client.Zones(t.Context(), signInRegion)
	expectNoCredentials(t, err, "InvalidIdentityToken")
	if requests.Load() != 3 {
		t.Errorf("%d requests, want 3", requests.Load())
	}
}

func TestSignIn_timeoutNamesTheRoleAndItsFailure(t *testing.T) {
	ctx, expire := context.WithCancelCause(t.Context())
	client, _ := behind(t, query.Connection{AssumeRoles: []query.Role{{ARN: signInRole}}}, func(w http.ResponseWriter, _ *http.Request, number int64) bool {
		if number == 2 {
			expire(context.DeadlineExceeded)
			<-t.Context().Done()
		}
		return refuse(w, http.StatusBadRequest, map[bool]string{true: "Throttling", false: "AccessDenied"}[number == 1])
	})
	_, err := client.Zones(ctx, signInRegion)
	expectNoCredentials(t, err, "last failure: Throttling")
}

func TestTries_deadConnection(t *testing.T) {
	for name, call := range map[string]func(context.Context, *awsapi.Client) error{
		"AWS":          func(ctx context.Context, c *awsapi.Client) error { return lo.T2(c.Zones(ctx, signInRegion)).B },
		"Spot Advisor": func(ctx context.Context, c *awsapi.Client) error { return lo.T2(c.SpotAdvisor(ctx)).B },
	} {
		t.Run(name, func(t *testing.T) {
			client, _ := behind(t, query.Connection{ReadTimeout: 80 * time.Millisecond}, func(_ http.ResponseWriter, _ *http.Request, number int64) bool {
				if number == 1 {
					<-t.Context().Done()
				}
				return number == 1
			})
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			if err := call(ctx, client); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestTries_errorWhoseBodyStalls(t *testing.T) {
	client, _ := behind(t, query.Connection{ReadTimeout: 80 * time.Millisecond}, func(w http.ResponseWriter, _ *http.Request, number int64) bool {
		if number == 1 {
			w.WriteHeader(http.StatusBadRequest)
			_ = http.NewResponseController(w).Flush()
			<-t.Context().Done()
		}
		return number == 1
	})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if zones, err := client.Zones(ctx, signInRegion); err != nil || len(zones) == 0 {
		t.Errorf("got %v and %v", zones, err)
	}
}

func TestClock_gatewaysErrorDoesNotSetIt(t *testing.T) {
	client, _ := behind(t, query.Connection{}, func(w http.ResponseWriter, _ *http.Request, number int64) bool {
		if number > 1 {
			return false
		}
		w.Header().Set("Date", awsfake.Now.Add(2*time.Hour).Format(http.TimeFormat))
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprint(w, "<Response><Errors><Error><Code>upstream_unavailable</Code></Error></Errors></Response>")
		return true
	})
	if _, err := client.Zones(t.Context(), signInRegion); err != nil || !client.Now().Equal(awsfake.Now) {
		t.Errorf("the time is %s, with %v; want %s", client.Now(), err, awsfake.Now)
	}
}

func TestInstanceTypes_nameThatIsLeftOutIsNoticed(t *testing.T) {
	client, _ := behind(t, query.Connection{}, func(w http.ResponseWriter, _ *http.Request, number int64) bool {
		if number == 1 {
			fmt.Fprint(w, "<DescribeInstanceTypesResponse><instanceTypeSet/></DescribeInstanceTypesResponse>")
		}
		return number == 1
	})
	if types, err := client.InstanceTypes(t.Context(), signInRegion, "m5.large"); !errors.Is(err, awsapi.ErrUnknownType) {
		t.Errorf("got %v and %v", types, err)
	}
}
