"""One number for a delivery, which is safe to train on."""
