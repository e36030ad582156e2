"""File formats. Nothing here knows a Doc."""
