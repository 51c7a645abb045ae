package awsfake

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"
)

// Credentials are temporary keys that the server issued. No two sets are alike.
type Credentials struct {
	AccessKey, SecretKey, SessionToken string
}

type identity struct {
	account, arn string
	// token is empty for static keys.
	token string
}

// sessions remembers to whom each temporary key was issued.
type sessions struct {
	mu    sync.Mutex
	byKey map[string]identity
}

func (s *sessions) identity(c *call) identity {
	s.mu.Lock()
	defer s.mu.Unlock()
	account := c.server.account
	return cmp.Or(s.byKey[c.AccessKey], identity{account: account, arn: "arn:" + partitionOf(c.Region).name + ":iam::" + account + ":user/test"})
}

// authenticate does not check signatures, only that temporary keys bring their token.
func (s *sessions) authenticate(c *call) *refusal {
	if token := s.identity(c).token; token != "" && token != c.Header.Get("X-Amz-Security-Token") {
		return &refusal{http.StatusForbidden, "InvalidClientTokenId", "The security token included in the request is invalid."}
	}
	return nil
}

// checkSigningTime refuses what was signed over a quarter of an hour from the server's time.
func (c *call) checkSigningTime() *refusal {
	signed, err := time.Parse("20060102T150405Z", c.Header.Get("X-Amz-Date"))
	if !c.server.checksSigningTime || err != nil || c.server.now().Sub(signed).Abs() <= 15*time.Minute {
		return nil
	}
	if c.service.protocol == ec2Query || c.service.protocol == awsQuery {
		return badRequest("RequestExpired", "Request has expired.")
	}
	return badRequest("InvalidSignatureException", "Signature expired.")
}

func (s *sessions) issue(c *call, who identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[string]identity{}
	}
	n := len(s.byKey) + 1
	c.Issued = Credentials{fmt.Sprintf("ASIAFAKE%012d", n), fmt.Sprintf("issued-secret-%04d", n), fmt.Sprintf("issued-token-%04d", n)}
	who.token = c.Issued.SessionToken
	s.byKey[c.Issued.AccessKey] = who
}

func getCallerIdentity(c *call) (string, *refusal) {
	who := c.server.sessions.identity(c)
	return text("Account", who.account) + text("Arn", who.arn) + text("UserId", c.AccessKey), nil
}

var (
	roleARN     = regexp.MustCompile(`^arn:([a-z-]+):iam::([0-9]{12}):role/(?:.*/)?([^/]+)$`)
	sessionName = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)
)

func assumeRole(c *call) (string, *refusal) {
	role, session := roleARN.FindStringSubmatch(c.Params.Get("RoleArn")), c.Params.Get("RoleSessionName")
	seconds, err := strconv.Atoi(cmp.Or(c.Params.Get("DurationSeconds"), "3600"))
	switch {
	case role == nil:
		return "", c.invalid("%s is not the ARN of a role.", c.Params.Get("RoleArn"))
	case !sessionName.MatchString(session):
		return "", c.invalid("Value '%s' at 'roleSessionName' must match %s", session, sessionName)
	case err != nil || seconds < 900 || seconds > 43200:
		return "", c.invalid("Value at 'durationSeconds' must be from 900 to 43200.")
	}
	who := identity{account: role[2], arn: fmt.Sprintf("arn:%s:sts::%s:assumed-role/%s/%s", role[1], role[2], role[3], session)}
	c.server.sessions.issue(c, who)
	// The SDK compares the expiry with the real clock.
	expiry := c.Start.Add(time.Duration(seconds) * time.Second)
	return element("AssumedRoleUser", text("Arn", who.arn), text("AssumedRoleId", "AROAFAKE:"+session)) +
		element("Credentials", text("AccessKeyId", c.Issued.AccessKey), text("SecretAccessKey", c.Issued.SecretKey),
			text("SessionToken", c.Issued.SessionToken), timestamp("Expiration", expiry)), nil
}

func assumeRoleWithWebIdentity(c *call) (string, *refusal) {
	if refused := c.require("WebIdentityToken"); refused != nil {
		return "", refused
	}
	return assumeRole(c)
}

func getRoleCredentials(c *call) (string, *refusal) {
	if c.Header.Get("X-Amz-Sso_bearer_token") == "" {
		return "", &refusal{http.StatusUnauthorized, "UnauthorizedException", "Session token not found or invalid"}
	}
	if refused := c.require("account_id", "role_name"); refused != nil {
		return "", refused
	}
	account := c.Params.Get("account_id")
	c.server.sessions.issue(c, identity{account: account, arn: "arn:aws:sts::" + account + ":assumed-role/" + c.Params.Get("role_name") + "/sso"})
	return object{"roleCredentials": object{
		"accessKeyId": c.Issued.AccessKey, "secretAccessKey": c.Issued.SecretKey, "sessionToken": c.Issued.SessionToken,
		"expiration": c.Start.Add(time.Hour).UnixMilli(),
	}}.String(), nil
}
