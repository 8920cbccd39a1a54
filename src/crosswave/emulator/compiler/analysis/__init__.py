"""What is known about a function before code is written for a whole wave."""
