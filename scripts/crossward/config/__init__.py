"""What a config may say. Each model here is also the settings slice of some job."""
