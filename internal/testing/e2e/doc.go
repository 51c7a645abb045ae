// Package e2e uses the provider as its users do: installed in a plugin mirror,
// beside the real hashicorp/aws, with the published examples and snippets.
//
// The tests have the build tag e2e. `make e2e` installs the provider and runs
// them once for Terraform and once for OpenTofu. AWS is moto behind awsfake.
package e2e
