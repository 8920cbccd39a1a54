"""From sources to a program that holds AMD code objects, in cached, parallel steps."""
