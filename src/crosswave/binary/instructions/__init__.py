"""What machine code really does. Only this part of `binary` needs the toolchain."""
