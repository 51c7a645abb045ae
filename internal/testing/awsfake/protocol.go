package awsfake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const requestID = "00000000-0000-4000-8000-000000000000"

// refusal is an error that a service sends.
type refusal struct {
	status        int
	code, message string
}

func badRequest(code, format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, code, fmt.Sprintf(format, args...)}
}

type reply struct {
	status int
	header http.Header
	body   string
}

func newReply(status int, contentType, body string) reply {
	return reply{status, http.Header{"Content-Type": {contentType}, "X-Amzn-Requestid": {requestID}}, body}
}

type protocol int

const (
	ec2Query protocol = iota
	awsQuery
	awsJSON
	restJSON
)

// service is a wire protocol, and the words that one service has for common errors.
type service struct {
	protocol                   protocol
	denied, throttled, expired *refusal
	// These are the codes for a bad parameter, a bad token and an expired token.
	invalidCode, badTokenCode, oldTokenCode string
}

const (
	rateExceeded = "Rate exceeded"
	tokenExpired = "The security token included in the request is expired"
)

func serviceNamed(name string) service {
	switch name {
	case "ec2", "":
		return service{
			ec2Query, &refusal{403, "UnauthorizedOperation", ""},
			&refusal{503, "RequestLimitExceeded", "Request limit exceeded."}, &refusal{400, "RequestExpired", "Request has expired."},
			"InvalidParameterValue", "InvalidPaginationToken", "InvalidPaginationToken",
		}
	case "autoscaling", "sts", "iam":
		return service{
			awsQuery, &refusal{403, "AccessDenied", ""},
			&refusal{400, "Throttling", rateExceeded}, &refusal{403, "ExpiredToken", tokenExpired},
			"ValidationError", "InvalidNextToken", "InvalidNextToken",
		}
	case "pricing":
		return jsonService("ThrottlingException", "InvalidParameterException", "InvalidNextTokenException", "ExpiredNextTokenException")
	case "cloudtrail":
		return jsonService("ThrottlingException", "InvalidParameterException", "InvalidNextTokenException", "InvalidNextTokenException")
	case "servicequotas":
		return jsonService("TooManyRequestsException", "IllegalArgumentException", "InvalidPaginationTokenException", "InvalidPaginationTokenException")
	}
	return service{
		restJSON, &refusal{403, "AccessDeniedException", ""},
		&refusal{429, "TooManyRequestsException", rateExceeded}, &refusal{403, "ExpiredTokenException", tokenExpired},
		"InvalidParameterException", "InvalidParameterException", "InvalidParameterException",
	}
}

func jsonService(throttled, invalid, badToken, oldToken string) service {
	return service{
		awsJSON, &refusal{400, "AccessDeniedException", ""},
		&refusal{400, throttled, rateExceeded}, &refusal{400, "ExpiredTokenException", tokenExpired},
		invalid, badToken, oldToken,
	}
}

func (s service) contentType() string {
	switch s.protocol {
	case awsJSON:
		return "application/x-amz-json-1.1"
	case restJSON:
		return "application/json"
	}
	return "text/xml;charset=UTF-8"
}

func (s service) accept(action, body string) reply {
	switch s.protocol {
	case ec2Query:
		body = xmlHeader + "<" + action + `Response xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">` +
			text("requestId", requestID) + body + "</" + action + "Response>"
	case awsQuery:
		body = element(action+"Response", element(action+"Result", body), element("ResponseMetadata", text("RequestId", requestID)))
	}
	return newReply(http.StatusOK, s.contentType(), body)
}

func (s service) refuse(r *refusal) reply {
	answer := newReply(r.status, s.contentType(), "")
	details := text("Code", r.code) + text("Message", r.message)
	switch s.protocol {
	case ec2Query:
		answer.body = xmlHeader + element("Response", element("Errors", element("Error", details)), text("RequestID", requestID))
	case awsQuery:
		answer.body = element("ErrorResponse", element("Error", text("Type", "Sender"), details), text("RequestId", requestID))
	case awsJSON:
		answer.body = object{"__type": r.code, "Message": r.message}.String()
	case restJSON:
		answer.header.Set("X-Amzn-Errortype", r.code)
		answer.body = object{"message": r.message}.String()
	}
	return answer
}

// object is a JSON object in a reply.
type object map[string]any

func (o object) String() string { return toJSON(o) }

// compact drops the empty strings, which AWS leaves out.
func (o object) compact() object {
	for name, value := range o {
		if word, ok := value.(string); ok && word == "" {
			delete(o, name)
		}
	}
	return o
}

func toJSON[T any](value T) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func epochSeconds(at time.Time) json.Number {
	return json.Number(fmt.Sprintf("%d.%03d", at.Unix(), at.Nanosecond()/int(time.Millisecond)))
}

// json renders the page as a JSON reply.
func (p page) json(rowsName, tokenName string) string {
	token := ""
	if p.hasToken {
		token = `,"` + tokenName + `":"` + p.token + `"`
	}
	return `{"` + rowsName + `":[` + strings.Join(p.rows, ",") + "]" + token + "}"
}

// xml renders the page as the content of an XML reply.
func (p page) xml(rowsName, tokenName string) string {
	if !p.hasToken {
		return element(rowsName, p.rows...)
	}
	return element(rowsName, p.rows...) + element(tokenName, p.token)
}
