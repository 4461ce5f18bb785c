"""Names that both the core and the stored settings use. It imports nothing, so enabling stays instant."""

MIRRORED = " (mirrored)"  # ends the name of a clip's mirror image
