"""The jobs that a running program gives Crosswave: NVRTC, hipRTC, and linking modules."""
