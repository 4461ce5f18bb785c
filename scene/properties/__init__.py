"""Every property group that Restride stores in a .blend. Their identifiers never change."""
