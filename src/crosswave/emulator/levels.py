"""What --emulate takes. Every command's parser needs it, so it imports nothing."""

LEVELS = ("ir", "isa", "driver")
