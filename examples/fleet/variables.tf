variable "name" {
  description = "Name of the fleet and its launch template."
  type        = string
  default     = "render"
}

variable "image_id" {
  description = "The AMI to boot."
  type        = string
}

variable "subnet_ids" {
  description = "Existing subnets."
  type        = list(string)
}

variable "total_vcpus" {
  description = "Size of the fleet, in vCPUs."
  type        = number
  default     = 64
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
