"""The processes of `luong serve`."""
