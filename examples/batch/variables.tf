variable "name" {
  description = "Start of the compute environment's name."
  type        = string
  default     = "jobs"
}

variable "subnet_ids" {
  description = "Existing subnets."
  type        = list(string)
}

variable "security_group_ids" {
  description = "Existing security groups, in the subnets' VPC."
  type        = list(string)
}

variable "instance_profile_arn" {
  description = "An existing instance profile for ECS container instances."
  type        = string
}

variable "min_memory_gib_per_vcpu" {
  description = "Least memory for each vCPU, in GiB."
  type        = number
  default     = 4
}

variable "revision" {
  description = "Raise it to choose the types again."
  type        = number
  default     = 1
}
