"""Drawing only: sidebar panels and viewport overlays."""
