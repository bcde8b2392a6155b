"""Decision systems: reading, generating and dividing them."""
