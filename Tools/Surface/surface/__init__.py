"""What a release promises: its Swift API, schemas, programs and routes, and the reference to them."""
