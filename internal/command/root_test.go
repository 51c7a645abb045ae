package command_test

import "testing"

func TestAccRoot_helps(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"":                                       "Examples:",
		"help":                                   "Available Commands:",
		"--version":                              "ec2capacity version dev",
		"snapshot --help":                        "--platform platform",
		"completion bash":                        "__start_ec2capacity",
		"__complete snapshot --platform linux,w": "linux,windows",
	} {
		run(t, nil, line).printed(want)
	}
}

func TestAccRoot_wrongCommandLine(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"snapshto":                "Did you mean this?\n  snapshot",
		"completion csh":          `unknown command "csh"`,
		"snapshot --regoin x":     "did you mean --region?",
		"snapshot --region a b":   `"b" belongs to no flag`,
		"snapshot --timeout soon": "--timeout",
	} {
		run(t, nil, line).said(2, want, "--help' for usage")
	}
}
