"""Code objects and the bundles that hold them."""
