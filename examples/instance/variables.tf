variable "name" {
  description = "The instance's Name tag."
  type        = string
  default     = "app"
}

variable "image_id" {
  description = "The AMI to boot."
  type        = string
}

variable "subnet_ids" {
  description = "Existing subnets, in any of which the instance may run."
  type        = list(string)
}

variable "like" {
  description = "A type of the size that it needs. Change it to resize the instance."
  type        = string
  default     = "m6i.xlarge"
}

variable "switch_at_savings_percent" {
  description = "Change the type when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
