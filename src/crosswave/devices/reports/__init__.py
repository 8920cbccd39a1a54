"""Reads what rocminfo, clinfo, hipInfo, deviceQuery, vulkaninfo and KFD print."""
