variable "cluster_name" {
  description = "An existing EKS cluster."
  type        = string
}

variable "name" {
  description = "Start of the node group's name."
  type        = string
  default     = "batch"
}

variable "node_role_arn" {
  description = "The nodes' IAM role, as an ARN."
  type        = string

  validation {
    condition     = startswith(var.node_role_arn, "arn:")
    error_message = "Give the role's ARN, not its name."
  }
}

variable "subnet_ids" {
  description = "Existing subnets for the nodes."
  type        = list(string)
}

variable "min_allocatable_memory_gib" {
  description = "Least memory that a node leaves for pods, in GiB."
  type        = number
  default     = 13
}

variable "labels" {
  description = "The nodes' labels."
  type        = map(string)
  default     = { workload = "batch" }
}

variable "taints" {
  description = "The nodes' taints. An effect is NO_SCHEDULE, NO_EXECUTE or PREFER_NO_SCHEDULE."
  type        = list(object({ key = string, value = optional(string), effect = string }))
  default     = [{ key = "dedicated", value = "batch", effect = "NO_SCHEDULE" }]
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
