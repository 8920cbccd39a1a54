"""One list of devices, from live drivers or from saved reports."""
