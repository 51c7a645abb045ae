variable "name" {
  description = "Start of the names of the group and its launch template."
  type        = string
  default     = "web"
}

variable "image_id" {
  description = "The AMI to boot."
  type        = string
}

variable "availability_zones" {
  description = "Names of the zones to make subnets in. Add new ones at the end."
  type        = list(string)
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
